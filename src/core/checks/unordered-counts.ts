// What is counted of unordered rows. Each answer is one row, however many are read.
import { and, call, FALSE, isNotNull, join, type Sql, sql } from '../sql/sql.js';
import type { Frame } from './frame.js';
import type { Measure } from './measure.js';
import type { Question } from './question.js';
import { COUNTS } from './scan-columns.js';
import { ROW_COUNTS, type RowCounts, readCount, readRowCounts, readTotal, totalOf } from './tally.js';
import { markRows, unorderedRows } from './unordered-rows.js';
import type { Observation } from './verdict.js';

export interface Counted extends RowCounts {
  /** For each measure, in order. */
  readonly measured: readonly Pick<Observation, 'flagged' | 'totals'>[];
}

const numbered = (columns: readonly Sql[]): Sql => join(columns.map((column, index) => sql`${column} AS a${index}`));

/** The rows, and the flags and totals of all the measures, in one pass. */
export function countRows(frame: Frame, all: readonly Measure[], others: readonly Frame[]): Question<Counted> {
  const bare = all.map(({ rule, flag, totals = [] }) => ({
    rule,
    totals,
    flag: { when: flag?.when ?? FALSE, shown: [] },
  }));
  const { relation, measures } = unorderedRows(frame, bare, others);
  const aggregates = [...ROW_COUNTS];
  const places = measures.map(({ flag, totals = [] }) => ({
    flag: flag && aggregates.push(call('countIf', flag.when)) - 1,
    totals: totals.map((total) => aggregates.push(totalOf(total)) - 1),
  }));
  return {
    query: sql`SELECT ${numbered(aggregates)} FROM ${relation} AS judged`,
    read: ([row = []]) => ({
      ...readRowCounts(row),
      measured: places.map(({ flag, totals }) => ({
        flagged: flag === undefined ? 0 : readCount(row[flag]),
        totals: totals.map((index) => readTotal(row[index])),
      })),
    }),
  };
}

/** How many rows repeat a measure's key or, for a relationship, have one that the parent lacks. */
export function countOffenders(frame: Frame, measure: Measure, others: readonly Frame[]): Question<number> | undefined {
  const { rule, key, parent } = measure;
  if (key === undefined) return undefined;
  const rows = unorderedRows(
    frame,
    [{ rule, key: key.many ? key : { ...key, shown: [] }, ...(parent && { parent }) }],
    others,
  );
  const read: Question<number>['read'] = ([row]) => readCount(row?.[0]);
  if (parent || key.many) {
    const { relation, marks } = markRows(rows);
    return {
      query: sql`SELECT ${numbered(marks.map(({ when }) => call('countIf', when)))} FROM ${relation} AS marked`,
      read,
    };
  }
  // Counting needs no order, so it is spared the window.
  const parts = rows.measures[0]?.key?.parts ?? [];
  const keyed = sql`${rows.relation} AS keyed WHERE ${and(COUNTS, ...parts.map(isNotNull))}`;
  if (parts.length === 1)
    return { query: sql`SELECT count(*) - count(DISTINCT ${join(parts)}) AS a0 FROM ${keyed}`, read };
  const repeated = sql`(SELECT count(*) AS times FROM ${keyed} GROUP BY ${join(parts)} HAVING count(*) > 1)`;
  return { query: sql`SELECT sum(times) - count(*) AS a0 FROM ${repeated} AS repeated`, read };
}
