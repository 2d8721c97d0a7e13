// The tools that say whether a product can be used: `contract_view` and `decide`.
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Caller } from '../../core/model/access.js';
import type { Mapping } from '../../core/model/document.js';
import type { View } from '../../core/model/offer.js';
import { tierOf } from '../../core/model/permissions.js';
import { answerableMetrics } from '../../core/semantics/compile.js';
import { type Reach, viewForAgent } from '../../core/status/view/for-agent.js';
import type { Arguments } from './arguments.js';
import { enterNamed, offerNamed, type Visit } from './visit.js';

/** `views` are of one product, and its metrics may join any of `all`. */
export function reachOf(caller: Caller, views: readonly View[], all: readonly View[]): Reach {
  const answerable = new Map(views.map((view) => [view.offer.dataset.name, answerableMetrics(view, all)]));
  const isAnswerable = (asset = '', metric: string): boolean =>
    answerable.get(asset)?.some(({ name }) => name === metric) ?? false;
  return { caller, views, isAnswerable };
}

export function contractView({ expose }: Arguments, visit: Visit): Mapping {
  const { offer } = enterNamed(visit, expose);
  const whole = visit.viewOf(offer);
  if (whole === undefined)
    throw new FluidError('unknown-name', `${offer.contract.id} is not promoted, so it has no status. Use "describe".`);
  const views = visit.views.filter((each) => each.offer.contract === offer.contract);
  return { ...viewForAgent(whole, reachOf(visit.caller, views, visit.views)) };
}

/** A no is an answer here, and not an error. */
export function decideAction({ expose, action = 'query' }: Arguments, visit: Visit): Mapping {
  const offer = offerNamed(visit, expose);
  visit.touched.add(offer);
  const denial = visit.denialOf(offer, action);
  return {
    action,
    decision: denial ? 'deny' : 'allow',
    reason: denial?.reason ?? null,
    message: denial?.message ?? null,
    riskTier: tierOf(action, offer.access.permissions),
  };
}
