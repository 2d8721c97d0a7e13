// A product's promotions, and going back to an earlier one.
import type { Git } from '../../api/git.js';
import { asFinding, FluidError } from '../../core/diagnostics/errors.js';
import { asRevision, type Promotion, type Revision } from '../../core/model/promotion.js';
import { carriedTo } from '../../core/status/carried.js';
import type { Services } from '../services.js';
import { type StateOptions, withState } from '../state.js';
import { withPromoted } from './find.js';
import { readPromoted } from './revision.js';
import { promoterOf, store } from './store.js';

export interface RollbackOptions extends StateOptions {
  /** The number of the promotion to serve again. By default, the one that the served one replaced. */
  readonly to?: number | undefined;
  readonly promoter?: string | undefined;
}

/** Of every major version, newest first. */
export function revisions(target: string, options: StateOptions, services: Services): Promise<Revision[]> {
  return withPromoted(target, options, services, async ({ promotion: { environment, product } }, snapshot, address) => {
    const served = snapshot.withId(product).map(({ promotion }) => promotion.number);
    const all = await withState(address, services, (state) => state.promotions(environment, product));
    return all.map((each) => asRevision(each, served.includes(each.number)));
  });
}

/** A rollback undoes the promotion that it stands for, so a second one goes further back and not forth again. */
function earlierThan(served: Promotion, all: readonly Promotion[]): number | null {
  const restored = all.find(({ number }) => number === served.restores);
  return restored ? earlierThan(restored, all) : served.replaces;
}

/** Of the working folder, else of the promoted file. A rollback needs no repository. */
async function gitNear({ file }: Promotion, { files, openGit }: Services): Promise<Git | undefined> {
  for (const folder of ['.', files.beside(file, '.')]) {
    const git = (await files.kindOf(folder)) === 'folder' ? await openGit(folder).catch(asFinding) : undefined;
    if (git && !(git instanceof FluidError)) return git;
  }
  return undefined;
}

/** It is a new promotion, so history stays whole. It is not held to compatibility: it is the way out of a bad one. */
export function rollback(target: string, options: RollbackOptions, services: Services): Promise<Revision> {
  return withPromoted(target, options, services, (standing, snapshot, address) =>
    withState(address, services, async (state) => {
      const { promotion: served, blocks } = standing;
      const all = await state.promotions(served.environment, served.product);
      const number = options.to ?? earlierThan(served, all);
      const wanted = all.find((each) => each.number === number);
      if (number === null) throw new FluidError('usage', `${served.product} has no revision before the served one.`);
      if (wanted === undefined)
        throw new FluidError(
          'unknown-name',
          `${served.product} has no revision ${number}. "fluid revisions" lists them.`,
        );
      if (wanted.revision === served.revision) return asRevision(served, true);
      if (
        wanted.major !== served.major &&
        snapshot.withId(served.product).some(({ promotion }) => promotion.major === wanted.major)
      )
        throw new FluidError(
          'usage',
          `Revision ${number} is of ${served.product}@${wanted.major}, which is served too. Name that.`,
        );
      const promotion: Promotion = {
        ...wanted,
        number: (all[0]?.number ?? 0) + 1,
        promotedAt: services.now().toISOString(),
        promoter: await promoterOf(options.promoter, await gitNear(served, services), services),
        replaces: served.number,
        restores: wanted.number,
        blocks,
        carried: carriedTo(readPromoted(wanted), standing),
      };
      await store(state, [promotion]);
      return asRevision(promotion, true);
    }),
  );
}
