// Parquet files for a table: each of one partition, in the table's order, and with Iceberg's ids on its columns.
import { mkdir } from 'node:fs/promises';
import { basename } from 'node:path';
import type { SinkContext } from '../../../api/sink.js';
import { explainingFile } from '../../../core/diagnostics/system-errors.js';
import { nameList } from '../../../core/sql/duckdb/types.js';
import { join, name, type Sql, sql, text, verbatim } from '../../../core/sql/sql.js';
import { cannotHonour } from './layout.js';
import { type Field, type IcebergType, type Metadata, orderOf, schemaOf, specOf } from './metadata.js';
import { spelledValue, transformed } from './transforms.js';

const CODECS = ['zstd', 'snappy', 'gzip', 'brotli', 'lz4', 'uncompressed'];
const CODEC = 'write.parquet.compression-codec';
const FILE_BYTES = 'write.target-file-size-bytes';
/** A quarter of Iceberg's own default, since a merge writes whole files anew. */
const DEFAULT_FILE_BYTES = 128 * 2 ** 20;

export interface DataFile {
  /** In the folder that it was written to. */
  readonly name: string;
  readonly partition: readonly unknown[];
}

function idsOf(id: number, type: IcebergType): Sql {
  if (typeof type === 'string') return sql`${id}`;
  const inner =
    type.type === 'struct'
      ? fieldIds(type.fields)
      : type.type === 'list'
        ? sql`element: ${idsOf(type['element-id'], type.element)}`
        : sql`key: ${idsOf(type['key-id'], type.key)}, value: ${idsOf(type['value-id'], type.value)}`;
  return sql`{__duckdb_field_id: ${id}, ${inner}}`;
}

function fieldIds(fields: readonly Field[]): Sql {
  return join(fields.map((field) => sql`${text(field.name)}: ${idsOf(field.id, field.type)}`));
}

function optionsFor(table: Metadata, label: string): Sql {
  const { [CODEC]: codec = 'zstd', [FILE_BYTES]: bytes = `${DEFAULT_FILE_BYTES}` } = table.properties ?? {};
  if (!CODECS.includes(codec.toLowerCase()))
    throw cannotHonour(`property ${CODEC}`, label, `${codec} is none of ${CODECS.join(', ')}`);
  if (!/^[1-9]\d{0,17}$/.test(bytes)) throw cannotHonour(`property ${FILE_BYTES}`, label, `${bytes} is no size`);
  return sql`FORMAT parquet, COMPRESSION ${text(codec)}, FILE_SIZE_BYTES ${BigInt(bytes)},
    FIELD_IDS {${fieldIds(schemaOf(table).fields)}}, OVERWRITE_OR_IGNORE, RETURN_FILES`;
}

/** `rows` has the table's columns. No rows make no file. */
export async function writeDataFiles(
  rows: Sql,
  table: Metadata,
  folder: string,
  { bench, label }: SinkContext,
): Promise<{ readonly files: DataFile[]; readonly count: number }> {
  const { fields } = schemaOf(table);
  const options = optionsFor(table, label);
  const files: DataFile[] = [];
  let count = 0;
  async function copy(query: Sql, partition: readonly unknown[]): Promise<void> {
    await explainingFile('write', folder, mkdir(folder, { recursive: true }));
    const pattern = text(`${String(files.length).padStart(5, '0')}-{i}`);
    const [[written, paths] = []] = await bench.rows(
      sql`COPY (${query}) TO ${text(folder)} (${options}, FILENAME_PATTERN ${pattern})`,
    );
    count += Number(written);
    for (const path of Array.isArray(paths) ? paths : []) files.push({ name: basename(path), partition });
  }

  const columns = nameList(fields.map((field) => field.name));
  const partitions = specOf(table).fields.map((field, index) => ({ field, cell: name(`_fluid_p${index}`) }));
  const cells = partitions.map(({ cell }) => cell);
  const sorts = orderOf(table).fields.map((field) => {
    const manner = `${field.direction === 'desc' ? 'DESC' : 'ASC'} NULLS ${field['null-order'] === 'nulls-first' ? 'FIRST' : 'LAST'}`;
    return sql`${transformed(field, fields)} ${verbatim(manner)}`;
  });
  const order = cells.length + sorts.length > 0 ? sql`ORDER BY ${join([...cells, ...sorts])}` : sql``;
  if (partitions.length === 0) {
    await copy(sql`SELECT ${columns} FROM ${rows} ${order}`, []);
    return { files, count };
  }

  // COPY's own PARTITION_BY keeps no order. Once sorted, each partition is a range of stored rows.
  const values = partitions.map(({ field, cell }) => sql`${transformed(field, fields)} AS ${cell}`);
  // A column that is called rowid would hide the rows' numbers.
  const packed = fields.map((field, index) => ({ own: name(field.name), cell: name(`_fluid_c${index}`) }));
  const { relation } = await bench.store(
    sql`SELECT ${join(packed.map(({ own, cell }) => sql`${own} AS ${cell}`))}, ${join(values)} FROM ${rows} ${order}`,
  );
  const spelled = partitions.map(({ field, cell }) => spelledValue(cell, field, fields));
  const ranges = await bench.rows(
    sql`SELECT min(rowid), max(rowid), ${join(spelled)} FROM ${relation} GROUP BY ${join(cells)} ORDER BY 1`,
  );
  const unpacked = join(packed.map(({ own, cell }) => sql`${cell} AS ${own}`));
  for (const [first, last, ...partition] of ranges) {
    const range = sql`rowid >= ${Number(first)} AND rowid <= ${Number(last)}`;
    await copy(sql`SELECT ${unpacked} FROM ${relation} WHERE ${range}`, partition);
  }
  await bench.rows(sql`DROP TABLE ${relation}`);
  return { files, count };
}
