import { foldType, type SchemaOutline } from '../model/schema-outline.js';
import { pairBy } from './pairing.js';

/** Every way in which two outlines differ, whether or not it breaks anyone. */
export function* outlineDifferences(baseline: SchemaOutline, current: SchemaOutline): Iterable<string> {
  const datasets = pairBy(baseline, current, ({ name }) => name);
  for (const { name } of datasets.removed) yield `${name}: expose removed`;
  for (const { name } of datasets.added) yield `${name}: expose added`;
  for (const { before: old, after: now } of datasets.pairs) {
    const { pairs, removed, added } = pairBy(old.columns, now.columns, ({ name }) => name);
    for (const { name } of removed) yield `${old.name}.${name}: column removed`;
    for (const { name } of added) yield `${old.name}.${name}: column added`;
    for (const { before, after } of pairs) {
      if (foldType(before.type) !== foldType(after.type))
        yield `${old.name}.${before.name}: type changed ${before.type} -> ${after.type}`;
      if (before.isNullable !== after.isNullable)
        yield `${old.name}.${before.name}: ${before.isNullable ? 'nullable -> required' : 'required -> nullable'}`;
    }
    if (removed.length + added.length === 0 && pairs.some(({ after }, index) => after !== now.columns[index]))
      yield `${old.name}: column order changed`;
  }
}
