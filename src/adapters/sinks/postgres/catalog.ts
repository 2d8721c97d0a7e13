// What the server says of a table, and of its last commit.
import type { PostgresLink } from '../../../api/postgres.js';
import type { TableTarget } from '../../../api/sink.js';
import { COMMITS_TABLE, standingCommit, type TypedColumn } from '../../../api/table-change.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import { pickTable } from '../../../core/model/address.js';
import type { Commit } from '../../../core/model/commit.js';
import { matchNames } from '../../../core/model/names.js';
import { postgresDialect } from '../../../core/sql/postgres/dialect.js';
import { printSql } from '../../../core/sql/printer.js';
import { name, type Sql, sql } from '../../../core/sql/sql.js';
import { storageOfType } from './types.js';

const NAME_BYTES = 63;

const TABLES = `SELECT n.nspname, c.relname, n.nspname = ANY (current_schemas(false)), c.relkind IN ('r', 'p'),
    row_security_active(c.oid)
  FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND lower(c.relname) IN (SELECT lower(CAST(unnest(CAST($1 AS TEXT[])) AS NAME)))
  ORDER BY array_position(current_schemas(false), n.nspname), 1, 2`;

const SCHEMA = `SELECT nspname FROM pg_catalog.pg_namespace WHERE lower(nspname) = lower(CAST(coalesce($1, current_schema()) AS NAME))
  ORDER BY nspname = coalesce($1, current_schema()) DESC LIMIT 1`;

const COLUMNS = `SELECT attname, format_type(atttypid, atttypmod), atthasdef OR attidentity <> '' FROM pg_catalog.pg_attribute
  WHERE attrelid = CAST($1 AS regclass) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

export interface Place {
  readonly schema: string;
  readonly table: string;
  readonly relation: Sql;
  /** The table of records beside it. */
  readonly commits: Sql;
  readonly hasSchema: boolean;
  readonly exists: boolean;
}

export interface HeldColumn extends TypedColumn {
  /** Whether the server gives it a value where a row has none. */
  readonly fillsItself: boolean;
}

/** A relation's name as a value, which the server takes for a `regclass`. */
export const nameOf = (relation: Sql): string => printSql(relation, postgresDialect);

/** A column's name as the server keeps it. */
export function cutName(given: string): string {
  const { read } = new TextEncoder().encodeInto(given, new Uint8Array(NAME_BYTES));
  return given.slice(0, read);
}

/** The table that a target names, or where it is to be made. */
export async function locate(link: PostgresLink, candidates: TableTarget['candidates'], label: string): Promise<Place> {
  const last = candidates.at(-1) ?? candidates[0];
  if ([last.schema ?? '', last.table].some((part) => cutName(part) !== part || part.includes('\0')))
    throw new FluidError(
      'usage',
      `${label} cannot be named in PostgreSQL, where a name has at most ${NAME_BYTES} bytes.`,
    );
  if (last.table === COMMITS_TABLE) throw new FluidError('usage', `${COMMITS_TABLE} is the table of commit records.`);
  const { rows } = await link.run(TABLES, [candidates.map(({ table }) => table)]);
  const tables = rows.map(([schema, table, isOnPath, isTable, hidesRows]) => ({
    schema: String(schema),
    table: String(table),
    ...{ isOnPath, isTable, hidesRows },
  }));
  const found = candidates
    .map((each) => pickTable([each], each.schema === undefined ? tables.filter(({ isOnPath }) => isOnPath) : tables))
    .find(Boolean);
  if (found && !found.isTable)
    throw new FluidError('write-failed', `${label} is a view or a foreign table. Bind the expose to a table.`);
  if (found?.hidesRows)
    throw new FluidError(
      'access-denied',
      `Row security hides rows of ${label} from this role, so it cannot tell what has landed. Load as the table's owner, or with BYPASSRLS.`,
    );
  const known = found?.schema ?? (await link.run(SCHEMA, [last.schema ?? null])).rows[0]?.[0];
  const [schema, table] = [String(known ?? last.schema ?? 'public'), found?.table ?? last.table];
  const within = (own: string): Sql => sql`${name(schema)}.${name(own)}`;
  return {
    schema,
    table,
    relation: within(table),
    commits: within(COMMITS_TABLE),
    hasSchema: known !== undefined,
    exists: found !== undefined,
  };
}

export async function columnsOf(link: PostgresLink, relation: Sql): Promise<HeldColumn[]> {
  const { rows } = await link.run(COLUMNS, [nameOf(relation)]);
  return rows.map(([own, type, fillsItself]) => ({
    name: String(own),
    type: String(type),
    storage: storageOfType(String(type)),
    fillsItself: fillsItself === true,
  }));
}

export async function isSo(link: PostgresLink, question: Sql, values?: readonly unknown[]): Promise<boolean> {
  return (await link.run(sql`SELECT EXISTS (${question})`, values)).rows[0]?.[0] === true;
}

/** It asks the catalog's table, since the server's cache of names may not yet know of another's commit. */
export function hasCommits(link: PostgresLink, { schema }: Place): Promise<boolean> {
  return isSo(
    link,
    sql`SELECT FROM pg_catalog.pg_class JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace WHERE nspname = $1 AND relname = $2`,
    [schema, COMMITS_TABLE],
  );
}

export async function lastCommit(
  link: PostgresLink,
  place: Place,
  label: string,
): Promise<{ hasRows: boolean; commit: Commit | undefined }> {
  if (!place.exists) return { hasRows: false, commit: undefined };
  const hasRows = await isSo(link, sql`SELECT FROM ${place.relation}`);
  if (!(await hasCommits(link, place))) return { hasRows, commit: undefined };
  const { rows } = await link.run(
    sql`SELECT record, has_rows FROM ${place.commits} WHERE target = CAST($1 AS regclass)`,
    [nameOf(place.relation)],
  );
  return { hasRows, commit: standingCommit(rows[0], hasRows, label) };
}

export function findColumn<Column extends { readonly name: string }>(
  columns: readonly Column[],
  given: string,
): Column | undefined {
  const names = columns.map((column) => column.name);
  return columns[matchNames([cutName(given)], names)[0]?.[0] ?? -1];
}
