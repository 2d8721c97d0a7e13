// The promoted products as one asker may see them, for one request.
import { FluidError } from '../../core/diagnostics/errors.js';
import { remember } from '../../core/model/remember.js';
import type { RuntimeView } from '../../core/model/runtime-view.js';
import { decide, mayKnowOf } from '../../core/policy/decide.js';
import type { Standing } from '../../core/status/standing.js';
import { viewForAgent } from '../../core/status/view/for-agent.js';
import { narrowingOf } from '../serve/gateway-types.js';
import type { Asker } from '../serve/serving.js';
import { reachOf } from '../serve/status-tools.js';
import type { Snapshot } from '../status/board.js';
import { lookUp } from '../status/find.js';
import type { Live } from './live.js';

/** For so many callers of each product. */
const KEPT_CUTS = 16;

export interface Look extends Asker {
  readonly live: Live;
  readonly snapshot: Snapshot;
  readonly now: Date;
  /** Undefined if the asker may not know of the product. Its `served_at` and age are of when it was worked out. */
  viewOf(standing: Standing): RuntimeView | undefined;
}

export interface Seen {
  readonly standing: Standing;
  readonly view: RuntimeView;
}

const cutsOf = remember((_: RuntimeView) => new Map<string, RuntimeView | undefined>());

/** Of assets, columns and rules it has what the gateway's `contract_view` would show. */
function cutFor({ vouched }: Asker, { promotion }: Standing, whole: RuntimeView, live: Live): RuntimeView | undefined {
  const { offers } = live.loadedOf(promotion);
  if (!offers.some((offer) => mayKnowOf(offer, vouched))) return undefined;
  const views = offers
    .map((offer) => decide(offer, vouched, narrowingOf(live.options), { action: 'discover', status: whole.status }))
    .flatMap((decision) => (decision.is === 'allow' ? [decision.view] : []));
  return viewForAgent(whole, reachOf(vouched, views, views));
}

export async function lookAt(live: Live, { vouched, isOperator }: Asker): Promise<Look> {
  const snapshot = await live.board.read();
  const now = live.services.now();
  const caller = isOperator ? undefined : JSON.stringify(vouched);
  function viewOf(standing: Standing): RuntimeView | undefined {
    const whole = live.viewOf(standing, snapshot, now);
    if (caller === undefined) return whole;
    const cuts = cutsOf(whole);
    if (!cuts.has(caller)) {
      if (cuts.size >= KEPT_CUTS) cuts.clear();
      cuts.set(caller, cutFor({ vouched, isOperator }, standing, whole, live));
    }
    return cuts.get(caller);
  }
  return { vouched, isOperator, live, snapshot, now, viewOf };
}

export function seek(ref: string, { snapshot, viewOf }: Look): Seen | undefined {
  const standing = lookUp(ref, snapshot);
  const view = standing && viewOf(standing);
  return view && { standing, view };
}

/** What is hidden from the asker is as what does not exist. */
export function find(ref: string, look: Look): Seen {
  const seen = seek(ref, look);
  if (seen) return seen;
  throw new FluidError('unknown-product', `No product "${ref.slice(0, 200)}" is promoted in this environment.`);
}
