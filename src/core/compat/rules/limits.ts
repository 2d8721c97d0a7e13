import { type Limit, tightness } from '../../model/promises.js';
import { BOTH, CONSUMER, type ColumnRule, type ColumnSide, NOBODY, PRODUCER, wasAndIs } from '../rule.js';

const SIZES = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'] as const;

export const sizes: ColumnRule = function* (pair) {
  for (const size of SIZES) {
    const [before, after] = [pair.before, pair.after].map((side) => sizeOf(side, size));
    const isLower = size.startsWith('min');
    const [was = isLower ? 0 : Infinity, is = isLower ? 0 : Infinity] = [before, after];
    if (was === is || pair.before.column.type.kind !== pair.after.column.type.kind) continue;
    const way = is > was === isLower ? 'narrowed' : 'widened';
    const description = `${size} ${way}: ${wasAndIs(before, after)}`;
    yield {
      kind: `length_${way}`,
      subject: size,
      description,
      before,
      after,
      breaks: way === 'narrowed' ? PRODUCER : NOBODY,
    };
  }
};

/** `varchar(20)` and `maxLength: 20` are one promise. */
function sizeOf({ column, promises }: ColumnSide, size: (typeof SIZES)[number]): number | undefined {
  const ofTypes =
    size === 'maxLength'
      ? [column.type, column.storedAs].map((type) => (type && 'maxLength' in type ? type.maxLength : undefined))
      : [];
  const stated = [promises[size], ...ofTypes].filter((each) => each !== undefined);
  return stated.length === 0 ? undefined : Math.min(...stated);
}

export const ranges: ColumnRule = function* (pair) {
  for (const side of ['minimum', 'maximum'] as const) {
    const [was, is] = [pair.before.promises[side], pair.after.promises[side]];
    const isWhole = [pair.before, pair.after].every(({ column }) => column.type.kind === 'integer');
    const closed = (limit: Limit): Limit => (isWhole ? inclusive(side, limit) : limit);
    const order =
      was && is ? tightness(side, closed(is), closed(was)) : Number(is !== undefined) - Number(was !== undefined);
    if (order === 0) continue;
    const [before, after] = [was, is].map((limit) => limit && spelled(side, limit));
    const [way, breaks] =
      is === undefined
        ? ['removed', CONSUMER]
        : order === undefined
          ? ['changed', BOTH]
          : order > 0
            ? ['narrowed', PRODUCER]
            : ['widened', NOBODY];
    yield {
      kind: `range_${way}`,
      subject: side,
      description: `range ${way}: ${wasAndIs(before, after)}`,
      before,
      after,
      breaks,
    };
  }
};

/** Among integers, above 0 is at least 1. */
function inclusive(side: 'minimum' | 'maximum', limit: Limit): Limit {
  if (!limit.isExclusive || !/^-?\d+$/.test(limit.value)) return limit;
  return { value: String(BigInt(limit.value) + (side === 'minimum' ? 1n : -1n)), isExclusive: false };
}

function spelled(side: 'minimum' | 'maximum', { value, isExclusive }: Limit): string {
  return `${side === 'minimum' ? '>' : '<'}${isExclusive ? '' : '='} ${value}`;
}
