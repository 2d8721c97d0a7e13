import { isNotNull, join, name, or, type Sql, sql } from '../sql/sql.js';
import { FILE, type JudgedRows, ROW } from './judged-rows.js';
import { FIRST, offenderValues } from './keys.js';
import type { Measure } from './measure.js';

/** A failed rule's rows: those that its flag marks, or those in a table of offenders. */
export interface Culprit {
  readonly measure: Measure;
  readonly offenders?: Sql | undefined;
}

/** Where a culprit's columns lie in a row of the query. */
export interface CulpritColumns extends Culprit {
  readonly isHit: number;
  readonly first?: number;
  readonly values: readonly number[];
}

/** Every bad row in order: file, row, the `record` columns, then what `layout` describes. */
export function rejectsQuery(
  judged: JudgedRows,
  record: readonly Sql[],
  culprits: readonly Culprit[],
): { query: Sql; layout: CulpritColumns[] } {
  const columns = [sql`judged.${FILE}`, sql`judged.${ROW}`, ...record];
  const joining = (relation: Sql, table: Sql): Sql =>
    sql`LEFT JOIN ${relation} AS ${table} ON ${table}.${FILE} = judged.${FILE} AND ${table}.${ROW} = judged.${ROW}`;
  const joins = [joining(judged.flagged, name('flagged'))];
  const hits: Sql[] = [];
  const select = (column: Sql): number => columns.push(column) - 1;
  const selectHit = (hit: Sql): number => {
    hits.push(hit);
    return select(hit);
  };

  const layout = culprits.flatMap((culprit): CulpritColumns[] => {
    const { flag, key } = culprit.measure;
    if (culprit.offenders === undefined || key === undefined) {
      return flag
        ? [{ ...culprit, isHit: selectHit(flag.when), values: flag.shown.map(({ original }) => select(original)) }]
        : [];
    }
    const table = name(`offenders${joins.length}`);
    joins.push(joining(culprit.offenders, table));
    const values = offenderValues(key).map((value) => select(sql`${table}.${value}`));
    return [
      { ...culprit, isHit: selectHit(isNotNull(sql`${table}.${ROW}`)), first: select(sql`${table}.${FIRST}`), values },
    ];
  });
  return {
    query: sql`SELECT ${join(columns)} FROM ${judged.all} AS judged ${join(joins, ' ')} WHERE ${or(...hits)} ORDER BY 1, 2`,
    layout,
  };
}
