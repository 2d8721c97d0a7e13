// The type in which each column lands: the contract's, made definite where the contract leaves room.
import { FluidError } from '../diagnostics/errors.js';
import type { ColumnType, Digits, IntegerWidth } from '../model/column-type.js';
import type { LandedColumn } from '../model/commit.js';
import type { Column } from '../model/contract.js';
import { isNested, type Storage } from '../model/storage.js';
import { holdingBoth, holdsAll } from '../model/widening.js';
import { duckdbType } from '../sql/duckdb/types.js';

const TEXT: Storage = { kind: 'text', origin: 'string' };

const MAX_PRECISION = 38;
const I64: IntegerWidth = { signed: true, bits: 64 };
const DOUBLE: Storage = { kind: 'float', bits: 64 };

/** For a number of which neither the contract nor the source states a scale. */
const ROOMY: Digits = { precision: MAX_PRECISION, scale: 18 };

const decimal = (digits: Digits): Storage => ({ kind: 'decimal', digits });

export function isSameStorage(a: Storage, b: Storage): boolean {
  return duckdbType(a) === duckdbType(b);
}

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

/** The type that just the values have which a storage holds. */
export function typeOfStorage(storage: Storage): ColumnType {
  switch (storage.kind) {
    case 'text':
      return { kind: 'any' };
    case 'other':
      return storage.name === 'UUID' ? { kind: 'uuid' } : { kind: storage.name === 'TIME' ? 'time' : 'any' };
    case 'integer':
      return { kind: 'integer', width: storage.width };
    case 'decimal':
    case 'numeric':
      return { kind: 'number', digits: storage.digits ?? ROOMY };
    case 'float':
      return { kind: 'number', floatBits: storage.bits };
    case 'list':
    case 'map':
    case 'struct':
      return { kind: storage.kind === 'list' ? 'array' : storage.kind === 'map' ? 'map' : 'object' };
    default:
      return { kind: storage.kind };
  }
}

/** Whether the contract leaves it to the data how a column is held. */
function isOpen(type: ColumnType, held: Storage): boolean {
  if (type.kind === 'number') return !type.digits && !type.floatBits && ['decimal', 'float'].includes(held.kind);
  if (type.kind === 'integer') return type.width === undefined && held.kind === 'integer';
  if (['object', 'array', 'map'].includes(type.kind)) return isNested(held) || held.kind === 'json';
  return type.kind === 'any' || (type.kind === 'timestamp' && held.kind === 'timestamp');
}

/** How a column lands beside rows that hold it as `held`. Those stay as they are, so its type can only grow. */
export function landedColumn(column: Column, delivered: Storage | undefined, held: Storage | undefined): LandedColumn {
  const { type, physicalName: name } = column;
  const own = storageFor(type, column.typeName, delivered);
  const grown =
    held && delivered && type.kind !== 'integer' && type.kind !== 'timestamp' ? holdingBoth(held, own) : undefined;
  const storage = held && !holdsAll(own, held) && isOpen(type, held) ? (grown ?? held) : own;
  if (held && !holdsAll(storage, held)) {
    throw new FluidError(
      'load-refused',
      `${name} has landed as ${duckdbType(held)}, and ${duckdbType(own)} cannot hold all of that. Change the type back, or load it again with --full-refresh.`,
    );
  }
  const isUnscaled = type.kind === 'number' && type.digits === undefined && storage.kind === 'decimal';
  return { name, storage, ...(isUnscaled && { isUnscaled }) };
}

/** The column with a type that a value has only if it can land unchanged. */
export function asLanding(column: Column, { storage }: LandedColumn): Column {
  const { type } = column;
  const isDefinite =
    !['any', 'number', 'integer'].includes(type.kind) || (type.kind === 'integer' && (type.width?.bits ?? 128) <= 64);
  if (isDefinite) return column;
  const landing = typeOfStorage(storage);
  if (type.kind === 'number' && type.digits && type.digits.precision > MAX_PRECISION)
    return { ...column, type: landing, storedAs: type };
  return { ...column, type: landing };
}
