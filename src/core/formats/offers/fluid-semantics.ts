// The `semantics` of a FLUID expose. Its shape and its names are for validation to judge.
import type { Dataset } from '../../model/contract.js';
import { formatDecimal } from '../../model/decimal.js';
import {
  AGGREGATIONS,
  type Dimension,
  type Entity,
  GRAINS,
  type SemanticMeasure,
  type SemanticMetric,
  type SemanticModel,
} from '../../model/semantic-model.js';
import { quoted } from '../../sql/tokens.js';
import type { Entry } from '../entry.js';

const among = <Word extends string>(entry: Entry, words: readonly Word[]): Word | undefined =>
  words.find((word) => word === entry.text());

function named(entry: Entry): Pick<Dimension, 'name' | 'description' | 'at'> {
  return { name: entry.get('name').requiredText(), description: entry.get('description').prose(), at: entry.at };
}

export function readFluidSemantics(semantics: Entry, dataset: Dataset): SemanticModel {
  const defaultTimeDimension = semantics.get('defaultAggTimeDimension').text();
  function expressionOf(entry: Entry): string {
    const written = entry.get('expr').sql() ?? entry.get('name').requiredText();
    return dataset.columns.some(({ name }) => name === written) ? quoted(written) : written;
  }

  function readEntity(entry: Entry): Entity {
    const head = named(entry);
    const type = among(entry.get('type'), ['primary', 'unique', 'natural']) ?? 'foreign';
    return { ...head, type, expressions: [expressionOf(entry)], joinsTo: head.name, isLocal: false };
  }

  function readDimension(entry: Entry): Dimension {
    const type = among(entry.get('type'), ['time']) ?? 'categorical';
    const grain = type === 'time' ? (among(entry.dig('typeParams', 'timeGranularity'), GRAINS) ?? 'day') : undefined;
    return { ...named(entry), type, expression: expressionOf(entry), grain };
  }

  function readMeasure(entry: Entry): SemanticMeasure {
    const aggregation = among(entry.get('agg'), AGGREGATIONS);
    const share = aggregation === 'percentile' ? entry.dig('aggParams', 'percentile').decimal() : undefined;
    const isDiscrete = entry.dig('aggParams', 'useDiscretePercentile').flag() ?? false;
    const timeDimension = entry.get('aggTimeDimension').text() ?? defaultTimeDimension;
    const window = entry.get('nonAdditiveDimension');
    return {
      ...named(entry),
      aggregation,
      expression: expressionOf(entry).replace(/^\s*\*\s*$/, '1'),
      percentile: ['median', 'percentile'].includes(aggregation ?? '')
        ? { share: share ? formatDecimal(share) : '0.5', isDiscrete }
        : undefined,
      timeDimension,
      nonAdditive: window.exists
        ? {
            dimension: window.get('name').text() ?? timeDimension ?? '',
            choice: among(window.get('windowChoice'), ['min']) ?? 'max',
          }
        : undefined,
    };
  }

  const measures = semantics.get('measures').items();
  const metrics = semantics.get('metrics').items().map(readMetric);
  const created = measures
    .filter((measure) => measure.get('createMetric').flag())
    .map(named)
    .filter(({ name }) => !metrics.some((metric) => metric.name === name))
    .map((head): SemanticMetric => ({ ...head, type: 'simple', measure: head.name }));
  return {
    dataset,
    name: semantics.get('name').text() ?? dataset.name,
    description: semantics.get('description').prose(),
    defaultTimeDimension,
    entities: semantics.get('entities').items().map(readEntity),
    dimensions: semantics.get('dimensions').items().map(readDimension),
    measures: measures.map(readMeasure),
    metrics: [...metrics, ...created],
  };
}

function readMetric(entry: Entry): SemanticMetric {
  const head = { ...named(entry), filter: entry.get('filter').sql() };
  const text = (key: string): string => entry.get(key).text() ?? '';
  switch (entry.get('type').text()) {
    case 'ratio':
      return { ...head, type: 'ratio', numerator: text('numerator'), denominator: text('denominator') };
    case 'derived':
      return {
        ...head,
        type: 'derived',
        expression: entry.get('expr').sql() ?? '',
        inputs: entry.get('inputMetrics').texts(),
      };
    default:
      return { ...head, type: 'simple', measure: text('measure') };
  }
}
