#!/usr/bin/env bash
# The GitHub Action's work. Its inputs arrive as variables, so that none is ever read as shell.
set -euo pipefail

fluid() { node "$GITHUB_ACTION_PATH/dist/fluid.cjs" "$@"; }

validate=(validate --format github)
if [ "$STRICT" = true ]; then validate+=(--strict); fi
fluid "${validate[@]}" -- "$CONTRACTS"

if [ -z "$BASE" ]; then
  echo '::notice::There is no base revision, so changes were not compared.'
  exit 0
fi
# actions/checkout fetches a single commit.
if ! git rev-parse --quiet --verify --end-of-options "$BASE^{commit}" > /dev/null; then
  git fetch --quiet --no-tags --depth=1 origin --end-of-options "${BASE#origin/}"
  BASE=FETCH_HEAD
fi

report="$RUNNER_TEMP/contract-changes.md"
diff=(diff "--against=$BASE" --output "$report")
if [ "$FAIL_ON_BREAKING" != false ]; then diff+=(--fail-on-breaking); fi
# The log shows the contracts' own text, which must not start workflow commands.
pause=$(node -p 'crypto.randomUUID()')
echo "::stop-commands::$pause"
status=0
fluid "${diff[@]}" -- "$CONTRACTS" || status=$?
echo "::$pause::"
if [ "$status" -le 1 ]; then
  cat "$report" >> "$GITHUB_STEP_SUMMARY"
  echo "report=$report" >> "$GITHUB_OUTPUT"
fi
exit "$status"
