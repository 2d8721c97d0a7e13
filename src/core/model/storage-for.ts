// How a value of a contract's type is held once it has landed.
import type { ColumnType, Digits, IntegerWidth } from './column-type.js';
import { isNested, type Storage } from './storage.js';

const TEXT: Storage = { kind: 'text', origin: 'string' };

export const MAX_PRECISION = 38;
const I64: IntegerWidth = { signed: true, bits: 64 };
const DOUBLE: Storage = { kind: 'float', bits: 64 };

/** For a number of which neither the contract nor the source states a scale. */
export const ROOMY: Digits = { precision: MAX_PRECISION, scale: 18 };

const decimal = (digits: Digits): Storage => ({ kind: 'decimal', digits });

/** Parquet has no integers of 128 bits, and DuckDB would write them as doubles. */
function portable(storage: Storage): Storage {
  if (storage.kind === 'integer' && storage.width.bits > 64) return decimal({ precision: MAX_PRECISION, scale: 0 });
  const isKept = storage.kind !== 'text' && (storage.kind !== 'other' || ['UUID', 'TIME'].includes(storage.name));
  return isKept ? storage : TEXT;
}

/** `delivered` is how the source holds the column, if it has a type of its own. */
export function storageFor(type: ColumnType, typeName = '', delivered?: Storage): Storage {
  switch (type.kind) {
    case 'any':
      return delivered ? portable(delivered) : TEXT;
    case 'string':
      return TEXT;
    case 'uuid':
    case 'time':
      return { kind: 'other', name: type.kind.toUpperCase() };
    case 'boolean':
    case 'binary':
    case 'date':
    case 'json':
      return { kind: type.kind };
    case 'integer': {
      const { signed, bits } = type.width ?? I64;
      return portable({ kind: 'integer', width: { signed, bits: 2 ** Math.ceil(Math.log2(bits)) } });
    }
    case 'number':
      if (type.digits) {
        const scale = Math.min(type.digits.scale, type.digits.precision > MAX_PRECISION ? ROOMY.scale : Infinity);
        return decimal({ precision: Math.min(type.digits.precision, MAX_PRECISION), scale });
      }
      if (type.floatBits) return { kind: 'float', bits: type.floatBits };
      if (delivered?.kind === 'float') return DOUBLE;
      return decimal(delivered?.kind === 'decimal' ? { ...delivered.digits, precision: MAX_PRECISION } : ROOMY);
    case 'timestamp': {
      // Without its zone, a time that was read in `defaultTimezone` would be moved again by the next reader.
      const zoned = /with (local )?time zone|timestamp_?l?tz|offset/i.test(typeName) || type.defaultZone !== undefined;
      const isFine =
        type.fractionDigits === undefined
          ? delivered?.kind === 'timestamp' && delivered.nanoseconds
          : type.fractionDigits > 6;
      return { kind: 'timestamp', zoned, nanoseconds: isFine && !zoned };
    }
    case 'object':
    case 'array':
    case 'map':
      return delivered && isNested(delivered) ? delivered : { kind: 'json' };
  }
}
