import type { LintRule } from '../rule.js';

export const unfilledPlaceholder: LintRule = {
  id: 'unfilled-placeholder',
  severity: 'error',
  summary: 'Each `{placeholder}` in the name of a LakeLogic table has a value, in at least one environment.',
  check: (_, { unfilled }) =>
    unfilled.map(({ value, at }) => ({
      at,
      message: `${value} has no value, so the table has no name. Give it one in _system.yaml or _domain.yaml.`,
    })),
};
