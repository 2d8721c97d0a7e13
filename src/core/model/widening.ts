import { integerRange } from './column-type.js';
import type { Storage } from './storage.js';

/** The digits before and after the point that a type of exact numbers may need. */
function roomOf(storage: Storage): readonly [whole: number, fraction: number] | undefined {
  if (storage.kind === 'integer') return [String(integerRange(storage.width).max).length, 0];
  if (storage.kind !== 'decimal' && storage.kind !== 'numeric') return undefined;
  const { digits } = storage;
  return digits ? [digits.precision - digits.scale, digits.scale] : [Infinity, Infinity];
}

/** Whether every value of `narrow` is a value of `wide` too, and of the same sort: a number stays a number. */
export function holdsAll(wide: Storage, narrow: Storage): boolean {
  switch (wide.kind) {
    case 'integer': {
      if (narrow.kind !== 'integer') return false;
      const [outer, inner] = [integerRange(wide.width), integerRange(narrow.width)];
      return outer.min <= inner.min && outer.max >= inner.max;
    }
    case 'decimal':
    case 'numeric': {
      const [outer, inner] = [roomOf(wide), roomOf(narrow)];
      return outer !== undefined && inner !== undefined && outer[0] >= inner[0] && outer[1] >= inner[1];
    }
    case 'float':
      if (narrow.kind === 'integer') return narrow.width.bits <= wide.bits / 2;
      return narrow.kind === 'float' && narrow.bits <= wide.bits;
    case 'timestamp':
      return narrow.kind === 'timestamp' && narrow.zoned === wide.zoned && (wide.nanoseconds || !narrow.nanoseconds);
    case 'list':
      return narrow.kind === 'list' && holdsAll(wide.item, narrow.item);
    case 'map':
      return narrow.kind === 'map' && holdsAll(wide.key, narrow.key) && holdsAll(wide.value, narrow.value);
    case 'struct':
      return (
        narrow.kind === 'struct' &&
        narrow.fields.every((inner) =>
          wide.fields.some((outer) => outer.name === inner.name && holdsAll(outer.storage, inner.storage)),
        )
      );
    case 'other':
      return narrow.kind === 'other' && narrow.name === wide.name;
    default:
      return narrow.kind === wide.kind;
  }
}

const MAX_DIGITS = 38;
const DOUBLE: Storage = { kind: 'float', bits: 64 };
const INTEGERS: readonly Storage[] = [16, 32, 64].map((bits) => ({ kind: 'integer', width: { signed: true, bits } }));

/** The narrowest type that holds all the values of two, if there is one. */
export function holdingBoth(a: Storage, b: Storage): Storage | undefined {
  const known = [a, b, ...INTEGERS].find((each) => holdsAll(each, a) && holdsAll(each, b));
  if (known) return known;
  const [first, second] = [roomOf(a), roomOf(b)];
  if (first && second) {
    const scale = Math.max(first[1], second[1]);
    const precision = Math.max(first[0], second[0]) + scale;
    return precision <= MAX_DIGITS ? { kind: 'decimal', digits: { precision, scale } } : undefined;
  }
  if (a.kind === 'list' && b.kind === 'list') {
    const item = holdingBoth(a.item, b.item);
    return item && { ...a, item };
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const [key, value] = [holdingBoth(a.key, b.key), holdingBoth(a.value, b.value)];
    return key && value && { ...a, key, value };
  }
  if (a.kind === 'struct' && b.kind === 'struct') {
    const fields = new Map(a.fields.map((field) => [field.name.toLowerCase(), field]));
    for (const field of b.fields) {
      const own = fields.get(field.name.toLowerCase()) ?? field;
      const storage = holdingBoth(own.storage, field.storage);
      if (storage === undefined) return undefined;
      fields.set(field.name.toLowerCase(), { ...own, storage });
    }
    return { ...a, fields: [...fields.values()] };
  }
  return holdsAll(DOUBLE, a) && holdsAll(DOUBLE, b) ? DOUBLE : undefined;
}
