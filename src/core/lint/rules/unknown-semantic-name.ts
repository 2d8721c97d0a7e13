import { type LintRule, unresolved } from '../rule.js';

export const unknownSemanticName: LintRule = {
  id: 'unknown-semantic-name',
  severity: 'error',
  summary: 'Metrics name measures and metrics that exist, and measures name dimensions that exist.',
  *check({ datasets }) {
    const all = datasets.map(({ terms }) => terms.semantics);
    const metricNames = all
      .flatMap(({ metrics, measures }) => [...metrics, ...measures.filter(({ createsMetric }) => createsMetric)])
      .map(({ name }) => name.value);
    for (const { measures, dimensions, metrics, dimensionMentions } of all) {
      yield* unresolved(
        'measure',
        metrics.map(({ measure }) => measure),
        measures.map(({ name }) => name.value),
      );
      yield* unresolved(
        'metric',
        metrics.flatMap(({ inputs }) => inputs),
        metricNames,
      );
      yield* unresolved(
        'dimension',
        dimensionMentions,
        dimensions.map(({ name }) => name.value),
      );
    }
  },
};
