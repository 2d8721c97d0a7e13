import type { Source } from '../sql/source.js';
import { join, name, type Sql, sql } from '../sql/sql.js';

const FIRST_ROWS = 10;

/** Reads a source's first rows. Counting each column makes the engine fetch it, and keeps the values there. */
export function probeQuery({ relation, columns }: Source): Sql {
  const cells = [sql`1`, ...columns.map((column) => column.sql)].map((value, at) => ({
    value,
    as: name(`cell_${at}`),
  }));
  const first = sql`SELECT ${join(cells.map(({ value, as }) => sql`${value} AS ${as}`))} FROM ${relation} AS delivered LIMIT ${FIRST_ROWS}`;
  return sql`SELECT ${join(cells.map(({ as }) => sql`count(${as}) AS ${as}`))} FROM (${first}) AS first_rows`;
}
