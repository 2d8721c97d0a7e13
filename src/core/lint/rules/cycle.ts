import { cyclesIn } from '../../catalog/cycles.js';
import type { Step } from '../../model/build.js';
import type { Dataset } from '../../model/contract.js';
import type { Stated } from '../../model/document.js';
import type { SemanticElement } from '../../model/terms.js';
import type { Hit, LintRule } from '../rule.js';
import { namesIn } from '../sql-names.js';

type Graph = ReadonlyMap<string, readonly Stated[]>;

const hitsIn = (graph: Graph): Hit[] =>
  cyclesIn(graph).map(({ edge, route }) => ({
    at: edge.at,
    message: `These depend on each other in a circle: ${route}.`,
  }));

export const cycle: LintRule = {
  id: 'cycle',
  severity: 'error',
  summary:
    'No build, stage, task, metric or ODCS measure depends on itself. It is a warning for a measure that names only itself.',
  *check({ product: { builds, workflows }, datasets }) {
    const graphs: (readonly Pick<Step, 'id' | 'needs'>[])[] = [
      builds,
      ...builds.map(({ stages }) => stages),
      ...workflows.map(({ tasks }) => tasks),
    ];
    for (const steps of graphs)
      yield* hitsIn(new Map(steps.flatMap(({ id, needs }) => (id ? [[id.value, needs]] : []))));
    yield* hitsIn(metricGraph(datasets));
    for (const dataset of datasets) yield* ofMeasures(dataset);
  },
};

/** SQL ignores case, but a name in its own case comes first. */
function finder<T extends SemanticElement>(elements: readonly T[]): (name: string) => T | undefined {
  const index = new Map([
    ...elements.map((each) => [each.name.value.toLowerCase(), each] as const),
    ...elements.map((each) => [each.name.value, each] as const),
  ]);
  return (name) => index.get(name) ?? index.get(name.toLowerCase());
}

/** A name is a metric of the same dataset, else one of its measures, else a metric of another dataset. */
function metricGraph(datasets: readonly Dataset[]): Graph {
  const all = datasets.flatMap(({ terms }) => terms.semantics.metrics);
  const anywhere = finder(all);
  const labels = new Map<SemanticElement | undefined, string>();
  for (const { name: dataset, terms } of datasets) {
    for (const metric of terms.semantics.metrics) {
      const { value } = metric.name;
      labels.set(metric, anywhere(value) === metric ? value : `${dataset}.${value}`);
    }
  }
  const graph = new Map<string, Stated[]>();
  for (const { metrics, measures } of datasets.map(({ terms }) => terms.semantics)) {
    const [ownMetric, ownMeasure] = [finder(metrics), finder(measures)];
    for (const metric of metrics) {
      const mentions = [...metric.inputs, ...(metric.expression ? namesIn(metric.expression) : [])];
      const needs = mentions.flatMap(({ value, at }) => {
        const own = ownMetric(value);
        // A metric may bear the name of the measure that it is made from.
        const label = (own ?? metric) === metric && ownMeasure(value) ? undefined : labels.get(own ?? anywhere(value));
        return label === undefined ? [] : [{ value: label, at }];
      });
      graph.set(
        labels.get(metric) ?? '',
        needs.filter(({ value }, index) => needs.findIndex((each) => each.value === value) === index),
      );
    }
  }
  return graph;
}

function* ofMeasures({ columns, terms: { semantics } }: Dataset): Iterable<Hit> {
  if (!semantics.measures.some(({ formula }) => formula)) return;
  const stored = new Set(columns.flatMap(({ name, physicalName }) => [name.toLowerCase(), physicalName.toLowerCase()]));
  const named = finder(semantics.measures);
  const graph = new Map<string, Stated[]>();
  for (const { name, formula } of semantics.measures) {
    const needs = (formula ? namesIn(formula) : []).flatMap(({ value, at }) => {
      const other = stored.has(value.toLowerCase()) ? undefined : named(value);
      return other ? [{ value: other.name.value, at }] : [];
    });
    // `SUM(revenue)` may tell how `revenue` was made upstream, which only a query trips over.
    for (const { at } of needs.filter(({ value }) => value === name.value))
      yield {
        at,
        severity: 'warning',
        message: `The measure "${name.value}" names itself, and no column has that name.`,
      };
    graph.set(
      name.value,
      needs.filter(({ value }) => value !== name.value),
    );
  }
  yield* hitsIn(graph);
}
