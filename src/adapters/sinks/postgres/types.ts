// PostgreSQL's types, and how values are spelled for them.
import type { LandedColumn } from '../../../core/model/commit.js';
import { isNested, type Storage } from '../../../core/model/storage.js';
import { spelled } from '../../../core/sql/duckdb/types.js';
import { name, type Sql, sql } from '../../../core/sql/sql.js';

const TEXT: Storage = { kind: 'text', origin: 'string' };
const integer = (bits: number): Storage => ({ kind: 'integer', width: { signed: true, bits } });

/** By DuckDB's name. Its other types land as text. */
const OTHERS = new Map([
  ['UUID', 'uuid'],
  ['TIME', 'time'],
  ['TIME WITH TIME ZONE', 'timetz'],
  ['INTERVAL', 'interval'],
  ['BIGNUM', 'numeric'],
]);

/** By the name that `format_type` gives, without its modifiers. */
const PLAIN = new Map<string, Storage>([
  ['smallint', integer(16)],
  ['integer', integer(32)],
  ['bigint', integer(64)],
  ['real', { kind: 'float', bits: 32 }],
  ['double precision', { kind: 'float', bits: 64 }],
  ['text', TEXT],
  ['character varying', TEXT],
  ['character', TEXT],
  ['boolean', { kind: 'boolean' }],
  ['bytea', { kind: 'binary' }],
  ['date', { kind: 'date' }],
  ['timestamp without time zone', { kind: 'timestamp', zoned: false, nanoseconds: false }],
  ['timestamp with time zone', { kind: 'timestamp', zoned: true, nanoseconds: false }],
  ['json', { kind: 'json' }],
  ['jsonb', { kind: 'json' }],
  ['uuid', { kind: 'other', name: 'UUID' }],
  ['time without time zone', { kind: 'other', name: 'TIME' }],
]);

export function storageOfType(type: string): Storage {
  if (type.endsWith('[]')) return { kind: 'list', item: storageOfType(type.slice(0, -2)) };
  const [, precision, scale] = (/^numeric\((\d+),(\d+)\)$/.exec(type) ?? []).map(Number);
  if (precision !== undefined && scale !== undefined && scale <= precision && precision <= 38)
    return { kind: 'decimal', digits: { precision, scale } };
  if (type === 'numeric') return { kind: 'numeric' };
  return PLAIN.get(type.replace(/\(\d+\)/, '')) ?? { kind: 'other', name: type };
}

/** An array of arrays must be rectangular, so only a list of single values becomes one. */
const isArray = (storage: Storage): storage is Extract<Storage, { kind: 'list' }> =>
  storage.kind === 'list' && !isNested(storage.item) && storage.item.kind !== 'json';

export function postgresType({ storage, isUnscaled }: Omit<LandedColumn, 'name'>): string {
  switch (storage.kind) {
    case 'text':
    case 'boolean':
    case 'date':
      return storage.kind;
    case 'binary':
      return 'bytea';
    case 'other':
      return OTHERS.get(storage.name) ?? 'text';
    case 'integer': {
      const bits = storage.width.bits + (storage.width.signed ? 0 : 1);
      return bits <= 16
        ? 'smallint'
        : bits <= 32
          ? 'integer'
          : bits <= 64
            ? 'bigint'
            : bits < 128
              ? 'numeric(20,0)'
              : 'numeric';
    }
    case 'decimal':
    case 'numeric':
      return storage.digits && !isUnscaled ? `numeric(${storage.digits.precision},${storage.digits.scale})` : 'numeric';
    case 'float':
      return storage.bits === 32 ? 'real' : 'double precision';
    case 'timestamp':
      return storage.zoned ? 'timestamptz' : 'timestamp';
    default:
      return isArray(storage) ? `${postgresType({ storage: storage.item, isUnscaled })}[]` : 'jsonb';
  }
}

/** On the workbench: a column as the text that PostgreSQL reads as the same value. */
export function asInput(column: LandedColumn): Sql {
  const { storage } = column;
  const value = name(column.name);
  if (storage.kind === 'binary') return sql`'\\x' || hex(${value})`;
  if (!isArray(storage)) return spelled(column);
  const item = asInput({ ...column, name: '_fluid_item', storage: storage.item });
  const quoted = sql`coalesce('"' || replace(replace(${item}, '\\', '\\\\'), '"', '\\"') || '"', 'NULL')`;
  return sql`'{' || array_to_string(list_transform(${value}, lambda _fluid_item: ${quoted}), ',') || '}'`;
}

/** On the workbench: whether a value has digits past the microsecond, which PostgreSQL would round. */
export function isTooFine({ name: own, storage }: LandedColumn): Sql | undefined {
  const item = isArray(storage) ? storage.item : storage;
  if (item.kind !== 'timestamp' || !item.nanoseconds) return undefined;
  const test = (value: Sql): Sql => sql`epoch_ns(${value}) % 1000 <> 0`;
  if (item === storage) return test(name(own));
  return sql`len(list_filter(${name(own)}, lambda _fluid_item: ${test(sql`_fluid_item`)})) > 0`;
}
