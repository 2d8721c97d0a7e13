// What a run does to its product's status.

import type { Fact } from '../../core/model/facts.js';
import type { Recipe } from '../../core/model/recipe.js';
import type { RuleResult } from '../../core/model/results.js';
import { factOfTests, factsOfRun } from '../../core/status/evidence.js';
import { otherDataOf, whereaboutsOf } from '../status/places.js';
import { revisionOf } from '../status/revision.js';
import { settle } from '../status/settle.js';
import type { StatefulJob } from './job.js';
import type { Journal } from './journal.js';

/** Keeps the facts that `pick` gives, but for those of outputs that are not the served data. */
async function leave(
  { state, key, contract, options, services }: StatefulJob,
  { outputs }: Recipe,
  journal: Journal,
  pick: (facts: Fact[]) => Fact[],
): Promise<void> {
  const commits = [];
  for (const { name } of outputs) commits.push(await state.lastCommit(key, name));
  const revision = revisionOf(contract.source, services);
  const { file } = contract.source;
  const bindings = outputs.map((dataset) => [dataset, dataset.binding] as const);
  const others = await otherDataOf(options.asServed ? [] : bindings, file, key, state, services);
  const seen = await whereaboutsOf(bindings, file, options.asServed, services);
  const written = commits.filter((each) => each !== undefined);
  const facts = pick(factsOfRun(journal.run, written, revision, seen)).filter((fact) =>
    fact.is === 'ending' ? others.size === 0 || others.size < outputs.length : !others.has(fact.dataset),
  );
  await state.saveFacts(key, facts);
  for (const line of others.values()) journal.warn(line, 'infra');
  if (others.size > 0) await journal.save();
}

/** A run that gave way to another says nothing of the product: the other will. */
export async function leaveFacts(job: StatefulJob, recipe: Recipe, journal: Journal): Promise<void> {
  const { error_code: code } = journal.run;
  if (code !== 'lock-held' && code !== 'lock-lost') await leave(job, recipe, journal, (facts) => facts);
}

/** When the outputs were last loaded, while the run goes on. `at` is for those that have no commit to say it. */
export function leaveLoads(job: StatefulJob, recipe: Recipe, journal: Journal, at?: string): Promise<void> {
  return leave(job, recipe, journal, (facts) =>
    at === undefined
      ? facts.filter(({ is }) => is === 'load')
      : recipe.outputs.map(({ name: dataset }) => ({ is: 'load', dataset, at })),
  );
}

/** What an engine's own tests found of the outputs that it wrote in place. */
export function leaveTests(
  job: StatefulJob,
  recipe: Recipe,
  journal: Journal,
  tests: readonly RuleResult[],
  isComplete: boolean,
): Promise<void> {
  const { contract, services } = job;
  const [revision, at] = [revisionOf(contract.source, services), services.now().toISOString()];
  return leave(job, recipe, journal, () =>
    recipe.outputs.map(({ name: dataset }) =>
      factOfTests(tests, isComplete, { revision, dataset, at, run: journal.id, testedBy: recipe.id }),
    ),
  );
}

export async function settleStatus(job: StatefulJob, journal: Journal): Promise<void> {
  const { contract, stateFolder: folder, stateUrl: url, options, services } = job;
  const { said, isPromoted } = await settle(contract.id, { folder, url }, options, services);
  for (const line of said) journal.warn(line, 'infra');
  for (const key of journal.unenforced.keys())
    if (isPromoted && key.endsWith('.onBreach')) journal.unenforced.delete(key);
}
