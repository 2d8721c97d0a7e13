// Who a caller is, from the operator's word, a token and its own claim.
import type { Caller } from '../../core/model/access.js';
import type { FixedIdentity } from './serving.js';

/** A name goes into the audit, so a client may not make it as long as it likes. */
const LONGEST_NAME = 256;
/** The first is for clients that hold an extension's name to the protocol's form, as Python's does. */
const CLAIM_PLACES = [
  ['extensions', 'fluid-contracts/identity'],
  ['extensions', 'fluid'],
  ['experimental', 'fluid'],
];

export function member(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
}

/** What the operator, and the token if there is one, vouch for. A token knows its bearer better than a flag does. */
export function vouchedFor({ model, useCase, principals, ...fixed }: FixedIdentity, token?: Caller): Caller {
  const approvals = [...(fixed.approvals ?? []), ...(token?.approvals ?? [])];
  return {
    ...((fixed.acceptsDegraded || token?.acceptsDegraded) && { acceptsDegraded: true }),
    ...(approvals.length > 0 && { approvals }),
    model: token?.model ?? model,
    useCase: token?.useCase ?? useCase,
    principals: token?.authKind === 'jwt' ? token.principals : principals,
    authKind: token?.authKind ?? (principals.length > 0 ? 'operator' : 'none'),
  };
}

/** What a client claims in its capabilities fills only what nobody has vouched for. */
export function withClaim(vouched: Caller, capabilities: unknown): Caller {
  const blocks = CLAIM_PLACES.map((path) => path.reduce(member, capabilities));
  const claimed = (...keys: readonly string[]): string | undefined =>
    blocks
      .flatMap((block) => keys.map((key) => member(block, key)))
      .map((value) => (typeof value === 'string' ? value.trim().slice(0, LONGEST_NAME) : ''))
      .find((name) => name !== '');
  return {
    ...vouched,
    model: vouched.model ?? claimed('model'),
    useCase: vouched.useCase ?? claimed('useCase', 'use_case'),
  };
}
