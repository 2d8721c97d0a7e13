import { type LintRule, unresolved } from '../rule.js';
import { unknownNamesIn } from '../sql-names.js';

export const unknownSemanticName: LintRule = {
  id: 'unknown-semantic-name',
  severity: 'error',
  summary:
    'Metrics name measures and metrics that exist, and measures name dimensions that exist. A measure in the place of a metric is a warning.',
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
      for (const input of metrics.flatMap(({ inputs }) => inputs)) {
        if (metricNames.includes(input.value)) continue;
        if (measures.some(({ name }) => name.value === input.value))
          yield {
            at: input.at,
            severity: 'warning',
            message: `"${input.value}" is a measure, where FLUID asks for a metric. Give it createMetric: true.`,
          };
        else yield* unresolved('metric', [input], metricNames);
      }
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
