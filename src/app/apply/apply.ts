import { asFinding, exitCodeOf, FluidError } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import type { ApplyResult, Plan } from '../../core/model/plan.js';
import type { Recipe, Unenforced } from '../../core/model/recipe.js';
import type { Run } from '../../core/model/run.js';
import { sum } from '../../core/model/sum.js';
import { totalsOf } from '../../core/runs/tally.js';
import type { Services } from '../services.js';
import { stateAddress } from '../state.js';
import { acquire } from './acquire.js';
import { findUpstreams } from './consumes.js';
import { destinationOf } from './destination.js';
import { followedBuild } from './follow.js';
import { type Attempt, type Job, modeOf, movesRows, openJob, refuseLoad, type StatefulJob } from './job.js';
import { requireOwnFiles } from './outputs.js';
import { runPipeline } from './pipeline/run-pipeline.js';
import { planOf } from './plan.js';
import { provision, provisioning } from './provision.js';
import { runBuild, skipBuild, withProductState } from './run-build.js';
import { runSqlBuild } from './sql-build.js';
import { needsOf, type PlanOptions, type Steps, stepsOf } from './steps.js';
import { contractOf, optionsOf, parsePlan, requireFresh, requireUnedited } from './stored-plan.js';
import { writeInPlace } from './write-in-place.js';

/** Each has a flag of the same name. */
export interface ApplyOptions extends Omit<PlanOptions, 'plugins'> {
  /** Confirms that the mode `replace` may drop what an incremental build has landed. */
  readonly yes?: boolean | undefined;
  /** Starts no build after one has failed. */
  readonly failFast?: boolean | undefined;
  /** Lands a streaming or cdc source until `signal` aborts, which then ends the last run well. */
  readonly follow?: boolean | undefined;
}

export async function build(attempt: Attempt): Promise<void> {
  const { work } = attempt.recipe;
  if (work.is === 'unsupported') throw new TypeError('A build that cannot run passed its preflight.');
  await requireOwnFiles(attempt, work.is === 'acquisition' ? [work.source.path ?? []].flat() : []);
  if (work.is === 'sql') return runSqlBuild(attempt, work);
  if (work.is === 'acquisition' && work.pipeline) return runPipeline(attempt, work, work.pipeline);
  const consumes = work.is === 'program' && movesRows(attempt.intent);
  const ready = consumes ? { ...attempt, upstreams: await findUpstreams(attempt, () => false) } : attempt;
  return attempt.recipe.writesInPlace ? writeInPlace(ready, work) : acquire(ready, work);
}

/** The first run that failed, or else the last, with the counts of all. */
export function resultOf(runs: readonly Run[], unenforced: readonly Unenforced[] = []): ApplyResult {
  const [first] = runs;
  const head = runs.find(({ state }) => state === 'failed') ?? runs.at(-1);
  if (first === undefined || head === undefined) throw new TypeError('Nothing ran.');
  const all = <Item>(pick: (run: Run) => readonly Item[]): Item[] => runs.flatMap(pick);
  const { error_code: code } = head;
  const streams = all((run) => run.streams);
  return {
    ...head,
    started_at: first.started_at,
    finished_at: runs.at(-1)?.finished_at ?? null,
    duration_seconds: sum(runs.map((run) => run.duration_seconds)),
    ...totalsOf(streams),
    streams,
    rules: all((run) => run.rules),
    anomalies: all((run) => run.anomalies),
    classifications: all((run) => run.classifications),
    warnings: all((run) => run.warnings),
    unenforced: [...all((run) => run.unenforced), ...unenforced],
    exitCode: code === null || code === 'internal' ? 0 : exitCodeOf(new FluidError(code, '')),
    runs,
  };
}

/** Why an expose that no build writes is not created either, if it is not. */
function whyLeftAlone(job: Job, { mode }: Steps, dataset: Dataset): string | undefined {
  const maker = job.cookbook.recipes.find(({ outputs, writesInPlace }) => writesInPlace && outputs.includes(dataset));
  if (maker) return `${dataset.name} is left to ${maker.engine}, which creates it.`;
  if (mode === 'create-only') return undefined;
  try {
    return destinationOf(job, dataset).kind === 'files'
      ? `No build writes ${dataset.name}, so its files are left to others.`
      : undefined;
  } catch (error) {
    return asFinding(error).message;
  }
}

function whySkipped(job: Job, recipe: Recipe, earlier: readonly Run[], { failFast }: ApplyOptions): string | undefined {
  const failed = earlier.find(({ state }) => state === 'failed');
  if (failed && (failFast || failed.error_code === 'stale-plan' || job.options.signal?.aborted))
    return `${failed.build_id} failed.`;
  for (const { build: id, condition } of needsOf(recipe, job.cookbook.recipes)) {
    const { state = 'succeeded' } = earlier.find(({ build_id }) => build_id === id) ?? {};
    if (state === 'skipped' ? condition !== 'always' : state === 'failed' && condition === 'success')
      return `It needs ${id}, which ${state === 'failed' ? state : 'was skipped'}.`;
  }
  return undefined;
}

async function walk(
  job: StatefulJob,
  steps: Steps,
  created: readonly Dataset[],
  options: ApplyOptions,
  expected: Attempt['expected'],
): Promise<Run[]> {
  const runs: Run[] = [];
  for (const dataset of created) {
    const recipe =
      job.cookbook.recipes.find(({ outputs, work }) => outputs.includes(dataset) && work.is !== 'unsupported') ??
      provisioning(dataset);
    runs.push(
      await runBuild(job, {
        recipe,
        intent: { kind: 'provision' },
        expected,
        work: (attempt) => provision(attempt, dataset),
      }),
    );
  }
  for (const recipe of steps.builds) {
    const reason = whySkipped(job, recipe, runs, options);
    runs.push(
      await (reason
        ? skipBuild(job, recipe, steps.intent, reason)
        : runBuild(job, { recipe, intent: steps.intent, expected, work: build })),
    );
  }
  return runs;
}

async function follow(job: StatefulJob, recipe: Recipe, expected: Attempt['expected']): Promise<Run[]> {
  const { signal: followsUntil = new AbortController().signal, ...options } = job.options;
  const following = { ...job, options: { ...options, followsUntil } };
  const runs: Run[] = [];
  do runs.push(await runBuild(following, { recipe, intent: { kind: 'load' }, expected, work: build }));
  while (runs.at(-1)?.state === 'succeeded' && !followsUntil.aborted);
  return runs;
}

async function open(target: string | Plan, given: ApplyOptions, services: Services) {
  const file = typeof target === 'string' ? target : undefined;
  const isFile = file !== undefined && (await services.files.kindOf(file)) === 'file';
  const written = file === undefined ? target : isFile ? parsePlan(await services.files.readText(file)) : undefined;
  const stored = written === undefined ? undefined : requireUnedited(written, services);
  const options = stored ? optionsOf(stored, given) : given;
  const job = await openJob(stored ? await contractOf(stored, file, services) : (file ?? ''), options, true, services);
  const steps = stepsOf(job, options);
  return {
    job,
    steps,
    options,
    expected: stored ? await requireFresh(stored, job, steps) : new Map<string, string | null>(),
  };
}

/** The plan that `apply` would walk, with the same refusal of an edited or stale one. */
export async function dryRun(target: string | Plan, given: ApplyOptions, services: Services): Promise<Plan> {
  const { job, steps } = await open(target, given, services);
  return planOf(job, steps);
}

/** Provisions, builds and lands. A run that fails is a result; only a request that cannot start rejects. */
export async function apply(target: string | Plan, given: ApplyOptions, services: Services): Promise<ApplyResult> {
  const { job, steps, options, expected } = await open(target, given, services);
  if ([steps.mode, given.mode].includes('dry-run'))
    throw new FluidError('usage', 'The mode dry-run lands nothing. Plan in another mode to apply.');
  const incremental = steps.builds.find((recipe) => modeOf(recipe) !== 'full_refresh');
  if (steps.mode.startsWith('replace') && incremental && !options.yes && !options.allowDataLoss)
    refuseLoad(
      `The mode ${steps.mode} drops what ${incremental.id} has landed, which its source may no longer have. If that is meant, add --yes.`,
    );

  const reasons = new Map(steps.bare.map((dataset) => [dataset, whyLeftAlone(job, steps, dataset)]));
  const created = steps.bare.filter((dataset) => reasons.get(dataset) === undefined);
  const unenforced = [...reasons].flatMap(([{ at }, reason]) =>
    reason ? [{ key: `exposes[${at.at(-1)}]`, reason }] : [],
  );
  if (created.length + steps.builds.length === 0)
    throw new FluidError(
      'usage',
      `${job.contract.source.file} has no build, so there is nothing to apply. ${unenforced.map(({ reason }) => reason).join(' ')}`,
    );
  const followed = given.follow ? followedBuild(steps) : undefined;
  const address = await stateAddress(job.contract.source.file, options, services);
  return resultOf(
    await withProductState(job, address, (stateful) =>
      followed ? follow(stateful, followed, expected) : walk(stateful, steps, created, options, expected),
    ),
    unenforced,
  );
}
