// Works through a graph of tables, several at a time.
import { requireAgreement } from '../../core/catalog/names.js';
import { describePlace, titleOf } from '../../core/catalog/places.js';
import type { Table } from '../../core/catalog/repository.js';
import { exitCodeOf, FluidError } from '../../core/diagnostics/errors.js';
import type { ApplyResult } from '../../core/model/plan.js';
import type { CheckResult } from '../../core/model/results.js';
import type { SelectionResult, TableOutcome } from '../../core/model/tables.js';
import { createTurns } from '../../core/model/turns.js';

export interface ScheduleOptions {
  /** How many contracts run at once. By default, 4. */
  readonly jobs?: number | string | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Told of each contract as it ends. */
  readonly onOutcome?: ((outcome: TableOutcome) => void) | undefined;
}

type Work = (table: Table) => Promise<ApplyResult | CheckResult>;

const DEFAULT_JOBS = 4;

function skipped(table: Table, code: 'upstream-failed' | 'interrupted', message: string): TableOutcome {
  return { ...describePlace(table), status: 'skipped', exitCode: null, error: { code, message } };
}

async function attempt(table: Table, work: Work): Promise<TableOutcome> {
  try {
    requireAgreement(table);
    const result = await work(table);
    const { exitCode } = result;
    const status = exitCode === 0 ? 'succeeded' : 'failed';
    return { ...describePlace(table), status, exitCode, ...('runs' in result ? { run: result } : { check: result }) };
  } catch (error) {
    if (!(error instanceof FluidError)) throw error;
    const { code, message } = error;
    return { ...describePlace(table), status: 'failed', exitCode: exitCodeOf(error), error: { code, message } };
  }
}

/**
 * `order` gives each table its prerequisites, which come before it. One that is not selected only passes a failure on.
 * Two tables that have a claim in common never run at once.
 */
export async function schedule(
  order: ReadonlyMap<Table, readonly Table[]>,
  selected: readonly Table[],
  { jobs = DEFAULT_JOBS, signal, onOutcome }: ScheduleOptions,
  work: Work,
  claimsOf: (table: Table) => readonly string[] = () => [],
): Promise<SelectionResult> {
  if (!/^[1-9]\d*$/.test(String(jobs)))
    throw new FluidError('usage', `--jobs takes a number from 1 on, not "${jobs}".`);
  const inSlot = createTurns(Number(jobs));
  const turns = new Map<string, ReturnType<typeof createTurns>>();
  const wanted = new Set(selected);
  const outcomes = new Map<Table, TableOutcome>();
  /** For each table, the one at or above it that failed. */
  const failures = new Map<Table, Promise<Table | undefined>>();

  function inTurn(table: Table): Promise<TableOutcome> {
    let run = () =>
      inSlot(async () => (signal?.aborted ? skipped(table, 'interrupted', 'Interrupted.') : attempt(table, work)));
    // All take their turns in one order, so no two wait for each other.
    for (const claim of [...new Set(claimsOf(table))].sort()) {
      const [next, inItsTurn] = [run, turns.get(claim) ?? createTurns()];
      turns.set(claim, inItsTurn);
      run = () => inItsTurn(next);
    }
    return run();
  }

  async function settle(table: Table, prerequisites: readonly Table[]): Promise<Table | undefined> {
    const failed = (await Promise.all(prerequisites.map((each) => failures.get(each)))).find(Boolean);
    if (!wanted.has(table)) return failed;
    const outcome = failed
      ? skipped(table, 'upstream-failed', `It depends on ${titleOf(failed)}, which failed.`)
      : await inTurn(table);
    outcomes.set(table, outcome);
    onOutcome?.(outcome);
    return outcome.status === 'failed' ? table : failed;
  }

  for (const [table, prerequisites] of order) failures.set(table, settle(table, prerequisites));
  // A bug in one run must not cut the others short.
  for (const each of await Promise.allSettled(failures.values())) if (each.status === 'rejected') throw each.reason;

  const contracts = [...order.keys()].flatMap((table) => outcomes.get(table) ?? []);
  const count = (wanted: TableOutcome['status']): number => contracts.filter(({ status }) => status === wanted).length;
  const codes = contracts.map((each) => (each.error?.code === 'interrupted' ? 3 : each.exitCode));
  const exitCode = ([3, 2, 1] as const).find((code) => codes.includes(code)) ?? 0;
  return {
    status: exitCode === 0 ? 'succeeded' : 'failed',
    exitCode,
    summary: { succeeded: count('succeeded'), failed: count('failed'), skipped: count('skipped') },
    contracts,
  };
}
