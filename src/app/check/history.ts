// The rules that compare a dataset with its past, in a check and at landing.
import { canStore } from '../../api/engine.js';
import { spreadQuestion, summaryQuestion, watch, watchedColumns, watchedRows } from '../../core/checks/figures.js';
import { unrunnableVerdict, type Verdict } from '../../core/checks/verdict.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Column, Dataset } from '../../core/model/contract.js';
import type { ColumnProfile, Profile } from '../../core/model/history.js';
import type { Rule } from '../../core/model/rule.js';
import { judgeProfile, tooLittleHistory } from '../../core/runs/history-rules.js';
import { BeyondDialect } from '../../core/sql/dialect.js';
import { sql } from '../../core/sql/sql.js';
import type { Services } from '../services.js';
import { ask, attempt, erroredBy } from './attempt.js';
import type { CheckedDataset, Judgement } from './check-dataset.js';
import type { Scan } from './scan.js';

export interface Past {
  /** As the contract has it. At landing, the one that is checked has more columns and fewer rules. */
  readonly declared: Dataset;
  /** Oldest first; or why they cannot be read. */
  readonly profiles: readonly Profile[] | FluidError;
  /** Whether this profile will be stored, and so is wanted even with nothing to compare it with. */
  readonly isRecorded: boolean;
}

async function measure(
  { engine, frame }: Scan,
  columns: readonly Column[],
  spread: ReadonlySet<Column>,
  { sha256 }: Services,
): Promise<ColumnProfile[]> {
  const watched = columns.map((column) => watch(frame, column));
  const query = watchedRows(frame, watched);
  // Each spread is a query of its own, which should not parse a file again.
  const rows = canStore(engine) && spread.size > 0 ? (await engine.store(query)).relation : sql`(${query})`;
  const profiles = await ask(engine, summaryQuestion(rows, watched));
  for (const [index, { column, spreadsBy }] of watched.entries()) {
    const summary = profiles[index];
    if (summary && spreadsBy && spread.has(column))
      profiles[index] = { ...summary, spread: await ask(engine, spreadQuestion(rows, index, spreadsBy, sha256)) };
  }
  return profiles;
}

/** The columns together or, if that fails, each alone, so that one spoils only the rules that watch it. */
async function measureEach(
  scan: Scan,
  columns: readonly Column[],
  spread: ReadonlySet<Column>,
  services: Services,
): Promise<Map<Column, ColumnProfile | FluidError | undefined>> {
  if (columns.length === 0) return new Map();
  const found = await attempt(() => measure(scan, columns, spread, services)).catch((error: unknown) =>
    error instanceof BeyondDialect ? error : Promise.reject(error),
  );
  if (!(found instanceof FluidError)) return new Map(columns.map((column, index) => [column, found[index]]));
  if (columns.length === 1) return new Map(columns.map((column) => [column, found]));
  const each = [];
  for (const column of columns) each.push(...(await measureEach(scan, [column], spread, services)));
  return new Map(each);
}

/** The dataset with verdicts for its rules of history, and the profile to add to that history. */
export async function judgeByHistory(
  checked: CheckedDataset,
  { declared, profiles, isRecorded }: Past,
  services: Services,
): Promise<{ readonly checked: CheckedDataset; readonly profile?: Profile | undefined }> {
  const { scan, judgements } = checked;
  const { frame, counts } = scan;
  const watchedBy = (rule: Rule): Column[] =>
    watchedColumns(declared, rule).flatMap(
      ({ label }) => frame.dataset.columns.find((each) => each.label === label) ?? [],
    );
  const watching = (...kinds: readonly string[]): Set<Column> =>
    new Set(
      frame.dataset.rules.flatMap((rule) =>
        rule.demand.is === 'history' && kinds.includes(rule.demand.of) ? watchedBy(rule) : [],
      ),
    );
  const isWanted = !(profiles instanceof FluidError) && (isRecorded || profiles.length > 0);
  const columns = await measureEach(
    scan,
    isWanted ? [...watching('anomaly', 'drift')] : [],
    watching('drift'),
    services,
  );
  const profile: Profile = {
    at: services.now().toISOString(),
    rows: counts.rows - counts.malformed,
    columns: [...columns.values()].flatMap((each) => (each instanceof FluidError ? [] : (each ?? []))),
  };

  function verdictOf({ rule }: Judgement): Verdict | undefined {
    const { demand } = rule;
    if (demand.is !== 'history') return undefined;
    if (profiles instanceof FluidError) return erroredBy(profiles, [frame]);
    const watched = watchedBy(rule);
    const failure = watched.map((column) => columns.get(column)).find((each) => each instanceof FluidError);
    if (failure instanceof BeyondDialect) return unrunnableVerdict({ status: 'not_run', message: failure.message });
    if (failure) return erroredBy(failure, [frame]);
    if (profiles.length === 0) return tooLittleHistory(demand, 0);
    return judgeProfile(
      rule,
      demand,
      watched.map(({ label }) => label),
      profile,
      profiles,
    );
  }

  const judged = judgements.map((judgement) => {
    const verdict = verdictOf(judgement);
    return verdict ? { ...verdict, rule: judgement.rule } : judgement;
  });
  return { checked: { ...checked, judgements: judged }, profile: isWanted ? profile : undefined };
}
