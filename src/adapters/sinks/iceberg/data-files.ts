// Parquet files for a table: each of one partition, in the table's order, and with Iceberg's ids on its columns.
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { SinkContext } from '../../../api/sink.js';
import { explainingFile } from '../../../core/diagnostics/system-errors.js';
import { join, name, type Sql, sql, text, verbatim } from '../../../core/sql/sql.js';
import { cannotHonour } from './layout.js';
import { type Field, type IcebergType, type Metadata, orderOf, schemaOf, specOf } from './metadata.js';
import { spelledValue, transformed } from './transforms.js';

const CODECS = ['zstd', 'snappy', 'gzip', 'brotli', 'lz4', 'uncompressed'];
const CODEC = 'write.parquet.compression-codec';
const FILE_BYTES = 'write.target-file-size-bytes';
/** A quarter of Iceberg's own default, since a merge writes whole files anew. */
const DEFAULT_FILE_BYTES = 128 * 2 ** 20;
/** Until a file shows how large a row is. */
const GUESSED_ROW_BYTES = 64;
const FEWEST_ROWS = 100_000;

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

function optionsFor(table: Metadata, label: string): { readonly options: Sql; readonly fileBytes: number } {
  const { [CODEC]: codec = 'zstd', [FILE_BYTES]: bytes = `${DEFAULT_FILE_BYTES}` } = table.properties ?? {};
  if (!CODECS.includes(codec.toLowerCase()))
    throw cannotHonour(`property ${CODEC}`, label, `${codec} is none of ${CODECS.join(', ')}`);
  if (!/^[1-9]\d{0,17}$/.test(bytes)) throw cannotHonour(`property ${FILE_BYTES}`, label, `${bytes} is no size`);
  const options = sql`FORMAT parquet, COMPRESSION ${text(codec)}, FIELD_IDS {${fieldIds(schemaOf(table).fields)}}`;
  return { options, fileBytes: Number(bytes) };
}

/** `rows` has the table's columns. No rows may make an empty file. */
export async function writeDataFiles(
  rows: Sql,
  table: Metadata,
  folder: string,
  { bench, label }: SinkContext,
): Promise<{ readonly files: DataFile[]; readonly count: number }> {
  const { fields } = schemaOf(table);
  const { options, fileBytes } = optionsFor(table, label);
  const partitions = specOf(table).fields.map((field, index) => ({ field, cell: name(`_fluid_p${index}`) }));
  const cells = partitions.map(({ cell }) => cell);
  const sorts = orderOf(table).fields.map((field) => {
    const manner = `${field.direction === 'desc' ? 'DESC' : 'ASC'} NULLS ${field['null-order'] === 'nulls-first' ? 'FIRST' : 'LAST'}`;
    return sql`${transformed(field, fields)} ${verbatim(manner)}`;
  });
  if (cells.length + sorts.length === 0) {
    const splitting = sql`FILE_SIZE_BYTES ${fileBytes}, OVERWRITE_OR_IGNORE, RETURN_FILES`;
    const [[count, paths] = []] = await bench.rows(
      sql`COPY (FROM ${rows}) TO ${text(folder)} (${options}, ${splitting})`,
    );
    const files = (Array.isArray(paths) ? paths : []).map((path) => ({ name: basename(path), partition: [] }));
    return { files, count: Number(count) };
  }

  // COPY keeps no order with PARTITION_BY or FILE_SIZE_BYTES. Once sorted, each file is a range of stored rows.
  const values = partitions.map(({ field, cell }) => sql`${transformed(field, fields)} AS ${cell}`);
  // A column that is called rowid would hide the rows' numbers.
  const packed = fields.map((field, index) => ({ own: name(field.name), cell: name(`_fluid_c${index}`) }));
  const selected = join([...packed.map(({ own, cell }) => sql`${own} AS ${cell}`), ...values]);
  const { relation, count } = await bench.store(
    sql`SELECT ${selected} FROM ${rows} ORDER BY ${join([...cells, ...sorts])}`,
  );
  const spelled = partitions.map(({ field, cell }) => spelledValue(cell, field, fields));
  const ranges = await bench.rows(
    sql`SELECT ${join([sql`min(rowid), max(rowid) + 1`, ...spelled])} FROM ${relation} GROUP BY (${join(cells)}) ORDER BY 1`,
  );
  const unpacked = join(packed.map(({ own, cell }) => sql`${cell} AS ${own}`));
  const files: DataFile[] = [];
  let rowBytes = GUESSED_ROW_BYTES;
  for (const [first, end, ...partition] of ranges) {
    for (let start = Number(first); start < Number(end); ) {
      const taken = Math.min(Number(end) - start, Math.max(FEWEST_ROWS, Math.ceil(fileBytes / rowBytes)));
      const file = { name: `data_${files.length}.parquet`, partition };
      const path = `${folder}/${file.name}`;
      const query = sql`SELECT ${unpacked} FROM ${relation} WHERE rowid >= ${start} AND rowid < ${start + taken}`;
      await bench.rows(sql`COPY (${query}) TO ${text(path)} (${options}, USE_TMP_FILE false, PRESERVE_ORDER true)`);
      if (taken >= FEWEST_ROWS) rowBytes = (await explainingFile('read', path, stat(path))).size / taken;
      files.push(file);
      start += taken;
    }
  }
  await bench.rows(sql`DROP TABLE ${relation}`);
  return { files, count };
}
