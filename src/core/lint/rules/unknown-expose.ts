import { type LintRule, unresolved } from '../rule.js';

export const unknownExpose: LintRule = {
  id: 'unknown-expose',
  severity: 'error',
  summary: 'Environments and consumers name exposes that exist.',
  check: ({ product, datasets }) =>
    unresolved(
      'expose',
      product.datasetMentions,
      datasets.map(({ id }) => id),
    ),
};
