import type { StoringEngine } from '../../api/engine.js';
import type { Frame } from '../../core/checks/frame.js';
import { type JudgedRows, judgedInPlace, ROWS_PER_FILE } from '../../core/checks/judged-rows.js';
import type { Measure } from '../../core/checks/measure.js';
import type { Place } from '../../core/checks/samples.js';
import { scanColumns } from '../../core/checks/scan-columns.js';
import { planStoring } from '../../core/checks/stored-rows.js';
import { fileStartsQuery, readTally, type Tally, tallyQuery } from '../../core/checks/tally.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Rule } from '../../core/model/rule.js';
import type { Source } from '../../core/sql/source.js';
import type { Sql } from '../../core/sql/sql.js';
import { attempt, findCulprits } from './attempt.js';

/** Numbered files after their shared scan. */
export interface SharedScan {
  readonly engine: StoringEngine;
  readonly frame: Frame;
  readonly judged: JudgedRows;
  readonly measures: readonly Measure[];
  readonly record: ReadonlyMap<string, Sql>;
  readonly tally: Tally;
  /** The rules that made the scan throw, and were left out of it. */
  readonly spoiled: ReadonlyMap<Rule, FluidError>;
  placer(): Promise<Placer>;
}

/** Turns a position among the judged rows into the file and row that people count. */
export type Placer = (position: bigint) => Place;

async function createPlacer(engine: StoringEngine, { files, row }: Source, judged: JudgedRows): Promise<Placer> {
  const areRunTogether = row === undefined && files.length > 1;
  const rows = areRunTogether ? await engine.rows(fileStartsQuery(judged)) : [];
  const starts = new Map(rows.map(([file, start]) => [Number(file), Number(start)]));
  return (position) => {
    const file = Number(position / ROWS_PER_FILE);
    return { file: files[file]?.path ?? '', row: Number(position % ROWS_PER_FILE) - (starts.get(file) ?? 0) + 1 };
  };
}

/** Takes all the measures in one scan. When that throws, halves are tried until the rules at fault are found. */
export async function sharedScan(
  engine: StoringEngine,
  frame: Frame,
  frames: readonly Frame[],
  all: readonly Measure[],
  keepsRecord: boolean,
): Promise<SharedScan> {
  const spoiled = new Map<Rule, FluidError>();

  async function scan(measures: readonly Measure[], isTrial: boolean): Promise<SharedScan> {
    const plan = scanColumns(frame, measures, frames, keepsRecord && !isTrial);
    const stored = isTrial || frame.source.row !== undefined ? undefined : planStoring(frame, plan);
    const judged = stored
      ? stored.read((await engine.store(stored.query, stored.ordinal)).relation)
      : judgedInPlace(frame.source, plan);
    const [totals = []] = await engine.rows(tallyQuery(judged, plan.measures));
    let placing: Promise<Placer> | undefined;
    const placer = (): Promise<Placer> => (placing ??= createPlacer(engine, frame.source, judged));
    return {
      engine,
      frame,
      judged,
      measures: plan.measures,
      record: plan.record,
      tally: readTally(totals, plan.measures),
      spoiled,
      placer,
    };
  }

  const first = await attempt(() => scan(all, false));
  if (!(first instanceof FluidError)) return first;
  if (first.fault === 'environment') throw first;
  // If this throws too, the data or the filter is at fault, and no rule.
  await scan([], true);
  for (const [{ rule }, error] of await findCulprits(all, first, (half) => scan(half, true))) spoiled.set(rule, error);
  return scan(
    all.filter(({ rule }) => !spoiled.has(rule)),
    false,
  );
}
