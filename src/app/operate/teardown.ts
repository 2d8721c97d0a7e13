// Removes what a product's engines have left running or reserved elsewhere. Landed data stays.
import { FluidError } from '../../core/diagnostics/errors.js';
import type { TeardownResult } from '../../core/model/plan.js';
import { build, resultOf } from '../apply/apply.js';
import { deploymentModeOf } from '../apply/deployment.js';
import { acquiringOf } from '../apply/job.js';
import { runnerOf } from '../apply/preflight.js';
import { runBuild } from '../apply/run-build.js';
import { optionsOf } from '../apply/run-context.js';
import type { Services } from '../services.js';
import { requireKnown, type StreamOptions, withApplied } from './open-product.js';

export type TeardownOptions = Omit<StreamOptions, 'stream'>;

export function teardown(target: string, options: TeardownOptions, services: Services): Promise<TeardownResult> {
  return withApplied(target, options, true, services, async (job) => {
    const { recipes } = job.cookbook;
    requireKnown(
      'build',
      options.build,
      recipes.map(({ id }) => id),
    );
    const removed: string[] = [];
    const runs = [];
    for (const recipe of recipes.filter(({ id }) => id === (options.build ?? id))) {
      const work = recipe.work.is === 'program' ? recipe.work : acquiringOf(recipe);
      const runner = work && (await runnerOf(job, recipe, work));
      if (runner && (runner.teardown || deploymentModeOf(runner, optionsOf(work)) === 'managed'))
        runs.push(await runBuild(job, { recipe, intent: { kind: 'teardown', removed }, work: build }));
    }
    if (runs.length === 0)
      throw new FluidError('usage', `No build of ${job.key.product} has an engine that leaves anything to remove.`);
    return { ...resultOf(runs), removed };
  });
}
