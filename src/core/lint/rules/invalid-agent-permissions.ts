import type { LintRule } from '../rule.js';

export const invalidAgentPermissions: LintRule = {
  id: 'invalid-agent-permissions',
  severity: 'error',
  summary: '`agentPermissions` has only the keys and risk tiers that the gateway enforces.',
  check: (_, { permissionFaults }) =>
    permissionFaults.map(({ at, message, suggestion }) => ({ at, message, suggest: suggestion })),
};
