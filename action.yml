name: Data contracts
description: Validates FLUID, ODCS and LakeLogic contracts, and stops a pull request that breaks one.
inputs:
  path:
    description: A contract, or a folder of them.
    default: .
  base:
    description: The Git revision to compare with. Without one, contracts are only validated.
    default: ${{ github.event.pull_request.base.sha }}
  strict:
    description: Fail on warnings too.
    default: "false"
  fail-on-breaking:
    description: Fail on a breaking change that is not waived.
    default: "true"
outputs:
  report:
    description: The path of the changes as Markdown, for a comment on the pull request.
    value: ${{ steps.contracts.outputs.report }}
runs:
  using: composite
  steps:
    - name: Install fluid
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --no-audit --no-fund
    - name: Validate and compare contracts
      id: contracts
      shell: bash
      env:
        CONTRACTS: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
        FAIL_ON_BREAKING: ${{ inputs.fail-on-breaking }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
