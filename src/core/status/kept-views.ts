// Views that are worked out again only when a product that they read has changed, or its data can have turned stale.
import { before } from '../model/duration.js';
import { remember } from '../model/remember.js';
import type { RuntimeView } from '../model/runtime-view.js';
import { freshnessOf } from './freshness.js';
import type { Standing } from './standing.js';
import type { Products } from './status.js';
import { viewOf } from './view/view.js';

const DAY = 86_400_000;

type Answered = Readonly<Record<keyof Products, Map<string, readonly Standing[]>>>;

interface Kept {
  readonly view: RuntimeView;
  readonly from: number;
  readonly until: number;
  readonly answered: Answered;
}

/** The last moment before any can turn stale. It is midnight at the latest, when a span of months changes its length. */
function steadyUntil(standings: readonly Standing[], now: Date): number {
  const time = now.getTime();
  return standings
    .flatMap(({ datasets }) => datasets.flatMap(({ limits }) => limits))
    .reduce(
      (until, limit) =>
        limit.newest && freshnessOf(limit, now) === 'fresh'
          ? Math.min(until, time + limit.newest.getTime() - before(now, limit.within).getTime())
          : until,
      time - (time % DAY) + DAY - 1,
    );
}

function workOut(standing: Standing, products: Products, now: Date): Kept {
  const answered: Answered = { withId: new Map(), consumersOf: new Map() };
  const noting = (question: keyof Products) => (id: string) => {
    const answer = answered[question].get(id) ?? products[question](id);
    answered[question].set(id, answer);
    return answer;
  };
  const view = viewOf(standing, { withId: noting('withId'), consumersOf: noting('consumersOf') }, now);
  const read = [standing, ...answered.withId.values(), ...answered.consumersOf.values()].flat();
  return { view, from: now.getTime(), until: steadyUntil(read, now), answered };
}

function answersAlike(products: Products, answered: Answered): boolean {
  return (['withId', 'consumersOf'] as const).every((question) =>
    [...answered[question]].every(([id, then]) => {
      const answer = products[question](id);
      return answer.length === then.length && answer.every((standing, at) => standing === then[at]);
    }),
  );
}

/** It gives the same object for as long as only `served_at` and the data's age would differ. */
export function keepViews(): typeof viewOf {
  const views = new WeakMap<Standing, Kept>();
  const confirmedBy = remember((_: Products) => new WeakSet<Kept>());
  return (standing, products, now) => {
    const holding = confirmedBy(products);
    const known = views.get(standing);
    const isInTime = known !== undefined && known.from <= now.getTime() && now.getTime() <= known.until;
    const holds = isInTime && (holding.has(known) || answersAlike(products, known.answered));
    const kept = holds ? known : workOut(standing, products, now);
    views.set(standing, kept);
    holding.add(kept);
    return kept.view;
  };
}
