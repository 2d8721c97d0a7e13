// The type in which each column lands: the contract's, made definite where the contract leaves room.
import { FluidError } from '../diagnostics/errors.js';
import type { ColumnType } from '../model/column-type.js';
import type { LandedColumn } from '../model/commit.js';
import type { Column } from '../model/contract.js';
import { isNested, type Storage } from '../model/storage.js';
import { MAX_PRECISION, ROOMY, storageFor } from '../model/storage-for.js';
import { holdingBoth, holdsAll } from '../model/widening.js';
import { duckdbType } from '../sql/duckdb/types.js';

export function isSameStorage(a: Storage, b: Storage): boolean {
  return duckdbType(a) === duckdbType(b);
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
