import { createRemoteJWKSet, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from 'jose';
import type { ClaimNames, JwtSettings } from '../app/serve/authentication.js';
import { member } from '../app/serve/identity.js';
import type { Caller } from '../core/model/access.js';
import type { Verify } from './gate.js';
import type { Refusal } from './refusals.js';

const CLOCK_TOLERANCE_SECONDS = 5;

class KeysUnavailable extends Error {}

/** A name keeps its prefix only if that is of the claim's own kind, so that no group can be named like a user. */
function principal(name: string, kind: string, ...others: readonly string[]): string {
  return [kind, ...others].some((each) => name.toLowerCase().startsWith(`${each}:`)) ? name : `${kind}:${name}`;
}

function callerOf(payload: JWTPayload, claims: ClaimNames): Caller {
  const stated = (claim: string): unknown =>
    member(payload, claim) ?? claim.split('.').reduce<unknown>(member, payload);
  function texts(claim: string | undefined, most = Number.POSITIVE_INFINITY): string[] {
    if (claim === undefined) return [];
    const values = [stated(claim) ?? []].flat();
    // Passing over a claim would leave its place to the handshake, or lift a restriction on a group.
    if (values.length > most || !values.every((value) => typeof value === 'string'))
      throw new errors.JWTClaimValidationFailed('A claim has the wrong type.', payload, claim);
    return values.filter((value) => value !== '').sort();
  }
  return {
    model: texts(claims.model, 1)[0],
    useCase: texts(claims.use_case, 1)[0],
    principals: [
      ...texts(claims.sub, 1).map((name) => principal(name, 'user', 'serviceaccount')),
      ...texts(claims.groups).map((name) => principal(name, 'group')),
      ...texts(claims.roles).map((name) => principal(name, 'role')),
    ],
    authKind: 'jwt',
    acceptsDegraded: stated(claims.accept_degraded) === true,
    approvals: texts(claims.approved_actions),
  };
}

function refusalFor(error: unknown): Refusal {
  if (error instanceof KeysUnavailable) return 'jwks-unavailable';
  if (error instanceof errors.JWTExpired) return 'expired-token';
  return error instanceof errors.JWTClaimValidationFailed ? 'invalid-token-claims' : 'invalid-bearer-token';
}

export function jwtVerifier({ issuer, audience, jwksUrl, algorithms, claims }: JwtSettings): Verify {
  const keys = createRemoteJWKSet(new URL(jwksUrl));
  const keyOf: JWTVerifyGetKey = (header, token) =>
    keys(header, token).catch((cause: unknown) => {
      const isTheTokens = cause instanceof errors.JWKSNoMatchingKey || cause instanceof errors.JWKSMultipleMatchingKeys;
      throw isTheTokens ? cause : new KeysUnavailable(undefined, { cause });
    });
  const options = {
    issuer,
    audience,
    algorithms: [...algorithms],
    requiredClaims: ['exp'],
    clockTolerance: CLOCK_TOLERANCE_SECONDS,
  };
  return (token) =>
    jwtVerify(token, keyOf, options)
      .then(({ payload }) => callerOf(payload, claims))
      .catch(refusalFor);
}
