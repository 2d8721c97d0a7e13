// What a run does to its product's status.
import type { Recipe } from '../../core/model/recipe.js';
import { factsOfRun } from '../../core/status/evidence.js';
import { otherDataOf, whereaboutsOf } from '../status/places.js';
import { revisionOf } from '../status/revision.js';
import { settle } from '../status/settle.js';
import type { StatefulJob } from './job.js';
import type { Journal } from './journal.js';

/** A run that gave way to another says nothing of the product: the other will. */
export async function leaveFacts(
  { state, key, contract, options, services }: StatefulJob,
  { outputs }: Recipe,
  journal: Journal,
): Promise<void> {
  const { run } = journal;
  if (run.error_code === 'lock-held' || run.error_code === 'lock-lost') return;
  const commits = [];
  for (const { name } of outputs) commits.push(await state.lastCommit(key, name));
  const revision = revisionOf(contract.source.text, services);
  const { file } = contract.source;
  const bindings = outputs.map((dataset) => [dataset, dataset.binding] as const);
  const others = await otherDataOf(options.asServed ? [] : bindings, file, key, state, services);
  const seen = await whereaboutsOf(bindings, file, options.asServed, services);
  const written = commits.filter((each) => each !== undefined);
  const facts = factsOfRun(run, written, revision, seen).filter((fact) =>
    fact.is === 'ending' ? others.size === 0 || others.size < outputs.length : !others.has(fact.dataset),
  );
  await state.saveFacts(key, facts);
  for (const line of others.values()) journal.warn(line, 'infra');
  if (others.size > 0) await journal.save();
}

export async function settleStatus(job: StatefulJob, journal: Journal): Promise<void> {
  const { contract, stateFolder: folder, stateUrl: url, options, services } = job;
  const { said, isPromoted } = await settle(contract.id, { folder, url }, options, services);
  for (const line of said) journal.warn(line, 'infra');
  for (const key of journal.unenforced.keys())
    if (isPromoted && key.endsWith('.onBreach')) journal.unenforced.delete(key);
}
