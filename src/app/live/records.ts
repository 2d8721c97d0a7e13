// What the state has recorded of one product: runs, tests, revisions and agents' calls.
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Accesses, Revisions, RevisionText, RunSummary, Tests } from '../../core/model/http-api.js';
import { asRevision, type Promotion } from '../../core/model/promotion.js';
import type { Run, RunState } from '../../core/model/run.js';
import { testForAgent, withHistory } from '../../core/status/test-history.js';
import { find, type Look } from './look.js';

/** The audit has no index by product, so a search of it needs an end. */
const AUDIT_DAYS = 7;

export interface Page {
  readonly limit: number;
  readonly offset: number;
}

function summaryOf(run: Run, isOperator: boolean): RunSummary {
  const { run_id, build_id, kind, state, started_at, finished_at, duration_seconds } = run;
  const own = <T>(value: T): T | null => (isOperator ? value : null);
  return {
    ...{ run_id, build_id, kind, state, started_at, finished_at, duration_seconds },
    error_code: run.error_code,
    error: own(run.error),
    records_read: own(run.records_read),
    records_landed: own(run.records_total),
    records_rejected: own(run.records_rejected),
    failed_rules: own(run.rules.filter(({ status }) => status === 'failed').map(({ id }) => id)),
    warnings: own(run.warnings),
  };
}

export async function runsOf(
  ref: string,
  look: Look,
  filter: Page & { readonly state?: RunState | undefined; readonly build?: string | undefined },
): Promise<{ readonly runs: RunSummary[]; readonly total: number }> {
  const { standing, view } = find(ref, look);
  return look.live.board.use(async (state) => {
    if (state === undefined || view.assets.length === 0) return { runs: [], total: 0 };
    const runs = await state.runs(standing.promotion, filter);
    const total = await state.countRuns(standing.promotion, filter);
    return { runs: runs.map((run) => summaryOf(run, look.isOperator)), total };
  });
}

export function testsOf(ref: string, look: Look, limit: number): Promise<Tests> {
  const { standing, view } = find(ref, look);
  return look.live.board.use(async (state) => {
    const checks = [];
    for (const coverage of ['full', 'partial'] as const)
      checks.push(...((await state?.checks(standing.promotion, { coverage, limit })) ?? []));
    const runs = (await state?.runs(standing.promotion, { limit })) ?? [];
    const tests = withHistory(view.tests.current, standing, { checks, runs, limit });
    return { summary: view.tests.summary, tests: look.isOperator ? tests : tests.map(testForAgent) };
  });
}

async function promotionsOf(ref: string, look: Look): Promise<(readonly [Promotion, isServed: boolean])[]> {
  const { environment, product } = find(ref, look).standing.promotion;
  const served = look.snapshot.withId(product).map(({ promotion }) => promotion.number);
  const all = await look.live.board.use(async (state) => (await state?.promotions(environment, product)) ?? []);
  return all.map((promotion) => [promotion, served.includes(promotion.number)]);
}

export async function revisionsOf(ref: string, look: Look): Promise<Revisions> {
  return { revisions: (await promotionsOf(ref, look)).map((each) => asRevision(...each)) };
}

export async function revisionText(ref: string, look: Look, number: string): Promise<RevisionText> {
  const found = (await promotionsOf(ref, look)).find(([promotion]) => String(promotion.number) === number);
  if (found === undefined) throw new FluidError('unknown-name', `${ref} has no revision ${number}.`);
  return { ...asRevision(...found), text: found[0].text };
}

export async function accessesOf(ref: string, look: Look, limit: number): Promise<Accesses> {
  const { environment, product } = find(ref, look).standing.promotion;
  const filter = { environment, product, limit, since: new Date(look.now.getTime() - AUDIT_DAYS * 86_400_000) };
  return { accesses: await look.live.ledger.use(async (ledger) => (await ledger?.audit(filter)) ?? []) };
}
