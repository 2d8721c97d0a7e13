import { formatDecimal, parseDecimal } from '../../model/decimal.js';
import type { ColumnPromises } from '../../model/promises.js';
import { listed } from '../../model/wording.js';
import { BOTH, CONSUMER, type ColumnRule, type ColumnSide, NOBODY, PRODUCER, wasAndIs, without } from '../rule.js';

export const enumValues: ColumnRule = function* (pair) {
  const [before, after] = [pair.before, pair.after].map(valuesOf);
  const common = { before, after };
  if (before === undefined || after === undefined) {
    if (after)
      yield { ...common, kind: 'enum_added', description: `now limited to ${listed(after)}`, breaks: PRODUCER };
    if (before)
      yield { ...common, kind: 'enum_removed', description: 'no longer limited to listed values', breaks: CONSUMER };
    return;
  }
  const [gone, come] = [without(before, after), without(after, before)];
  if (gone.length > 0)
    yield { ...common, kind: 'enum_value_removed', description: `no longer allows ${listed(gone)}`, breaks: PRODUCER };
  if (come.length > 0)
    yield { ...common, kind: 'enum_value_added', description: `now also allows ${listed(come)}`, breaks: NOBODY };
};

function valuesOf({ column: { type }, promises }: ColumnSide): string[] | undefined {
  return promises.values?.map((value) => {
    const number = type.kind === 'integer' || type.kind === 'number' ? parseDecimal(value) : undefined;
    return number ? formatDecimal(number) : value;
  });
}

/** Constraints of which we cannot tell whether one admits all that another does. */
export const otherConstraints: ColumnRule = function* (pair) {
  const [was, is] = [spelled(pair.before.promises), spelled(pair.after.promises)];
  for (const [subject, before] of was) {
    const after = is.get(subject);
    if (before === after) continue;
    const [way, breaks] =
      before === undefined ? ['added', PRODUCER] : after === undefined ? ['removed', CONSUMER] : ['changed', BOTH];
    yield {
      kind: `constraint_${way}`,
      subject,
      description: `${subject} ${wasAndIs(before, after)}`,
      before,
      after,
      breaks,
    };
  }
};

function spelled({
  patterns,
  format,
  multipleOf,
  uniqueItems,
  hasZone,
}: ColumnPromises): Map<string, string | boolean | undefined> {
  const pattern = patterns?.toSorted().join(' and ');
  return new Map(
    Object.entries({
      pattern,
      format,
      multipleOf: multipleOf && formatDecimal(multipleOf),
      uniqueItems,
      timezone: hasZone,
    }),
  );
}
