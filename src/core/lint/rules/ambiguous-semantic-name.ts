import type { Stated } from '../../model/document.js';
import type { Semantics } from '../../model/terms.js';
import type { LintRule } from '../rule.js';

export const ambiguousSemanticName: LintRule = {
  id: 'ambiguous-semantic-name',
  severity: 'warning',
  summary:
    "A metric's name is not also that of a dimension, of a measure's own metric, or of a metric in another dataset.",
  *check({ datasets }) {
    const homes = new Map<string, string>();
    for (const { name: dataset, terms } of datasets) {
      const { metrics, measures, dimensions } = terms.semantics;
      const dimensionNames = new Set(dimensions.map(({ name }) => name.value));
      for (const { value, at } of offered(terms.semantics)) {
        const home = homes.get(value) ?? dataset;
        homes.set(value, home);
        if (home !== dataset)
          yield { at, message: `${home} has a metric "${value}" too, so a query must ask for ${dataset}.${value}.` };
        else if (dimensionNames.has(value))
          yield { at, message: `A dimension is called "${value}" too, and an answer has one column of each name.` };
      }
      const created = new Set(measures.flatMap(({ name, createsMetric }) => (createsMetric ? name.value : [])));
      for (const { name, type, measure, isFiltered } of metrics) {
        if (created.has(name.value) && (type !== 'simple' || measure?.value !== name.value || isFiltered))
          yield {
            at: name.at,
            message: `This takes the place of the metric that the measure "${name.value}" creates.`,
          };
      }
    }
  },
};

function offered({ metrics, measures }: Semantics): Iterable<Stated> {
  const all = [...measures.filter(({ createsMetric }) => createsMetric), ...metrics];
  return new Map(all.map(({ name }) => [name.value, name])).values();
}
