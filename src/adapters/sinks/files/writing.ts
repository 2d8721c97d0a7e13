// Writing rows as Parquet, CSV or JSON, and reading them back.
import { stat } from 'node:fs/promises';
import type { Shelf } from '../../../api/shelf.js';
import type { Change, FileTarget, SinkContext } from '../../../api/sink.js';
import { FluidError, hasCode } from '../../../core/diagnostics/errors.js';
import type { LandedColumn } from '../../../core/model/commit.js';
import type { Layout, Partition } from '../../../core/model/recipe.js';
import { isNested } from '../../../core/model/storage.js';
import { nameList, spelled } from '../../../core/sql/duckdb/types.js';
import type { Source } from '../../../core/sql/source.js';
import { call, choose, join, name, type Sql, sql, text, verbatim } from '../../../core/sql/sql.js';

export type Place = FileTarget & { readonly shelf: Shelf };

export interface Written {
  readonly rows: number;
  /** `folders` is such as `country=NO/`, and empty without partitions. */
  readonly files: readonly { readonly path: string; readonly folders: string; readonly bytes: number }[];
}

const TIME_FORMATS = { year: '%Y', month: '%Y-%m', day: '%Y-%m-%d', hour: '%Y-%m-%d-%H' };
const PARTITION = '_fluid_partition';
const NULL_PARTITION = '__HIVE_DEFAULT_PARTITION__';
/** The longest name of a folder that common file systems take. */
const MAX_NAME_BYTES = 255;
const TOO_LONG = 'is too long to name a folder';

export async function openFiles(
  paths: readonly string[],
  place: Place,
  { bench, label, declared }: SinkContext,
): Promise<Source> {
  const [source] = await bench.open([
    {
      kind: 'files',
      names: [label],
      columns: declared,
      files: paths.map((path) => ({ path, label: path, isNamed: true, partitions: new Map() })),
      store: place.shelf.store,
      settings: { ...place.settings, format: place.format },
    },
  ]);
  if (source === undefined || 'missing' in source) throw new TypeError(`The files of ${label} were not opened.`);
  return source;
}

/** Held rows but those that the change takes out, and then its own. */
export function withHeld(change: Change, held: Source | undefined): Sql {
  if (held === undefined) return change.rows;
  const kept = change.removes
    ? sql`ANTI JOIN ${change.removes.keys} AS removed USING (${nameList(change.key)})`
    : sql``;
  return sql`(SELECT * FROM ${change.typed(held)} AS held ${kept} UNION ALL SELECT * FROM ${change.rows} AS added)`;
}

/** DuckDB's own JSON would round a long decimal, and its CSV has a syntax of its own for lists. */
function asWritten(column: LandedColumn, format: Place['format']): Sql {
  const { kind } = column.storage;
  const isDigits = kind === 'decimal';
  if (format === 'json' && isDigits) {
    const digits = spelled(column);
    return sql`CASE WHEN length(${digits}) <= 15 THEN CAST(${digits} AS JSON) ELSE to_json(${digits}) END`;
  }
  return format === 'csv' && (isDigits || isNested(column.storage)) ? spelled(column) : name(column.name);
}

/** `to_json` parses a document anew, and so rounds its long numbers. Such a one goes in as its own text. */
function jsonLine(columns: readonly LandedColumn[]): Sql {
  const isDocument = ({ storage }: LandedColumn): boolean => storage.kind === 'json';
  if (!columns.some(isDocument))
    return sql`to_json(struct_pack(${join(columns.map((each) => sql`${name(each.name)} := ${asWritten(each, 'json')}`))}))`;
  const members = columns.map((column, index) => {
    const own = sql`CAST(${name(column.name)} AS VARCHAR)`;
    const parsed = sql`CAST(to_json(${asWritten(column, 'json')}) AS VARCHAR)`;
    const value = isDocument(column)
      ? choose([[sql`regexp_matches(${own}, '[0-9.]{16}')`, sql`translate(${own}, ${text('\r\n')}, '  ')`]], parsed)
      : parsed;
    return sql`${text(`${index === 0 ? '{' : ','}${JSON.stringify(column.name)}:`)}, coalesce(${value}, 'null')`;
  });
  return sql`concat(${join(members)}, '}')`;
}

function partitionValue({ column, transform, size = 1 }: Partition, columns: readonly LandedColumn[]): Sql {
  const landed = columns.find((each) => each.name.toLowerCase() === column.toLowerCase());
  if (landed === undefined) throw new FluidError('invalid-contract', `There is no column "${column}" to partition by.`);
  const value = name(landed.name);
  switch (transform) {
    case 'identity':
      return spelled(landed);
    case 'bucket':
      return sql`md5_number_lower(${spelled(landed)}) % ${size}`;
    case 'truncate':
      return landed.storage.kind === 'text'
        ? sql`left(${value}, ${size})`
        : sql`${value} - (${value} % ${size} + ${size}) % ${size}`;
    default:
      return sql`strftime(${value}, ${text(TIME_FORMATS[transform])})`;
  }
}

/** The text that names the folder of nulls shares that folder, or its file would be written over theirs. */
function folderValue(partition: Partition, key: string, columns: readonly LandedColumn[]): Sql {
  const value = sql`nullif(CAST(${partitionValue(partition, columns)} AS VARCHAR), ${text(NULL_PARTITION)})`;
  const room = MAX_NAME_BYTES - 1 - Math.max(key.length, encodeURIComponent(partition.name).length);
  const advice = `A value of ${partition.column} ${TOO_LONG}, which has room for ${room} bytes once escaped. Partition by truncate(N, ${partition.column}) or bucket(N, ${partition.column}), or reject such rows with a gate.`;
  return choose([[sql`strlen(url_encode(${value})) > ${room}`, call('fail', text(advice))]], value);
}

function formatOptions({ format, settings, location }: Place): Sql {
  const compression = text(location.endsWith('.gz') ? 'gzip' : 'none');
  if (format === 'parquet') return sql`FORMAT parquet`;
  // DuckDB's own JSON writer takes no partitions, so each row is made a line of JSON, which goes out as it is.
  if (format === 'json')
    return sql`FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER ${text('\n')}, COMPRESSION ${compression}`;
  const delimiter = settings.delimiter ?? (/\.tsv(\.gz)?$/.test(location) ? '\t' : ',');
  return sql`FORMAT csv, HEADER true, DELIMITER ${text(delimiter)}, COMPRESSION ${compression}`;
}

function ordering({ sortOrder }: Layout): Sql {
  const terms = sortOrder.map(
    ({ column, descends, nullsFirst }) =>
      sql`delivered.${name(column)} ${verbatim(descends ? 'DESC' : 'ASC')} NULLS ${verbatim(nullsFirst ? 'FIRST' : 'LAST')}`,
  );
  return terms.length > 0 ? sql`ORDER BY ${join(terms)}` : sql``;
}

/** Writes a local file or, with partitions, a folder of them. The files keep their partition columns, with their types. */
export async function writeRows(
  rows: Sql,
  columns: readonly LandedColumn[],
  path: string,
  place: Place,
  { bench, label, layout }: SinkContext,
): Promise<Written> {
  const keys = layout.partitions.map((_, index) => `${PARTITION}${index}`);
  const selected = [
    ...(place.format === 'json'
      ? [sql`${jsonLine(columns)} AS _fluid_line`]
      : columns.map((column) => sql`${asWritten(column, place.format)} AS ${name(column.name)}`)),
    ...layout.partitions.map(
      (partition, index) =>
        sql`${folderValue(partition, `${PARTITION}${index}`, columns)} AS ${name(`${PARTITION}${index}`)}`,
    ),
  ];
  // A draft's files have no extension that a reader's glob would take for data.
  const spread =
    keys.length > 0
      ? sql`PARTITION_BY (${nameList(keys)}), OVERWRITE true, FILE_EXTENSION 'draft'`
      : sql`USE_TMP_FILE false`;
  const [[count, paths] = []] = await bench
    .rows(
      sql`COPY (SELECT ${join(selected)} FROM ${rows} AS delivered ${ordering(layout)}) TO ${text(path)} (${formatOptions(place)}, ${spread}, RETURN_FILES true)`,
    )
    .catch((cause: unknown) => {
      if (hasCode(cause, 'query-failed') && cause.message.includes(TOO_LONG))
        throw new FluidError('load-refused', cause.message.replace(/^.*? Error: /, ''), { cause });
      const isWriting = hasCode(cause, 'unreadable-file') && cause.message.includes(path);
      throw isWriting ? new FluidError('unwritable-file', `Cannot write ${label}. ${cause.message}`, { cause }) : cause;
    });
  const files = (Array.isArray(paths) ? paths : []).map(String).map(async (file) => {
    const steps = file.slice(path.length).split(/[/\\]/).slice(1, -1);
    const folders = layout.partitions.map(
      (partition, index) => `${encodeURIComponent(partition.name)}${steps[index]?.replace(/^[^=]*/, '')}/`,
    );
    return { path: file, folders: folders.join(''), bytes: (await stat(file)).size };
  });
  return { rows: Number(count), files: await Promise.all(files) };
}
