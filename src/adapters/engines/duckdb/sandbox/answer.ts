// Runs an agent's statement, and cuts its result before any of it reaches JavaScript.
import type { DuckDBConnection } from '@duckdb/node-api';
import type { SandboxAnswer, SandboxLimits, TypedColumn } from '../../../../api/sandbox.js';
import { cellText } from '../../../../core/checks/values/value.js';
import { QueryError } from '../../../../core/diagnostics/errors.js';
import { duckdbDialect } from '../../../../core/sql/duckdb/dialect.js';
import { printSql } from '../../../../core/sql/printer.js';
import { verbatim } from '../../../../core/sql/sql.js';
import { storageOf } from '../storage.js';
import { distinctNames } from './names.js';
import { vet } from './vetting.js';

async function describe(connection: DuckDBConnection, statement: string): Promise<TypedColumn[]> {
  const prepared = await (await connection.extractStatements(statement)).prepare(0);
  try {
    const names = Array.from({ length: prepared.columnCount }, (_, place) => prepared.columnName(place));
    return distinctNames(names).map((name, place) => ({ name, storage: storageOf(prepared.columnType(place)) }));
  } finally {
    prepared.destroySync();
  }
}

const whole = (limit: number): number => Math.floor(Math.min(Math.max(limit, 0), 2 ** 40));

/**
 * The rows within the limits, each after a flag that is true, and then one more if there is one. `query` parses the
 * statement by itself, so no comment or semicolon in it reaches the text around it.
 */
function limited(statement: string, columns: readonly TypedColumn[], limits: SandboxLimits): string {
  const texts = columns.map(
    ({ storage }, place) =>
      `${printSql(cellText({ sql: verbatim(`#${place + 1}`), storage }), duckdbDialect)} AS c${place}`,
  );
  const size = `coalesce(list_sum([${columns.map((_, place) => `strlen(c${place})`)}]), 0)`;
  const fits = `total <= ${whole(limits.bytes)}`;
  return `SELECT ${fits}, ${columns.map((_, place) => `CASE WHEN ${fits} THEN c${place} END`)}
    FROM (SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) AS total
      FROM (SELECT *, ${size} AS size
        FROM (SELECT ${texts} FROM (FROM query(${duckdbDialect.quoteText(statement)}) LIMIT ${whole(limits.rows) + 1}))))
    WHERE total - size <= ${whole(limits.bytes)}`;
}

export async function answer(
  connection: DuckDBConnection,
  statement: string,
  tables: readonly string[],
  limits: SandboxLimits,
): Promise<SandboxAnswer> {
  if (statement.includes('\0')) throw new QueryError('The SQL holds a NUL character. Write chr(0) for one.');
  const tree = await connection.runAndReadAll('SELECT json_serialize_sql(CAST($1 AS VARCHAR))', [statement]);
  vet(String(tree.value(0, 0)), tables);
  await connection.run('BEGIN TRANSACTION READ ONLY');
  try {
    const columns = await describe(connection, statement);
    const found = (await connection.runAndReadAll(limited(statement, columns, limits))).getRows();
    const rows = found
      .slice(0, whole(limits.rows))
      .filter(([fits]) => fits)
      .map((row) => row.slice(1).map((value) => (value === null ? null : String(value))));
    const limit = rows.length === whole(limits.rows) ? 'rows' : 'bytes';
    return { columns, rows, cutBy: found.length > rows.length ? limit : undefined };
  } finally {
    await connection.run('ROLLBACK');
  }
}
