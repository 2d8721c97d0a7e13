// One caller's standing with each expose, for one call.

import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Caller } from '../../core/model/access.js';
import type { Offer, View } from '../../core/model/offer.js';
import type { RuntimeView } from '../../core/model/runtime-view.js';
import type { ProductStatus } from '../../core/model/status.js';
import { listed } from '../../core/model/wording.js';
import { type Decision, decide, type Narrowing, viewsOpenTo } from '../../core/policy/decide.js';
import type { Denial } from '../../core/policy/denial.js';
import { statusOfOffer } from '../../core/status/lifecycle.js';
import { statusForAgent } from '../../core/status/told.js';
import type { Roster } from './roster.js';

/** An answer of no. `error` is one of the reference CLI's kinds. */
export class Refusal extends Error {
  readonly error: string;
  readonly reason: string;

  constructor(error: string, reason: string, message: string) {
    super(message);
    this.error = error;
    this.reason = reason;
  }
}

export interface Visit extends Pick<Roster, 'offers' | 'nameOf'>, Pick<Errand, 'statusOf' | 'viewOf'> {
  readonly caller: Caller;
  /** Of those that the caller may read. */
  readonly views: readonly View[];
  /** Those that the call is about. It is audited for each, and charged to each. */
  readonly touched: Set<Offer>;
  denials(): Denial[];
  /** Of an action other than the call's own. */
  denialOf(offer: Offer, action: string): Denial | undefined;
  /** Throws the denial. */
  enter(offer: Offer): View;
  /** The expose of this name or, without a name, the only one. */
  find(expose: string | undefined): Offer | undefined;
}

export interface Errand {
  readonly caller: Caller;
  readonly action: string;
  readonly narrowing: Narrowing;
  /** Both are undefined for what is not promoted. */
  statusOf(offer: Offer): ProductStatus | undefined;
  viewOf(offer: Offer): RuntimeView | undefined;
}

/** Why a policy cannot be enforced may name what it hides. */
export const forAgent = (denial: Denial): Denial =>
  denial.reason === 'unenforced-policy'
    ? { ...denial, message: 'Its policy cannot be enforced. The operator can see why.' }
    : denial;

export function openVisit({ offers, called, nameOf }: Roster, errand: Errand): Visit {
  const { caller, action, narrowing } = errand;
  const statuses = new Map<Offer, ProductStatus | undefined>();
  function toldOf(offer: Offer): ProductStatus | undefined {
    const status = errand.statusOf(offer);
    if (!status?.causes?.length) return status;
    const own = offers.filter(({ contract }) => contract === offer.contract);
    const upstreams = () => errand.viewOf(offer)?.lineage.effective.upstreams ?? [];
    return statusForAgent(status, viewsOpenTo(caller, own, narrowing), upstreams);
  }
  function statusOf(offer: Offer): ProductStatus | undefined {
    if (!statuses.has(offer)) statuses.set(offer, statusOfOffer(offer, toldOf(offer)));
    return statuses.get(offer);
  }
  const decisions = new Map<Offer, Decision>();
  const touched = new Set<Offer>();
  let open: View[] | undefined;
  function decisionOn(offer: Offer): Decision {
    const decision = decisions.get(offer) ?? decide(offer, caller, narrowing, { action, status: statusOf(offer) });
    decisions.set(offer, decision);
    return decision;
  }
  const views = (): View[] =>
    (open ??= offers.map(decisionOn).flatMap((decision) => (decision.is === 'allow' ? [decision.view] : [])));
  return {
    caller,
    offers,
    get views() {
      return views();
    },
    touched,
    nameOf,
    statusOf,
    viewOf: errand.viewOf,
    denials: () => offers.map(decisionOn).filter((decision) => decision.is === 'deny'),
    enter(offer) {
      touched.add(offer);
      const decision = decisionOn(offer);
      if (decision.is === 'allow') return decision.view;
      throw new Refusal('AgentPolicyDenied', decision.reason, forAgent(decision).message);
    },
    denialOf(offer, other) {
      const decision = decide(offer, caller, narrowing, { action: other, status: statusOf(offer) });
      return decision.is === 'deny' ? forAgent(decision) : undefined;
    },
    find(expose) {
      if (offers.length === 0)
        throw new Refusal(
          'AgentPolicyDenied',
          'not-served',
          'No expose is served now. Its contract is invalid or has not opted in, or its status cannot be read.',
        );
      if (expose === undefined) return offers.length === 1 || views().length === 0 ? offers[0] : undefined;
      const [offer, ...others] = called(expose);
      if (offer && others.length === 0) return offer;
      if (offer)
        throw new FluidError(
          'ambiguous-input',
          `Several exposes are called so. Name one of ${listed(called(expose).map(nameOf))}.`,
        );
      throw new FluidError(
        'unknown-name',
        `No expose "${expose}" is served. ${suggest(
          expose,
          views().map((view) => nameOf(view.offer)),
        )}`,
      );
    },
  };
}

export const enterNamed = (visit: Visit, expose: string | undefined): View => visit.enter(offerNamed(visit, expose));

export function offerNamed(visit: Visit, expose: string | undefined): Offer {
  const offer = visit.find(expose);
  if (offer) return offer;
  const names = visit.views.map((view) => visit.nameOf(view.offer));
  throw new FluidError('ambiguous-input', `Name an expose in the argument "expose": ${listed(names, 30)}.`);
}
