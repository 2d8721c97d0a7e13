import type { LandedColumn } from '../../model/commit.js';
import type { Storage } from '../../model/storage.js';
import { call, join, name, type Sql, sql, verbatim } from '../sql.js';
import { quoteName } from './quoting.js';

const INTEGERS = ['TINYINT', 'SMALLINT', 'INTEGER', 'BIGINT', 'HUGEINT'];

/** DuckDB's type for values that are held so. */
export function duckdbType(storage: Storage): string {
  switch (storage.kind) {
    case 'text':
      return 'VARCHAR';
    case 'binary':
      return 'BLOB';
    case 'json':
    case 'boolean':
    case 'date':
      return storage.kind.toUpperCase();
    case 'other':
      return storage.name;
    case 'integer':
      return `${storage.width.signed ? '' : 'U'}${INTEGERS[Math.ceil(Math.log2(storage.width.bits / 8))]}`;
    case 'decimal':
    case 'numeric':
      return `DECIMAL(${storage.digits?.precision ?? 38},${storage.digits?.scale ?? 18})`;
    case 'float':
      return storage.bits === 32 ? 'FLOAT' : 'DOUBLE';
    case 'timestamp':
      return storage.zoned ? 'TIMESTAMPTZ' : storage.nanoseconds ? 'TIMESTAMP_NS' : 'TIMESTAMP';
    case 'list':
      return `${duckdbType(storage.item)}[]`;
    case 'map':
      return `MAP(${duckdbType(storage.key)}, ${duckdbType(storage.value)})`;
    case 'struct':
      return `STRUCT(${storage.fields.map((field) => `${quoteName(field.name)} ${duckdbType(field.storage)}`).join(', ')})`;
  }
}

export function castTo(value: Sql, storage: Storage): Sql {
  return sql`CAST(${value} AS ${verbatim(duckdbType(storage))})`;
}

export function nameList(names: readonly string[]): Sql {
  return join(names.map(name));
}

/** A relation with these columns and no row. */
export function noRows(columns: readonly LandedColumn[]): Sql {
  return sql`(SELECT ${join(columns.map((column) => sql`${castTo(sql`NULL`, column.storage)} AS ${name(column.name)}`))} WHERE FALSE)`;
}

/** A column as the text that CSV would hold, and that reads back as the same value. Times with a zone are in UTC. */
export function spelled({ name: own, storage, isUnscaled }: LandedColumn): Sql {
  const value = name(own);
  if (isUnscaled && storage.kind === 'decimal' && storage.digits.scale > 0)
    return sql`rtrim(rtrim(CAST(${value} AS VARCHAR), '0'), '.')`;
  const isNested = storage.kind === 'list' || storage.kind === 'map' || storage.kind === 'struct';
  return sql`CAST(${isNested ? call('toJson', value) : value} AS VARCHAR)`;
}
