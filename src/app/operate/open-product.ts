// From a product's id, or its contract's path, to the streams that an operator acts on.
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import type { Recipe } from '../../core/model/recipe.js';
import { type Job, openJob, type RunOptions, type StatefulJob } from '../apply/job.js';
import { streamsOf } from '../apply/preflight.js';
import { withProductState } from '../apply/run-build.js';
import { findProduct, isContractPath } from '../runs/find-product.js';
import type { Services } from '../services.js';
import { stateAddress } from '../state.js';

export interface StreamOptions extends RunOptions {
  /** Only the streams of this build. */
  readonly build?: string | undefined;
  readonly stream?: string | undefined;
}

export interface Feed {
  readonly recipe: Recipe;
  readonly dataset: Dataset;
  readonly stream: string;
}

/** An id stands for the contract that was last applied under it, as that file is now. */
export async function withApplied<T>(
  target: string,
  options: RunOptions,
  loadsPlugins: boolean,
  services: Services,
  work: (job: StatefulJob) => Promise<T>,
): Promise<T> {
  const found = (await isContractPath(target, services)) ? undefined : await findProduct(target, options, services);
  const job = await openJob(found?.product.contractFile ?? target, options, loadsPlugins, services);
  if (found && job.key.product !== found.product.product)
    throw new FluidError(
      'unknown-name',
      `${job.contract.source.file} is no longer the contract of ${target}. Name the contract in place of the id.`,
    );
  return withProductState(job, found?.address ?? (await stateAddress(target, options, services)), work);
}

export function requireKnown(noun: string, name: string | undefined, known: readonly string[]): void {
  if (name !== undefined && !known.includes(name))
    throw new FluidError('unknown-name', `There is no ${noun} "${name}". ${suggest(name, known)}`);
}

/** The streams of the acquisitions that the options pick. */
export function feedsOf({ cookbook }: Job, { build, stream }: StreamOptions): Feed[] {
  const acquisitions = cookbook.recipes.filter(
    ({ work, writesInPlace }) => work.is === 'acquisition' && !writesInPlace,
  );
  requireKnown(
    'acquisition',
    build,
    acquisitions.map(({ id }) => id),
  );
  const feeds = acquisitions
    .filter(({ id }) => id === (build ?? id))
    .flatMap((recipe) =>
      [...streamsOf(recipe)].flatMap(([dataset, names]) => names.map((name) => ({ recipe, dataset, stream: name }))),
    );
  requireKnown(
    'stream',
    stream,
    feeds.map((feed) => feed.stream),
  );
  return feeds.filter((feed) => feed.stream === (stream ?? feed.stream));
}
