// A plan that was made earlier: whether it is whole, and whether it still holds.
import { FluidError } from '../../core/diagnostics/errors.js';
import { canonicalText, isMapping } from '../../core/model/document.js';
import { PLAN_FORMAT, type Plan } from '../../core/model/plan.js';
import type { Services } from '../services.js';
import { destinationOf } from './destination.js';
import type { Job } from './job.js';
import { digestOf, planOf } from './plan.js';
import type { PlanOptions, Steps } from './steps.js';

function refuse(problem: string): never {
  throw new FluidError('stale-plan', `${problem} Make it again with: fluid plan`);
}

/** Undefined for the text of a contract. */
export function parsePlan(text: string): unknown {
  if (!/^\s*\{/.test(text) || !/"(planDigest|bundleDigest)"/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return refuse('The plan is not whole JSON.');
  }
}

export function requireUnedited(value: unknown, services: Services): Plan {
  if (!isMapping(value) || value.format_version !== PLAN_FORMAT)
    return refuse('The plan was made by another program, or by a later version of this one.');
  const plan = value as unknown as Plan;
  return plan.planDigest === digestOf(plan, services)
    ? plan
    : refuse('The plan has been edited: it does not match its planDigest.');
}

/** The options that a plan was made with. A flag may repeat one, and may not differ. */
export function optionsOf<Options extends PlanOptions>({ mode, settings }: Plan, given: Options): Options {
  const own = {
    ...settings,
    mode,
    env: settings.env ?? undefined,
    buildId: settings.buildId ?? undefined,
    from: settings.from ?? undefined,
    to: settings.to ?? undefined,
  };
  const keys = ['mode', 'env', 'buildId', 'fullRefresh', 'from', 'to'] as const;
  const differing = keys.find((key) => given[key] !== undefined && given[key] !== own[key] && given[key] !== 'dry-run');
  if (differing)
    refuse(`The plan was made with ${differing} ${own[differing] ?? 'unset'}, and not ${given[differing]}.`);
  return { ...given, ...own };
}

/** The contract's path is from the folder in which the plan was made, which is taken to be this one or the plan's own. */
export async function contractOf(
  { contract_metadata: { source_path } }: Plan,
  planFile: string | undefined,
  { files }: Services,
): Promise<string> {
  const isBeside =
    planFile !== undefined &&
    !(await files.kindOf(source_path)) &&
    (await files.kindOf(files.beside(planFile, source_path)));
  return isBeside ? files.beside(planFile, source_path) : source_path;
}

/** Gives, by expose, the commits that must still be the last when the run has its lock. */
export async function requireFresh(stored: Plan, job: Job, steps: Steps): Promise<Map<string, string | null>> {
  const now = await planOf(job, steps);
  if (now.bundleDigest !== stored.bundleDigest)
    refuse(`${job.contract.source.file} has changed since the plan was made.`);
  if (canonicalText(now.dependency_graph) !== canonicalText(stored.dependency_graph))
    refuse("The plan's steps are not the contract's.");
  const expected = new Map<string, string | null>();
  for (const [index, action] of stored.actions.entries()) {
    const current = now.actions[index];
    // What could not be told then, such as the value of a variable, or now, is for the run to find.
    if ([stored, now].some(({ obstacles }) => obstacles.some(({ action_id }) => action_id === action.action_id)))
      continue;
    if (action.op === 'scheduleTask' && current?.op === action.op) {
      const [then, later] = [action, current].map(({ params }) =>
        canonicalText({ ...params, reads: params.reads.map(({ from }) => from) }),
      );
      if (then !== later) refuse(`The step ${action.action_id} is not what it was when the plan was made.`);
    }
    if (action.op !== 'provisionDataset' || current?.op !== action.op) continue;
    const { exposeId, destination, effect, base } = action.params;
    const dataset = job.contract.datasets.find(({ name }) => name === exposeId);
    const { isLocal = false } = dataset
      ? destinationOf(
          job,
          dataset,
          job.cookbook.recipes.find(({ outputs }) => outputs.includes(dataset)),
        )
      : {};
    const isFromElsewhere = isLocal && stored.contract_metadata.source_path !== now.contract_metadata.source_path;
    if (!isFromElsewhere && destination !== current.params.destination)
      refuse(`The plan writes ${destination}, but ${exposeId} is now bound to ${current.params.destination}.`);
    if (effect === 'unknown') continue;
    if (base !== current.params.base || effect !== current.params.effect)
      refuse(`${destination} has been written since the plan was made.`);
    if (isLocal || steps.settings.live) expected.set(exposeId, base);
  }
  return expected;
}
