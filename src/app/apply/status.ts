// What a run does to its product's status.
import type { Recipe } from '../../core/model/recipe.js';
import type { Run } from '../../core/model/run.js';
import { factsOfRun } from '../../core/status/evidence.js';
import { resolveRegions } from '../status/regions.js';
import { revisionOf } from '../status/revision.js';
import { settle } from '../status/settle.js';
import type { StatefulJob } from './job.js';
import type { Journal } from './journal.js';

/** A run that gave way to another says nothing of the product: the other will. */
export async function leaveFacts(
  { state, key, contract, services }: StatefulJob,
  { outputs }: Recipe,
  run: Run,
): Promise<void> {
  if (run.error_code === 'lock-held' || run.error_code === 'lock-lost') return;
  const commits = [];
  for (const { name } of outputs) commits.push(await state.lastCommit(key, name));
  const revision = revisionOf(contract.source, services);
  const places = outputs.map((dataset) => [dataset, dataset.binding] as const);
  const regions = await resolveRegions(places, contract.source.file, services);
  await state.saveFacts(
    key,
    factsOfRun(
      run,
      commits.filter((each) => each !== undefined),
      revision,
      regions,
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
