import { pairBy } from '../pairing.js';
import { CONSUMER, type DatasetRule, NOBODY } from '../rule.js';

const NOUNS = { entities: 'entity', measures: 'measure', dimensions: 'dimension', metrics: 'metric' } as const;

export const semantics: DatasetRule = function* (sides) {
  const [old, current] = [sides.before.dataset.terms.semantics, sides.after.dataset.terms.semantics];
  const isOneFormat = sides.before.contract.format.name === sides.after.contract.format.name;
  for (const group of ['entities', 'measures', 'dimensions', 'metrics'] as const) {
    const noun = NOUNS[group];
    const { pairs, removed, added } = pairBy<(typeof old)[typeof group][number]>(
      old[group],
      current[group],
      ({ name }) => name.value,
    );
    for (const { name } of removed)
      yield {
        kind: `${noun}_removed`,
        subject: `${group}.${name.value}`,
        description: 'removed',
        before: name.value,
        breaks: CONSUMER,
      };
    for (const { name } of added)
      yield {
        kind: `${noun}_added`,
        subject: `${group}.${name.value}`,
        description: 'added',
        after: name.value,
        breaks: NOBODY,
      };
    for (const { before, after } of pairs.filter(
      (pair) => isOneFormat && pair.before.definition !== pair.after.definition,
    )) {
      const description = 'is defined anew, so its numbers may change';
      yield {
        kind: `${noun}_changed`,
        subject: `${group}.${after.name.value}`,
        description,
        before: before.definition,
        after: after.definition,
        breaks: CONSUMER,
      };
    }
  }
  const offered = new Set(
    [...current.metrics, ...current.measures.filter(({ createsMetric }) => createsMetric)].map(
      ({ name }) => name.value,
    ),
  );
  for (const { name } of old.measures.filter(({ createsMetric }) => createsMetric)) {
    if (!offered.has(name.value) && current.measures.some((measure) => measure.name.value === name.value))
      yield {
        kind: 'metric_removed',
        subject: `metrics.${name.value}`,
        description: 'is no longer made from its measure',
        before: name.value,
        breaks: CONSUMER,
      };
  }
};
