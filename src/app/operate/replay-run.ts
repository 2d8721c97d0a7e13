import { FluidError } from '../../core/diagnostics/errors.js';
import type { ApplyResult } from '../../core/model/plan.js';
import { build, resultOf } from '../apply/apply.js';
import type { RunOptions } from '../apply/job.js';
import { runBuild } from '../apply/run-build.js';
import type { Services } from '../services.js';
import { withApplied } from './open-product.js';

/** Reads again the part of the source that a run read, under today's contract. What has landed is skipped, and no cursor moves. */
export function replayRun(
  target: string,
  runId: string,
  options: RunOptions,
  services: Services,
): Promise<ApplyResult> {
  return withApplied(target, options, true, services, async (job) => {
    const { product } = job.key;
    const [earlier] = await job.state.runs(job.key, { id: runId });
    if (earlier === undefined)
      throw new FluidError(
        'unknown-name',
        `${product} has no run "${runId}". List them with: fluid runs status ${product}`,
      );
    if (!['load', 'full_refresh', 'backfill', 'replay'].includes(earlier.kind))
      throw new FluidError('usage', `That run was a ${earlier.kind}, and read no source.`);
    const recipe = job.cookbook.recipes.find(({ id }) => id === earlier.build_id);
    if (recipe === undefined)
      throw new FluidError('unknown-name', `The contract no longer has the build ${earlier.build_id}.`);
    return resultOf([await runBuild(job, { recipe, intent: { kind: 'replay', of: earlier }, work: build })]);
  });
}
