import type { BusinessMetric } from '../../model/terms.js';
import type { LintRule } from '../rule.js';

export const incompleteMetric: LintRule = {
  id: 'incomplete-metric',
  severity: 'error',
  summary: 'A simple metric has a `measure`, a ratio has both of its parts, and a derived metric has an `expr`.',
  *check({ datasets }) {
    for (const metric of datasets.flatMap(({ terms }) => terms.semantics.metrics)) {
      const lacking = lackOf(metric);
      if (lacking)
        yield { at: metric.at, message: `The ${metric.type} metric "${metric.name.value}" needs ${lacking}.` };
    }
  },
};

function lackOf({ type, measure, numerator, denominator, expression }: BusinessMetric): string | undefined {
  if (type === 'simple' && !measure) return 'a measure';
  if (type === 'ratio' && !(numerator && denominator)) return 'a numerator and a denominator';
  return type === 'derived' && !expression ? 'an expr' : undefined;
}
