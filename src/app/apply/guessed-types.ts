// The types of a SQL build's input that declares none. Its SQL was written for those that DuckDB guesses.
import type { Workbench } from '../../api/workbench.js';
import type { ReadSettings } from '../../core/model/server.js';
import type { Storage } from '../../core/model/storage.js';
import { castTo } from '../../core/sql/duckdb/types.js';
import type { Source } from '../../core/sql/source.js';
import { call, cast, join, matches, name, type Sql, sql, text } from '../../core/sql/sql.js';

/** Whether a guess would change a value: a number with more digits than a double holds, or a date in a local order. */
function isChangedBy({ kind }: Storage, value: Sql): Sql | undefined {
  if (kind === 'date' || kind === 'timestamp') return sql`NOT ${matches(value, '[0-9]{4}-.*')}`;
  if (kind !== 'float') return undefined;
  const number = sql`replace(${value}, ',', '.')`;
  const back = cast(sql`TRY_CAST(${number} AS DOUBLE)`, 'text');
  return sql`CASE WHEN length(${value}) > 15 THEN ${call('plainDecimal', back)} <> ${call('plainDecimal', number)} END`;
}

/**
 * Our reader has found the rows of `table`, of which DuckDB's would drop some without a word. DuckDB then guesses from
 * all of them, and a column that its guess would change stays text. Of those in `spelt`, so does one whose spelling it would.
 */
export async function withGuessedTypes(
  bench: Workbench,
  source: Source,
  table: Sql,
  settings: ReadSettings,
  spelt: ReadonlySet<string> = new Set(),
): Promise<Sql> {
  if (source.files.every(({ format }) => format === 'parquet')) return table;
  const path = text(bench.scratchPath());
  if (source.files.every(({ format }) => format.startsWith('json'))) {
    const cells = source.columns.map((cell) => sql`${cell.sql} AS ${name(cell.name)}`);
    await bench.rows(sql`COPY (SELECT ${join(cells)} FROM ${source.relation}) TO ${path} (FORMAT json)`);
    return sql`read_json(${path}, format = 'newline_delimited', sample_size = -1, dateformat = 'iso', timestampformat = 'iso')`;
  }
  await bench.rows(sql`COPY ${table} TO ${path} (FORMAT csv, HEADER true)`);
  const reading = (more: Sql): Sql =>
    sql`read_csv(${path}, header = true, skip = 0, delim = ',', quote = '"', escape = '"', comment = '',
      decimal_separator = ${text(settings.decimalSeparator ?? '.')}, sample_size = -1${more})`;
  const guessed = await bench.columnsOf(sql`FROM ${reading(sql``)}`);
  const tests = guessed.map(({ name: own, storage }) => {
    const isRespelt = sql`${cast(sql`TRY(${castTo(name(own), storage)})`, 'text')} IS DISTINCT FROM ${name(own)}`;
    return sql`bool_or(${spelt.has(own.toLowerCase()) ? isRespelt : (isChangedBy(storage, name(own)) ?? sql`FALSE`)})`;
  });
  const [changed = []] = await bench.rows(sql`SELECT ${join(tests)} FROM ${reading(sql`, all_varchar = true`)}`);
  const kept = guessed
    .filter((_, index) => changed[index] === true)
    .map((column) => sql`${text(column.name)}: 'VARCHAR'`);
  return reading(kept.length > 0 ? sql`, types = {${join(kept)}}` : sql``);
}
