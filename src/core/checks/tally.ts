// The questions that are put to judged rows, and the reading of their answers.
import { and, call, integer, isIn, join, not, type Sql, sql, TRUE, verbatim, when } from '../sql/sql.js';
import { FILE, type JudgedRows, POSITION, READABLE, ROW, ROWS_PER_FILE, SELECTED } from './judged-rows.js';
import type { Measure, Total } from './measure.js';

export const SAMPLES_PER_RULE = 5;

export const COUNTS = and(SELECTED, READABLE);

export interface Tally {
  /** The rows that were selected, malformed ones included. */
  readonly rows: number;
  readonly malformed: number;
  readonly filteredOut: number;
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
  const total =
    (counts: Sql) =>
    ({ aggregate, of }: Total): Sql =>
      sql`${verbatim(aggregate)}(${when(counts, of)})`;
  const ofAll = [
    sql`count(*)`,
    call('countIf', not(SELECTED)),
    call('countIf', not(READABLE)),
    ...measures.flatMap((measure) => [
      ...(measure.totals ?? []).map(total(COUNTS)),
      ...rangeTotals(measure).map(total(TRUE)),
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
  const [all, filteredOut, malformed, ...rest] = row;
  const cells = rest.values();
  const next = (): bigint | undefined => {
    const cell: unknown = cells.next().value;
    return cell === null || cell === undefined ? undefined : BigInt(String(cell));
  };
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
  return {
    rows: Number(all) - Number(filteredOut),
    malformed: Number(malformed),
    filteredOut: Number(filteredOut),
    measured: new Map(measured),
  };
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
