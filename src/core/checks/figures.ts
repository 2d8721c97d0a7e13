// The queries behind a profile: a dataset's rows, and its columns' nulls, means and spreads.
import { type Column, type Dataset, holdsSensitive } from '../model/contract.js';
import type { ColumnProfile, Spread } from '../model/history.js';
import type { Rule } from '../model/rule.js';
import { call, cast, isNull, isTrue, join, NULL, name, type Sql, sql, TRUE, when } from '../sql/sql.js';
import type { Frame } from './frame.js';
import type { Question } from './question.js';
import { anySpot } from './reach.js';
import { orUnrunnable, Unrunnable } from './unrunnable.js';

const PERCENTILES = 100;
const COMMON_VALUES = 100;
const HASHED_CHARACTERS = 500;

/** A delivery may hold in clear what the contract says is treated. */
const TREATED = ['tokenized', 'pseudonymized', 'encrypted'];

/** One column of a dataset, as the queries read it. */
export interface Watched {
  readonly column: Column;
  readonly isNull: Sql;
  /** Null where it is null or of the wrong type. A double where the spread is by value, else text. */
  readonly value: Sql;
  /** Undefined for a column that nests, of which only the nulls count. */
  readonly spreadsBy: Spread['by'] | undefined;
  readonly hasMean: boolean;
}

/** Keys and times move with every delivery, so a drift rule that selects nothing leaves them out. */
export function watchedColumns({ columns, rules }: Dataset, { demand, columns: selected }: Rule): readonly Column[] {
  if (demand.is !== 'history' || demand.of === 'anomaly' || selected.length > 0) return selected;
  const keys = rules.flatMap((rule) => (['primaryKey', 'unique'].includes(rule.demand.is) ? rule.columns : []));
  return columns.filter((column) => !keys.includes(column) && !['date', 'timestamp'].includes(column.type.kind));
}

export function watch(frame: Frame, column: Column): Watched {
  const spot = anySpot(frame.reach(column));
  const value = orUnrunnable(() => spot.value());
  const base = { column, isNull: isTrue(spot.isNull), hasMean: false };
  if (value instanceof Unrunnable || value.nested) return { ...base, value: cast(NULL, 'text'), spreadsBy: undefined };
  const { parsed, approximate, nanos, canonical } = value;
  const sound = (of: Sql): Sql => when(sql`${parsed} IS NOT NULL`, of);
  if (holdsSensitive(column) || TREATED.includes(column.classification?.toLowerCase() ?? ''))
    return { ...base, value: sound(canonical), spreadsBy: 'rank' };
  if (approximate)
    return {
      ...base,
      value: sound(when(call('isFinite', approximate), approximate)),
      spreadsBy: 'value',
      hasMean: true,
    };
  if (nanos) return { ...base, value: sound(cast(nanos, 'double')), spreadsBy: 'value' };
  return { ...base, value: sound(sql`substr(${canonical}, 1, ${HASHED_CHARACTERS})`), spreadsBy: 'hash' };
}

const nullOf = (index: number): Sql => name(`_fluid_null${index}`);
const valueAt = (index: number): Sql => name(`_fluid_value${index}`);

/** The readable rows, with only what the questions below ask of these columns. */
export function watchedRows({ layers, source }: Frame, watched: readonly Watched[]): Sql {
  const selected = watched.flatMap((each, index) => [
    sql`${each.isNull} AS ${nullOf(index)}`,
    sql`${each.value} AS ${valueAt(index)}`,
  ]);
  return sql`SELECT ${join(selected)} FROM ${layers.over(source.relation, selected)} AS delivered
    WHERE ${source.malformed ? isNull(source.malformed) : TRUE}`;
}

const finite = (figure: unknown): number | undefined =>
  figure !== null && Number.isFinite(Number(figure)) ? Number(figure) : undefined;

export function summaryQuestion(rows: Sql, watched: readonly Watched[]): Question<ColumnProfile[]> {
  const figures = watched.flatMap(({ hasMean }, index) => [
    call('countIf', nullOf(index)),
    hasMean ? sql`avg(${valueAt(index)})` : cast(NULL, 'double'),
    hasMean ? sql`stddev_samp(${valueAt(index)})` : cast(NULL, 'double'),
  ]);
  return {
    query: sql`SELECT ${join(figures.map((figure, index) => sql`${figure} AS f${index}`))} FROM ${rows} AS watched`,
    read: ([row = []]) =>
      watched.map(({ column }, index) => {
        const [nulls, mean, deviation] = row.slice(3 * index);
        return { label: column.label, nulls: Number(nulls), mean: finite(mean), deviation: finite(deviation) };
      }),
  };
}

/** A value that only one row has is left out, and of a sensitive column no value leaves the engine. */
export function spreadQuestion(
  rows: Sql,
  index: number,
  by: Spread['by'],
  hash: (text: string) => string,
): Question<Spread> {
  const value = valueAt(index);
  const present = sql`${rows} AS watched WHERE ${value} IS NOT NULL`;
  if (by === 'value')
    return {
      query: sql`SELECT max(${value}) AS highest, count(*) AS n
        FROM (SELECT ${value}, ntile(${PERCENTILES}) OVER (ORDER BY ${value}) AS tile FROM ${present}) AS tiled
        GROUP BY tile ORDER BY tile`,
      read: (found) => ({ by, pairs: found.map(([highest, count]) => [Number(highest), Number(count)]) }),
    };
  return {
    query: sql`SELECT ${by === 'hash' ? value : cast(NULL, 'text')} AS shown, count(*) AS n FROM ${present}
      GROUP BY ${value} HAVING count(*) > 1 ORDER BY n DESC, shown LIMIT ${COMMON_VALUES}`,
    read: (found) => ({
      by,
      pairs: found.map(([shown, count], rank) => [
        by === 'hash' ? hash(String(shown)).slice(0, 12) : `${rank}`,
        Number(count),
      ]),
    }),
  };
}
