// Iceberg's transforms in DuckDB's SQL. `iceberg_bucket` and `iceberg_truncate` come with its Iceberg extension.
import { NULL, name, type Sql, sql, text } from '../../../core/sql/sql.js';
import type { Field, IcebergType, Transformed } from './metadata.js';
import { wayTo } from './schema.js';

const HOUR = 3_600_000_000;

const TAKES: Readonly<Record<string, RegExp>> = {
  identity: /./,
  void: /./,
  year: /^(date|timestamp)/,
  month: /^(date|timestamp)/,
  day: /^(date|timestamp)/,
  hour: /^timestamp/,
  bucket: /^(?!boolean|float|double)/,
  truncate: /^(int|long|decimal|string|binary)/,
};

const partsOf = (transform: string): { word: string; size: number } => {
  const [, word = '', size] = /^(\w+)(?:\[(\d+)\])?$/.exec(transform) ?? [];
  return { word, size: Number(size) };
};

export function applies(transform: string, type: IcebergType): boolean {
  return typeof type === 'string' && (TAKES[partsOf(transform).word]?.test(type) ?? false);
}

const days = (value: Sql): Sql => sql`(CAST(${value} AS DATE) - DATE '1970-01-01')`;

/** The value of a partition or sort field, in a relation that has the table's columns. */
export function transformed({ 'source-id': id, transform }: Transformed, fields: readonly Field[]): Sql {
  const [column, ...inner] = wayTo(id, fields);
  const value = inner.reduce(
    (outer, field) => sql`struct_extract(${outer}, ${text(field.name)})`,
    column ? name(column.name) : NULL,
  );
  const { word, size } = partsOf(transform);
  switch (word) {
    case 'year':
      return sql`(year(${value}) - 1970)`;
    case 'month':
      return sql`((year(${value}) - 1970) * 12 + month(${value}) - 1)`;
    case 'day':
      return days(value);
    case 'hour':
      // DuckDB's division rounds towards zero, and an hour before 1970 must be rounded down.
      return sql`(epoch_us(date_trunc('hour', CAST(${value} AS TIMESTAMP))) // ${HOUR})`;
    case 'bucket': {
      // DuckDB 1.5.5 gives a UUID another bucket than the specification does, but is right about its bytes.
      const isUuid = (inner.at(-1) ?? column)?.type === 'uuid';
      return sql`iceberg_bucket(${size}, ${isUuid ? sql`unhex(replace(CAST(${value} AS VARCHAR), '-', ''))` : value})`;
    }
    case 'truncate':
      return sql`iceberg_truncate(${size}, ${value})`;
    case 'identity':
      return value;
    default:
      return sql`CAST(NULL AS INTEGER)`;
  }
}

/** A partition's value as write_snapshot.py reads it: days and microseconds as numbers, and bytes in hex. */
export function spelledValue(value: Sql, field: Transformed, fields: readonly Field[]): Sql {
  const keepsType = /^(identity|truncate)/.test(field.transform);
  const type = keepsType ? wayTo(field['source-id'], fields).at(-1)?.type : 'int';
  if (type === 'binary') return sql`hex(${value})`;
  const isTime = typeof type === 'string' && type.startsWith('time');
  return sql`CAST(${type === 'date' ? days(value) : isTime ? sql`epoch_us(${value})` : value} AS VARCHAR)`;
}
