import { type LintRule, unresolved } from '../rule.js';

export const unknownModelColumn: LintRule = {
  id: 'unknown-model-column',
  severity: 'error',
  summary: "A machine-learning model's `features` and `target` are columns of an expose.",
  check: ({ product, datasets }) =>
    unresolved(
      'column',
      product.modelColumns,
      datasets.flatMap(({ columns }) => columns.map(({ name }) => name)),
    ),
};
