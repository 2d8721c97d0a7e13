// Rows between the workbench and the server, by way of a CSV file in which only null is not quoted.
import { rm, stat } from 'node:fs/promises';
import type { PostgresLink } from '../../../api/postgres.js';
import type { SinkContext } from '../../../api/sink.js';
import type { Workbench } from '../../../api/workbench.js';
import { FluidError, hasCode } from '../../../core/diagnostics/errors.js';
import type { LandedColumn } from '../../../core/model/commit.js';
import { isNested, type Storage } from '../../../core/model/storage.js';
import { castTo } from '../../../core/sql/duckdb/types.js';
import { join, name, type Sql, sql, text, verbatim } from '../../../core/sql/sql.js';
import { cutName } from './catalog.js';
import { asInput, isTooFine, postgresType } from './types.js';

const LINE_BYTES = 2_000_000;

/** Rows on their way to the server. */
export interface Parcel {
  readonly columns: readonly LandedColumn[];
  readonly path: string;
  readonly bytes: number;
}

export async function pack(
  columns: readonly LandedColumn[],
  rows: Sql,
  { bench, label }: SinkContext,
): Promise<Parcel> {
  const cut = columns.map((column) => cutName(column.name));
  const twin = cut.find((each, index) => cut.indexOf(each) !== index);
  if (twin !== undefined)
    throw new FluidError(
      'usage',
      `Two columns of ${label} start with "${twin}", which is all of a name that PostgreSQL keeps.`,
    );
  for (const column of columns) {
    const test = isTooFine(column);
    if (test && (await bench.rows(sql`SELECT 1 FROM ${rows} WHERE ${test} LIMIT 1`)).length > 0)
      throw new FluidError(
        'load-refused',
        `"${column.name}" has nanoseconds, which ${label} would round. Declare it as a string.`,
      );
  }
  const path = bench.scratchPath();
  await bench.rows(sql`COPY (SELECT ${join(columns.map(asInput))} FROM ${rows}) TO ${text(path)}
    (FORMAT csv, HEADER false, FORCE_QUOTE *, NEW_LINE '\\n')`);
  return { columns, path, bytes: (await stat(path)).size };
}

/** Makes a table of a parcel's rows, and gives their number. */
export async function unpack(link: PostgresLink, table: Sql, { columns, path }: Parcel): Promise<number> {
  const definitions = columns.map((column) => sql`${name(column.name)} ${verbatim(postgresType(column))}`);
  await link.run(sql`CREATE TABLE ${table} (${join(definitions)})`);
  const count = await link.copyFrom(sql`COPY ${table} FROM STDIN (FORMAT csv, ENCODING 'UTF8')`, path);
  await rm(path);
  return count;
}

/** A number of no stated length may have more digits than any type of DuckDB's, so it stays text. */
function onBench(storage: Storage): Storage {
  if (storage.kind === 'list') return { kind: 'list', item: onBench(storage.item) };
  const isText = storage.kind === 'numeric' || (storage.kind === 'other' && !/^(UUID|TIME)$/.test(storage.name));
  return isText ? { kind: 'text', origin: 'string' } : storage;
}

/** A list travels as JSON of texts, since DuckDB would read JSON's numbers as doubles. */
function asOutput({ name: own, storage }: LandedColumn): Sql {
  return isNested(storage) ? sql`to_json(CAST(${name(own)} AS TEXT[]))` : name(own);
}

function fromOutput(value: Sql, storage: Storage): Sql {
  if (storage.kind === 'list')
    return sql`list_transform(CAST(CAST(${value} AS JSON) AS VARCHAR[]), lambda _fluid_item: ${fromOutput(sql`_fluid_item`, storage.item)})`;
  if (storage.kind === 'binary') return sql`unhex(substr(${value}, 3))`;
  const isDated = storage.kind === 'date' || storage.kind === 'timestamp';
  return castTo(isDated ? sql`regexp_replace(${value}, '^([0-9-]+)(.*) BC$', '\\1 (BC)\\2')` : value, storage);
}

/** Brings rows of the server to the workbench, where `names` are those of their columns. */
export async function fetchRows(
  link: PostgresLink,
  bench: Workbench,
  { columns, from, names }: { columns: readonly LandedColumn[]; from: Sql; names: readonly string[] },
): Promise<Sql> {
  const path = bench.scratchPath();
  // The first field keeps a row of one null from being an empty line.
  const query = sql`SELECT 0, ${join(columns.map(asOutput))} FROM ${from}`;
  await link.copyTo(sql`COPY (${query}) TO STDOUT (FORMAT csv, FORCE_QUOTE *, ENCODING 'UTF8')`, path);
  const fields = ['first', ...columns.map((_, index) => `c${index}`)].map((field) => sql`${name(field)}: 'VARCHAR'`);
  const values = columns.map(
    ({ storage }, index) => sql`${fromOutput(name(`c${index}`), onBench(storage))} AS ${name(names[index] ?? '')}`,
  );
  const read = (options: Sql) =>
    bench.store(sql`SELECT ${join(values)} FROM read_csv(${text(path)}, auto_detect = false, header = false, delim = ',',
      quote = '"', escape = '"', new_line = '\\n', allow_quoted_nulls = false, columns = {${join(fields)}}, ${options})`);
  // Room for a long line costs memory, so it is given only once one has been met.
  const { relation } = await read(sql`max_line_size = ${LINE_BYTES}`).catch(async (error: unknown) => {
    if (!hasCode(error, 'unreadable-file')) throw error;
    const room = Math.min(Math.max((await stat(path)).size, LINE_BYTES), 128 * LINE_BYTES) + 1;
    return read(sql`parallel = false, max_line_size = ${room}, buffer_size = ${room}`);
  });
  await rm(path);
  return relation;
}
