// Tells the catalogs of `catalog.register` of a product, once it has landed.
import type { CatalogRegistrar, RegistrationResult } from '../../api/catalog.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { formatPointer } from '../../core/diagnostics/position.js';
import { readSoundContract } from '../../core/formats/examine.js';
import { inlineSecret } from '../../core/lint/rules/inline-secret.js';
import { withoutSpellings } from '../../core/model/document.js';
import type { Recipe, Unenforced } from '../../core/model/recipe.js';
import type { Classification } from '../../core/model/run.js';
import { listed } from '../../core/model/wording.js';
import { acquiringOf, type Job, type StatefulJob } from './job.js';
import type { Journal } from './journal.js';
import { sideWork } from './side-work.js';

/** How far back the last word on the catalogs is sought. To tell one again does no harm. */
const RUNS_SEARCHED = 20;

const targetsOf = (recipe: Recipe): string[] => [...new Set(acquiringOf(recipe)?.catalogs)];

export function unservedCatalogs({ plugins, project }: Job, recipe: Recipe): Unenforced[] {
  const advice = project.config.plugins.length > 0 && !plugins.areLoaded ? ' If one has, add --plugins.' : '';
  const unserved = targetsOf(recipe).filter((target) => !plugins.registrars.has(target));
  const key = formatPointer([...recipe.at, 'properties', 'catalog', 'register']);
  return unserved.length === 0 ? [] : [{ key, reason: `No plugin has a registrar for ${listed(unserved)}.${advice}` }];
}

async function publish(
  registrar: CatalogRegistrar,
  { contract: { source }, options }: Job,
  classifications: readonly Classification[],
  signal: AbortSignal,
): Promise<void> {
  // A variable may stand for a secret, so the catalog gets each as it was written.
  const contract = readSoundContract(source.text, source.file, options.env, source.settings);
  if ([...inlineSecret.check(contract)].length > 0)
    throw new FluidError('invalid-contract', 'The contract holds a secret. Run fluid validate.');
  const insist = (result: RegistrationResult | undefined): void => {
    if (!result?.succeeded)
      throw new FluidError('connection-failed', result?.error ?? 'It did not say that it succeeded.');
  };
  if (registrar.registerPayload) {
    const { catalogPayload } = await import('../../core/generate/catalog-payload.js');
    return insist(await registrar.registerPayload(catalogPayload(contract, classifications), signal));
  }
  const document = withoutSpellings(contract.source.document);
  for (const { name } of contract.datasets)
    insist(await registrar.register?.(contract.id, name, document, classifications));
}

/** A catalog that fails is a warning, and is tried again after the next run that succeeds. */
export async function registerInCatalogs(job: StatefulJob, recipe: Recipe, journal: Journal): Promise<void> {
  const registrars = targetsOf(recipe).flatMap((target) => job.plugins.registrars.get(target) ?? []);
  if (registrars.length === 0) return;
  const earlier = await job.state.runs(job.key, { build: recipe.id, state: 'succeeded', limit: RUNS_SEARCHED });
  const told = new Set(earlier.find(({ facets }) => facets.catalogs)?.facets.catalogs);
  for (const registrar of registrars.filter(({ target }) => !told.has(target))) {
    const [warning] = await sideWork(`The product was not registered in ${registrar.target}.`, (signal) =>
      publish(registrar, job, journal.run.classifications, signal),
    );
    if (warning === undefined) {
      told.add(registrar.target);
      journal.log('info', `Registered the product in ${registrar.target}.`, 'infra');
    } else journal.warn(warning, 'infra');
  }
  journal.catalogs = [...told];
}
