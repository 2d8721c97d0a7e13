import { type LintRule, unresolved } from '../rule.js';
import { unknownNamesIn } from '../sql-names.js';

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
      const mentioned = metrics.flatMap(({ inputs }) => inputs.map(({ value }) => value));
      const usable = [...metricNames, ...mentioned, ...measures.map(({ name }) => name.value)];
      const formulas = metrics.filter(({ type }) => type === 'derived').map(({ expression }) => expression);
      yield* unresolved('metric', unknownNamesIn(formulas, usable), metricNames);
      yield* unresolved(
        'dimension',
        dimensionMentions,
        dimensions.map(({ name }) => name.value),
      );
    }
  },
};
