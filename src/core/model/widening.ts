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
