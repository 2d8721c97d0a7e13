// The questions that are put to judged rows, and the reading of their answers.
import { FluidError } from '../diagnostics/errors.js';
import { and, call, integer, isIn, join, not, type Sql, sql, TRUE, verbatim, when } from '../sql/sql.js';
import { FILE, type JudgedRows, POSITION, ROW, ROWS_PER_FILE } from './judged-rows.js';
import type { Measure, Total } from './measure.js';
import { COUNTS, READABLE, SELECTED } from './scan-columns.js';

export const SAMPLES_PER_RULE = 5;

export interface RowCounts {
  /** The rows that were selected, malformed ones included. */
  readonly rows: number;
  readonly malformed: number;
  readonly filteredOut: number;
}

/** The aggregates that `readRowCounts` reads. */
export const ROW_COUNTS = [sql`count(*)`, call('countIf', not(SELECTED)), call('countIf', not(READABLE))];

/** A sum of nothing is null. An answer that lacks the cell must not be taken for one. */
export function readCount(cell: unknown): number {
  const count = Number(cell);
  if (Number.isInteger(count)) return count;
  throw new FluidError('engine-unavailable', "The engine's answer lacks a count that it was asked for.");
}

export function readRowCounts([all, filtered, malformed]: readonly unknown[]): RowCounts {
  const filteredOut = readCount(filtered);
  return { rows: readCount(all) - filteredOut, malformed: readCount(malformed), filteredOut };
}

export function totalOf({ aggregate, of }: Total, counts: Sql = COUNTS): Sql {
  return sql`${verbatim(aggregate)}(${when(counts, of)})`;
}

export function readTotal(cell: unknown): bigint | undefined {
  return cell === null || cell === undefined ? undefined : BigInt(String(cell));
}

export interface Tally extends RowCounts {
  readonly measured: ReadonlyMap<Measure, Measured>;
}

export interface Measured {
  readonly flagged: number;
  /** The positions of the first rows that the flag marks. */
  readonly firstFlagged: readonly bigint[];
  readonly totals: readonly (bigint | undefined)[];
  /** The least and the greatest value of an integer key. */
  readonly keyRange: readonly (bigint | undefined)[];
}

function rangeTotals({ key, parent }: Measure): Total[] {
  const part = key?.isInteger && parent === undefined ? key.parts[0] : undefined;
  return part
    ? [
        { aggregate: 'min', of: part },
        { aggregate: 'max', of: part },
      ]
    : [];
}

/** One row: the counts and totals of all rows, then those of the flagged ones. */
export function tallyQuery(judged: JudgedRows, measures: readonly Measure[]): Sql {
  const ofAll = [
    ...ROW_COUNTS,
    ...measures.flatMap((measure) => [
      ...(measure.totals ?? []).map((total) => totalOf(total)),
      ...rangeTotals(measure).map((total) => totalOf(total, TRUE)),
    ]),
  ];
  const ofFlagged = measures.flatMap(({ flag }) =>
    flag ? [call('countIf', flag.when), call('smallest', when(flag.when, POSITION), integer(SAMPLES_PER_RULE))] : [],
  );
  const named = (columns: readonly Sql[], prefix: string): Sql =>
    join(columns.map((column, index) => sql`${column} AS ${verbatim(prefix)}${index}`));
  const all = sql`SELECT ${named(ofAll, 'a')} FROM ${judged.all} AS judged`;
  if (ofFlagged.length === 0) return all;
  return sql`SELECT * FROM (${all}) AS of_all, (SELECT ${named(ofFlagged, 'f')} FROM ${judged.flagged} AS flagged) AS of_flagged`;
}

export function readTally(row: readonly unknown[], measures: readonly Measure[]): Tally {
  const cells = row.slice(ROW_COUNTS.length).values();
  const next = (): bigint | undefined => readTotal(cells.next().value);
  const ofAll = measures.map((measure) => ({
    measure,
    totals: (measure.totals ?? []).map(next),
    keyRange: rangeTotals(measure).map(next),
  }));
  const measured = ofAll.map(({ measure, ...totals }): [Measure, Measured] => {
    const flagged = measure.flag ? Number(next()) : 0;
    const positions: unknown = measure.flag ? cells.next().value : [];
    return [measure, { ...totals, flagged, firstFlagged: Array.isArray(positions) ? positions.map(BigInt) : [] }];
  });
  return { ...readRowCounts(row), measured: new Map(measured) };
}

/** Position and `columns` of some flagged rows. The condition on `ROW` lets the engine skip row groups. */
export function rowsAtQuery(judged: JudgedRows, positions: readonly bigint[], columns: readonly Sql[]): Sql {
  const rows = [...new Set(positions.map((position) => position % ROWS_PER_FILE))];
  const isWanted = and(isIn(ROW, rows.map(integer)), isIn(POSITION, [...new Set(positions)].map(integer)));
  return sql`SELECT ${join([POSITION, ...columns])} FROM ${judged.flagged} AS flagged WHERE ${isWanted}`;
}

/** Where each file's rows start, for rows that were numbered across all files. */
export function fileStartsQuery(judged: JudgedRows): Sql {
  return sql`SELECT ${FILE}, min(${ROW}) FROM ${judged.all} AS judged GROUP BY 1`;
}
