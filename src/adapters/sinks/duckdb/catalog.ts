// What an attached database says of a table, and of its last commit.
import type { TableTarget } from '../../../api/sink.js';
import { COMMITS_TABLE, standingCommit, type TypedColumn } from '../../../api/table-change.js';
import type { Workbench } from '../../../api/workbench.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import { pickTable } from '../../../core/model/address.js';
import type { Commit } from '../../../core/model/commit.js';
import { name, type Sql, sql, text } from '../../../core/sql/sql.js';

/** DuckDB gives a table no lasting id. A mark in its comment goes when the table is dropped or replaced. */
const MARK = /\[fluid:([^\]]+)\]/;

export const commentWith = (mark: string, comment: string): string => `${comment} [fluid:${mark}]`.trimStart();

export interface Place {
  readonly catalog: string;
  readonly schema: string;
  readonly table: string;
  readonly relation: Sql;
  /** The table of records beside it. */
  readonly commits: Sql;
  readonly exists: boolean;
  readonly hasRows: boolean;
  readonly comment: string;
  readonly mark: string | undefined;
  readonly commit: Commit | undefined;
}

export async function survey(
  bench: Workbench,
  catalog: string,
  candidates: TableTarget['candidates'],
  label: string,
): Promise<Place> {
  const rows = await bench.rows(sql`SELECT table_schema, table_name, table_type, table_comment
    FROM information_schema.tables WHERE table_catalog = ${text(catalog)}`);
  const tables = rows.map(([schema, table, type, comment]) => ({
    schema: String(schema),
    table: String(table),
    isView: type === 'VIEW',
    comment: String(comment ?? ''),
  }));
  const named = candidates.map(({ schema = 'main', table }) => ({ schema, table }));
  const found = pickTable(named, tables);
  if (found?.isView) throw new FluidError('write-failed', `${label} is a view. Bind the expose to a table.`);
  const { schema, table } = found ?? named.at(-1) ?? { schema: 'main', table: candidates[0].table };
  if (table.toLowerCase() === COMMITS_TABLE)
    throw new FluidError('usage', `${COMMITS_TABLE} is the table of commit records.`);

  const within = (own: string): Sql => sql`${name(catalog)}.${name(schema)}.${name(own)}`;
  const [relation, commits] = [within(table), within(COMMITS_TABLE)];
  const comment = found?.comment ?? '';
  const mark = MARK.exec(comment)?.[1];
  const hasRows = found !== undefined && (await bench.rows(sql`SELECT 1 FROM ${relation} LIMIT 1`)).length > 0;
  const [record] =
    mark !== undefined && pickTable([{ schema, table: COMMITS_TABLE }], tables)
      ? await bench.rows(sql`SELECT record, has_rows FROM ${commits} WHERE mark = ${text(mark)}`)
      : [];
  const commit = standingCommit(record, hasRows, label);
  return { catalog, schema, table, relation, commits, exists: found !== undefined, hasRows, comment, mark, commit };
}

export async function columnsOf(bench: Workbench, relation: Sql): Promise<TypedColumn[]> {
  const query = sql`SELECT * FROM ${relation}`;
  const types = await bench.rows(sql`SELECT column_type FROM (DESCRIBE ${query})`);
  return (await bench.columnsOf(query)).map((column, index) => ({ ...column, type: String(types[index]?.[0]) }));
}
