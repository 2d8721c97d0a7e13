import type { LintRule } from '../rule.js';

export const unenforceablePolicy: LintRule = {
  id: 'unenforceable-policy',
  severity: 'warning',
  summary:
    "The `mcp` and `policy` of an ODCS object or a LakeLogic contract have FLUID's shape, and hold only what the gateway enforces.",
  check: (_, { accessFaults }) =>
    accessFaults.map(({ at, message, suggestion }) => ({
      at,
      message: `The gateway cannot serve this object: ${message}`,
      suggest: suggestion,
    })),
};
