import type { LintRule } from '../rule.js';

export const ignoredMetricKey: LintRule = {
  id: 'ignored-metric-key',
  severity: 'warning',
  summary: 'A metric has no `measure`, `expr`, `numerator` or `denominator` that its `type` does not use.',
  *check({ datasets }) {
    for (const metric of datasets.flatMap(({ terms }) => terms.semantics.metrics)) {
      const { type, name, measure, expression, numerator, denominator } = metric;
      const keys = [
        ['simple', 'measure', measure],
        ['derived', 'expr', expression],
        ['ratio', 'numerator', numerator],
        ['ratio', 'denominator', denominator],
      ] as const;
      for (const [user, key, stated] of keys) {
        if (stated && type !== user && keys.some(([each]) => each === type))
          yield {
            at: stated.at,
            message: `The ${type} metric "${name.value}" is computed without its ${key}, which only a ${user} metric uses.`,
          };
      }
    }
  },
};
