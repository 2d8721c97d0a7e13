// `apply --follow`: one run after another, so that each has a record of bounded size.
import { FluidError } from '../../core/diagnostics/errors.js';
import { approximateLength } from '../../core/model/duration.js';
import type { Recipe } from '../../core/model/recipe.js';
import { type Attempt, modeOf } from './job.js';
import { leaveLoads } from './status.js';
import type { Steps } from './steps.js';

const RUN_MILLISECONDS = 600_000;
const RUN_DELIVERIES = 200;

export interface Slice {
  /** Aborts when the run is to end. */
  readonly signal: AbortSignal;
  delivered(): Promise<void>;
  end(): void;
}

export function followedBuild({ builds, intent }: Steps): Recipe {
  const [recipe, other] = builds;
  if (recipe === undefined || other !== undefined)
    throw new FluidError('usage', '--follow runs one build. Pick it with --build-id.');
  if (!['streaming', 'cdc'].includes(modeOf(recipe)) || recipe.writesInPlace)
    throw new FluidError(
      'usage',
      `--follow is for a build that lands a streaming or cdc source, and ${recipe.id} is none.`,
    );
  if (intent.kind !== 'load') throw new FluidError('usage', '--follow cannot go with a full refresh or a backfill.');
  return recipe;
}

export function sliceOfFollowing(attempt: Attempt): Slice | undefined {
  const { options, recipe, journal } = attempt;
  if (options.followsUntil === undefined) return undefined;
  const over = new AbortController();
  const length = Math.min(RUN_MILLISECONDS, recipe.timeout ? approximateLength(recipe.timeout) / 2 : Infinity);
  const timer = setTimeout(() => over.abort(), length);
  let deliveries = 0;
  return {
    signal: AbortSignal.any([over.signal, options.followsUntil]),
    async delivered() {
      if (++deliveries >= RUN_DELIVERIES) over.abort();
      await journal.save();
      await leaveLoads(attempt, recipe, journal);
    },
    end: () => clearTimeout(timer),
  };
}
