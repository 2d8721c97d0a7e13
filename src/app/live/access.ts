// A product's policy, and what it makes of one caller. It asks the functions that the gateway asks.
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Caller } from '../../core/model/access.js';
import type { AccessDecision, AssetDecision, Policies } from '../../core/model/http-api.js';
import type { Offer, View } from '../../core/model/offer.js';
import { tierOf } from '../../core/model/permissions.js';
import { denialsOf, mayKnowOf, viewsOpenTo, whyUnserved } from '../../core/policy/decide.js';
import { viewFor } from '../../core/policy/sight.js';
import { statusOfOffer } from '../../core/status/lifecycle.js';
import { statusForAgent } from '../../core/status/told.js';
import type { Authentication } from '../serve/authentication.js';
import { narrowingOf } from '../serve/gateway-types.js';
import { forAgent } from '../serve/visit.js';
import { find, type Look } from './look.js';

/** The caller to decide for. What it leaves out is as the asker has it. */
export interface Question {
  readonly action: string;
  readonly asset?: string | undefined;
  readonly model?: string | undefined;
  readonly use_case?: string | undefined;
  readonly principals?: readonly string[] | undefined;
  readonly accept_degraded?: boolean | undefined;
  readonly approved_actions?: readonly string[] | undefined;
}

export function policiesOf(ref: string, look: Look): Policies {
  const { standing, view } = find(ref, look);
  const { offers, error } = look.live.loadedOf(standing.promotion);
  return {
    governance: view.governance.effective,
    agent_permissions: view.agent_permissions.effective,
    assets: view.assets.map(({ id: asset }) => {
      const offer = offers.find(({ dataset }) => dataset.name === asset);
      const reason = (offer ? whyUnserved(offer) : error)?.message ?? null;
      return { asset, is_served: offer !== undefined && reason === null, reason };
    }),
  };
}

/** An operator may suppose any caller. Anyone else may only claim a model and a use case, as in a handshake. */
function callerOf(asked: Question, { vouched, isOperator }: Look, mode: Authentication['mode']): Caller {
  const { model, use_case: useCase, principals, accept_degraded: acceptsDegraded, approved_actions: approvals } = asked;
  if (!isOperator) {
    if ((principals ?? acceptsDegraded ?? approvals) !== undefined)
      throw new FluidError('withheld', 'Only an operator may name principals, accepted risks or approvals.');
    return { ...vouched, model: vouched.model ?? model, useCase: vouched.useCase ?? useCase };
  }
  const [named, unnamed] = mode === 'jwt' ? ([mode, mode] as const) : (['operator', mode] as const);
  return {
    model: model ?? vouched.model,
    useCase: useCase ?? vouched.useCase,
    principals: principals ?? vouched.principals,
    authKind: principals === undefined ? vouched.authKind : principals.length > 0 ? named : unnamed,
    acceptsDegraded: acceptsDegraded ?? vouched.acceptsDegraded,
    approvals: approvals ?? vouched.approvals,
  };
}

function offersAsked({ asset }: Question, offers: readonly Offer[], known: readonly string[]): readonly Offer[] {
  if (asset === undefined) return offers.filter(({ access }) => access.isServed);
  const named = offers.filter(({ dataset }) => dataset.name === asset);
  if (named.length > 0) return named;
  throw new FluidError('unknown-name', `The product has no asset "${asset}". ${suggest(asset, known)}`);
}

/**
 * An asset that an agent is shut out of is as one that does not exist. Unless it names one, it is answered for those that
 * it can see or, as by the gateway where it sees none, for the first.
 */
function offersOfAgent(
  { asset }: Question,
  caller: Caller,
  offers: readonly Offer[],
  open: readonly View[],
  known: readonly string[],
): readonly Offer[] {
  const knowable = offers.filter((offer) => offer.access.isServed && mayKnowOf(offer, caller));
  if (asset !== undefined) return knowable;
  const seen = knowable.filter((each) => known.includes(each.dataset.name) || open.some(({ offer }) => offer === each));
  return seen.length > 0 ? seen : knowable.slice(0, 1);
}

export function decideFor(ref: string, look: Look, asked: Question, mode: Authentication['mode']): AccessDecision {
  const { live, isOperator } = look;
  const { standing, view } = find(ref, look);
  const { offers, error } = live.loadedOf(standing.promotion);
  const caller = callerOf(asked, look, mode);
  const action = asked.action.toLowerCase();
  const narrowing = narrowingOf(live.options);
  const whole = live.viewOf(standing, look.snapshot, look.now);
  const known = view.assets.map(({ id }) => id);
  const open = viewsOpenTo(caller, offers, narrowing);
  const status = isOperator
    ? whole.status
    : statusForAgent(whole.status, open, () => whole.lineage.effective.upstreams);
  const within = isOperator ? offers : offersOfAgent(asked, caller, offers, open, known);

  function decisionOn(offer: Offer): AssetDecision {
    const denials = denialsOf(offer, caller, narrowing, { action, status: statusOfOffer(offer, status) });
    const sight = denials.length === 0 ? viewFor(offer, caller) : undefined;
    return {
      asset: offer.dataset.name,
      decision: sight ? 'allow' : 'deny',
      reasons: (isOperator ? denials : denials.slice(0, 1).map(forAgent)).map(({ is: _, ...objection }) => objection),
      columns: [...(sight?.sights ?? [])]
        .filter(([, { is }]) => isOperator || is !== 'denied')
        .map(([{ name }, seen]) => ({ name, shown_as: seen.is === 'masked' ? seen.mask.is : seen.is })),
      is_row_filtered: (sight?.rowFilters.length ?? 0) > 0,
    };
  }

  const assets = error ? [] : offersAsked(asked, within, known).map(decisionOn);
  const unserved = { reason: 'not-served', message: error?.message ?? 'No asset has opted in to the gateway.' };
  const all = assets.length > 0 ? assets.flatMap(({ reasons }) => reasons) : [unserved];
  const permissions = (offers[0] ?? standing.offers[0])?.access.permissions;
  return {
    decision: all.length === 0 ? 'allow' : 'deny',
    action,
    risk_tier: permissions ? tierOf(action, permissions) : 'high_impact',
    reasons: [...new Map(all.map((objection) => [objection.message, objection])).values()].slice(
      0,
      isOperator ? undefined : 1,
    ),
    status: view.status,
    caller: {
      model: caller.model ?? null,
      use_case: caller.useCase ?? null,
      principals: caller.principals,
      auth_kind: caller.authKind,
      accept_degraded: caller.acceptsDegraded ?? false,
      approved_actions: caller.approvals ?? [],
    },
    // A refusal tells an agent why, and not which assets there are.
    assets: assets.filter(
      ({ asset, decision }) => isOperator || decision === 'allow' || asset === asked.asset || known.includes(asset),
    ),
  };
}
