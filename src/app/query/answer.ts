// The rows of a compiled query.
import type { Sandbox, TextRow } from '../../api/sandbox.js';
import type { QueryResult } from '../../core/model/metric-request.js';
import type { Storage } from '../../core/model/storage.js';
import { answerValue, type Shown } from '../../core/semantics/answer-values.js';
import type { CompiledQuery } from '../../core/semantics/compile.js';
import type { Dialect } from '../../core/sql/dialect.js';
import { duckdbDialect } from '../../core/sql/duckdb/dialect.js';
import { printSql } from '../../core/sql/printer.js';
import { join, name, type Sql, sql, verbatim } from '../../core/sql/sql.js';
import { maskAfterEngine } from './masks.js';
import { isOnOneEngine, type Reader } from './reader.js';
import { answerColumn, type Session, type Table } from './session.js';

/** What follows a query, given how its columns are named there. */
type Tail = (column: (index: number) => Sql) => Sql;

/** Somewhere that has the query's tables. */
interface Desk {
  readonly dialect: Dialect;
  typesOf(query: Sql): Promise<readonly Storage[]>;
  rows(query: Sql, tail?: Tail): Promise<{ readonly types: readonly Storage[]; readonly rows: readonly TextRow[] }>;
}

function sessionDesk(session: Session, tables: readonly Table[]): Desk {
  for (const table of tables) session.requireColumns(table);
  return {
    dialect: session.dialect,
    typesOf: (query) => session.typesOf({ tables, query }),
    rows: (query, tail) => session.rows({ tables, query, ...(tail && { tail: tail(answerColumn) }) }),
  };
}

function sandboxDesk(sandbox: Sandbox, signal: AbortSignal): Desk {
  const rows: Desk['rows'] = async (query, tail) => {
    const whole = sql`SELECT * FROM (${query}) AS answer${tail?.((index) => sql`${index + 1}`) ?? sql``}`;
    const limits = { rows: Number.MAX_SAFE_INTEGER, bytes: Number.MAX_SAFE_INTEGER };
    const answer = await sandbox.query(printSql(whole, duckdbDialect), limits, signal);
    return { types: answer.columns.map(({ storage }) => storage), rows: answer.rows };
  };
  return { dialect: duckdbDialect, rows, typesOf: async (query) => (await rows(query, () => sql` LIMIT 0`)).types };
}

export function locateTables(compiled: CompiledQuery, reader: Reader, signal: AbortSignal): Promise<Table[]> {
  return Promise.all(
    compiled.tables.map(({ view, name: own, columns }) => reader.locate(view, own, [...columns], signal)),
  );
}

export function toObjects(
  rows: readonly TextRow[],
  columns: readonly (Shown & { readonly name: string })[],
): QueryResult['rows'] {
  return rows.map((row) =>
    Object.fromEntries(columns.map((column, index) => [column.name, answerValue(row[index] ?? null, column)])),
  );
}

export function answer(
  compiled: CompiledQuery,
  tables: readonly Table[],
  limit: number,
  reader: Reader,
  signal: AbortSignal,
): Promise<QueryResult> {
  const isMasked = tables.some(({ view, columns }) => columns.some((column) => maskAfterEngine(view, column)));
  if (!isMasked && isOnOneEngine(tables))
    return reader.inSession(tables, signal, (session) => answerAt(sessionDesk(session, tables), compiled, limit));
  const advice = isMasked ? 'Leave the masked columns out.' : 'Ask only of exposes that lie on one server.';
  return reader.inCopy(tables, { signal, advice, needsAll: true }, (sandbox) =>
    answerAt(sandboxDesk(sandbox, signal), compiled, limit),
  );
}

async function answerAt(desk: Desk, compiled: CompiledQuery, limit: number): Promise<QueryResult> {
  for (const { query, broken } of compiled.guards) if ((await desk.rows(query)).rows.length > 0) throw broken;
  const probed = new Map<Sql, Storage>();
  for (const probe of compiled.probes) for (const storage of await desk.typesOf(probe)) probed.set(probe, storage);
  const query = compiled.select(probed);
  const ending = (column: (index: number) => Sql, count: number): Sql => {
    const terms = compiled.order.map(
      ({ index, descends }) => sql`${column(index)}${verbatim(descends ? ' DESC' : '')} NULLS LAST`,
    );
    return sql`${terms.length > 0 ? sql`\nORDER BY ${join(terms)}` : sql``}\nLIMIT ${count}`;
  };
  const { types, rows } = await desk.rows(query, (column) => ending(column, limit + 1));
  const columns = compiled.columns.flatMap((column, index) =>
    types[index] ? [{ ...column, storage: types[index] }] : [],
  );
  const shown = sql`${query}${ending((index) => name(columns[index]?.name ?? ''), limit)}`;
  const kept = toObjects(rows.slice(0, limit), columns);
  return {
    columns: columns.map((column) => column.name),
    rows: kept,
    rowCount: kept.length,
    truncated: rows.length > limit,
    compiled: { sql: printSql(shown, desk.dialect), parameters: [] },
  };
}
