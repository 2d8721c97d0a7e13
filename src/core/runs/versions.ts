// The rows that a slowly changing dimension gains or changes: new versions, and the ones that those close.
import type { LandedColumn } from '../model/commit.js';
import type { Versioning } from '../model/pipeline.js';
import { castTo } from '../sql/duckdb/types.js';
import { and, cast, join, NULL, name, type Sql, sql, text } from '../sql/sql.js';
import { requireColumn, type Table, withColumns } from './operations.js';

export const controlColumns = ({ from, to, isCurrent, number, surrogate }: Versioning): string[] =>
  [from, to, isCurrent, number, surrogate?.column].filter((column) => column !== undefined);

/** A time may be declared as text. */
export const asMoment = (value: Sql): Sql => sql`TRY_CAST(${cast(value, 'text')} AS TIMESTAMPTZ)`;

/**
 * `arrived` has every column of the table, in its type, and `held` too. A change at the very time of a version mends that
 * version. `late` counts the changes from before their key's current version, which are left out.
 */
export function versionsOf(versioning: Versioning, arrived: Table, held: Sql, now: Date): { query: Sql; late: Sql } {
  const { changedAt, number, surrogate } = versioning;
  const column = (wanted: string): LandedColumn => requireColumn(arrived, wanted);
  const [from, to] = [column(versioning.from), column(versioning.to)];
  const as = ({ storage }: LandedColumn, value: Sql): Sql => castTo(value, storage);
  const key = versioning.key.map((each) => name(column(each).name));
  const others = [...versioning.key, ...controlColumns(versioning), changedAt];
  const tracked =
    versioning.tracked ?? arrived.columns.map((each) => each.name).filter((each) => !others.includes(each));
  const state = sql`row(${join([sql`TRUE`, ...tracked.map((each) => name(column(each).name))])})`;
  const time = changedAt === undefined ? text(now.toISOString()) : name(column(changedAt).name);
  const sameKey = (one: Sql, other: Sql): Sql => and(...key.map((part) => sql`${one}.${part} = ${other}.${part}`));
  const since = sql`greatest(${asMoment(name(from.name))}, ${changedAt === undefined ? NULL : asMoment(time)})`;

  const inputs = sql`WITH
    fresh AS (SELECT *, ${as(from, time)} AS fluid_from, ${asMoment(time)} AS fluid_at, ${state} AS fluid_state, rowid AS fluid_order FROM ${arrived.relation}),
    known AS (SELECT *, ${name(from.name)} AS fluid_from, ${since} AS fluid_at, ${state} AS fluid_state FROM ${held} AS earlier
      WHERE EXISTS (SELECT 1 FROM fresh WHERE ${sameKey(sql`fresh`, sql`earlier`)})),
    standing AS (SELECT *, -1 AS fluid_order FROM known WHERE ${name(versioning.isCurrent)}),
    timely AS (SELECT * FROM fresh WHERE NOT EXISTS
      (SELECT 1 FROM standing WHERE ${sameKey(sql`standing`, sql`fresh`)} AND fresh.fluid_at < standing.fluid_at))`;
  const inOrder = sql`(PARTITION BY ${join(key)} ORDER BY fluid_at, fluid_order)`;
  const isFirst = sql`fluid_order >= 0 AND NOT fluid_is_known AND row_number() OVER ${inOrder} = 1`;
  const identity = sql`concat_ws('|', ${join([...key, sql`fluid_start`].map((part) => cast(part, 'text')))})`;
  const values: (readonly [string, Sql])[] = [
    [from.name, sql`fluid_start`],
    [
      to.name,
      sql`coalesce(${as(to, sql`lead(fluid_start) OVER ${inOrder}`)}, ${as(to, versioning.dusk === null ? NULL : text(versioning.dusk))})`,
    ],
    [versioning.isCurrent, sql`lead(fluid_start) OVER ${inOrder} IS NULL`],
  ];
  if (number !== undefined) values.push([number, sql`coalesce(fluid_number, 1) + row_number() OVER ${inOrder} - 1`]);
  if (surrogate) {
    const made = surrogate.isUuid ? cast(sql`CAST(md5(${identity}) AS UUID)`, 'text') : sql`sha256(${identity})`;
    values.push([
      surrogate.column,
      sql`coalesce(CASE WHEN fluid_order < 0 THEN ${cast(name(surrogate.column), 'text')} END, ${made})`,
    ]);
  }
  const ofStanding = (value: Sql): Sql => sql`max(${value}) FILTER (fluid_order < 0) OVER (PARTITION BY ${join(key)})`;
  return {
    query: sql`${inputs},
      chained AS (SELECT *, ${ofStanding(number === undefined ? sql`1` : name(number))} AS fluid_number,
          ${ofStanding(sql`1`)} IS NOT NULL AS fluid_is_known, min(fluid_from) FILTER (fluid_order < 0) OVER (PARTITION BY ${join(key)}) AS fluid_since,
          ${ofStanding(sql`fluid_at`)} AS fluid_known_at
        FROM (SELECT * FROM standing UNION ALL BY NAME SELECT * FROM timely)),
      placed AS (SELECT * REPLACE (CASE WHEN fluid_at = fluid_known_at THEN fluid_since ELSE fluid_from END AS fluid_from) FROM chained),
      lasting AS (SELECT * FROM placed QUALIFY fluid_order < 0 OR lead(fluid_from) OVER ${inOrder} IS DISTINCT FROM fluid_from),
      changed AS (SELECT * FROM lasting QUALIFY lag(fluid_state) OVER ${inOrder} IS DISTINCT FROM fluid_state),
      kept AS (SELECT * FROM changed QUALIFY lead(fluid_from) OVER ${inOrder} IS DISTINCT FROM fluid_from),
      started AS (SELECT *, CASE WHEN ${isFirst} THEN ${as(from, text(versioning.dawn))} ELSE fluid_from END AS fluid_start FROM kept)
      SELECT ${withColumns(arrived, values)} FROM started AS source ORDER BY ${join(key)}, fluid_at, fluid_order`,
    late: sql`${inputs} SELECT count(*) FROM fresh WHERE fluid_order NOT IN (SELECT fluid_order FROM timely) AND NOT EXISTS
      (SELECT 1 FROM known WHERE ${sameKey(sql`known`, sql`fresh`)} AND known.fluid_state IS NOT DISTINCT FROM fresh.fluid_state)`,
  };
}
