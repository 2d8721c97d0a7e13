// Between the types in which columns land and Iceberg's.
import { FluidError } from '../../../core/diagnostics/errors.js';
import type { Storage } from '../../../core/model/storage.js';
import { duckdbType } from '../../../core/sql/duckdb/types.js';
import type { IcebergType } from './metadata.js';

const PRIMITIVES: Readonly<Record<string, Storage>> = {
  boolean: { kind: 'boolean' },
  int: { kind: 'integer', width: { signed: true, bits: 32 } },
  long: { kind: 'integer', width: { signed: true, bits: 64 } },
  float: { kind: 'float', bits: 32 },
  double: { kind: 'float', bits: 64 },
  date: { kind: 'date' },
  time: { kind: 'other', name: 'TIME' },
  timestamp: { kind: 'timestamp', zoned: false, nanoseconds: false },
  timestamptz: { kind: 'timestamp', zoned: true, nanoseconds: false },
  string: { kind: 'text', origin: 'string' },
  uuid: { kind: 'other', name: 'UUID' },
  binary: { kind: 'binary' },
};

/** `column` is the name of the column that has or holds the type, for errors. */
export function storageOf(type: IcebergType, column: string): Storage {
  if (typeof type === 'string') {
    const [, precision, scale] = /^decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(type) ?? [];
    if (precision) return { kind: 'decimal', digits: { precision: Number(precision), scale: Number(scale) } };
    const storage = PRIMITIVES[type];
    if (storage) return storage;
    throw new FluidError('unsupported-source', `The Iceberg column ${column} is a ${type}, which cannot be written.`);
  }
  switch (type.type) {
    case 'list':
      return { kind: 'list', item: storageOf(type.element, column) };
    case 'map':
      return { kind: 'map', key: storageOf(type.key, column), value: storageOf(type.value, column) };
    case 'struct':
      return {
        kind: 'struct',
        fields: type.fields.map((field) => ({ name: field.name, storage: storageOf(field.type, column) })),
      };
  }
}

/** The narrowest type that holds every value. `newId` numbers what is nested in it. */
export function typeFor(storage: Storage, column: string, newId: () => number): IcebergType {
  const inner = (each: Storage): IcebergType => typeFor(each, column, newId);
  switch (storage.kind) {
    case 'json':
      return 'string';
    case 'integer': {
      const bits = storage.width.bits + (storage.width.signed ? 0 : 1);
      return bits <= 32 ? 'int' : bits <= 64 ? 'long' : `decimal(${bits <= 65 ? 20 : 38}, 0)`;
    }
    case 'decimal':
    case 'numeric':
      return `decimal(${storage.digits?.precision ?? 38}, ${storage.digits?.scale ?? 18})`;
    case 'list':
      return { type: 'list', 'element-id': newId(), element: inner(storage.item), 'element-required': false };
    case 'map': {
      const ids = { 'key-id': newId(), 'value-id': newId() };
      return { type: 'map', ...ids, key: inner(storage.key), value: inner(storage.value), 'value-required': false };
    }
    case 'struct':
      return {
        type: 'struct',
        fields: storage.fields.map(({ name, storage: own }) => ({
          id: newId(),
          name,
          required: false,
          type: inner(own),
        })),
      };
    default: {
      const [type] = Object.entries(PRIMITIVES).find(([, each]) => duckdbType(each) === duckdbType(storage)) ?? [];
      if (type !== undefined) return type;
      const advice = storage.kind === 'timestamp' ? ' Declare it as timestamp(6).' : '';
      throw new FluidError(
        'unsupported-source',
        `${column} lands as ${duckdbType(storage)}, which an Iceberg table of version 1 or 2 cannot hold.${advice}`,
      );
    }
  }
}

/** Whether Iceberg lets a column of one single-valued type become the other while its files stay as they are. */
export function promotes(from: Storage, to: Storage): boolean {
  if (from.kind === 'integer' && to.kind === 'integer') return from.width.bits <= to.width.bits;
  if (from.kind === 'float' && to.kind === 'float') return from.bits <= to.bits;
  if (from.kind === 'decimal' && to.kind === 'decimal')
    return from.digits.scale === to.digits.scale && from.digits.precision <= to.digits.precision;
  return duckdbType(from) === duckdbType(to);
}
