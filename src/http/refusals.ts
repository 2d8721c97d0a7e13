import type { Serving } from '../app/serve/serving.js';

/** Why a request was turned away, with its status and what the client is told. */
export const REFUSALS = {
  'host-not-allowed': [403, 'This server does not answer to that name. Its operator can add it to --allow-hosts.'],
  'origin-not-allowed': [403, 'Pages of that origin may not call. The operator can add it to --allow-origins.'],
  'missing-bearer-token': [401, 'Send the header "Authorization: Bearer TOKEN".'],
  'invalid-bearer-token': [401, 'The token could not be verified.'],
  'expired-token': [401, 'The token has expired.'],
  'invalid-token-claims': [401, "The token's issuer, audience or times are wrong, or a claim has the wrong type."],
  'jwks-unavailable': [503, "The issuer's keys could not be fetched from FLUID_MCP_JWT_JWKS_URL."],
} as const;

export type Refusal = keyof typeof REFUSALS;

const MOST_IN_A_MINUTE = 10;
const MINUTE = 60_000;

/** A stranger must not be able to fill the audit, nor to hide one kind of refusal behind a flood of another. */
export function auditRefusals(
  { gateway, notice }: Pick<Serving, 'gateway' | 'notice'>,
  milliseconds: () => number,
): (reason: Refusal) => Promise<void> {
  const minutes = new Map<Refusal, { readonly start: number; readonly count: number }>();
  return async (reason) => {
    const [now, last] = [milliseconds(), minutes.get(reason)];
    const minute = last && now - last.start < MINUTE ? { ...last, count: last.count + 1 } : { start: now, count: 1 };
    minutes.set(reason, minute);
    if (minute.count === MOST_IN_A_MINUTE + 1)
      notice(
        `Over ${MOST_IN_A_MINUTE} requests were refused for ${reason}. The rest of this minute's are not audited.`,
      );
    if (minute.count > MOST_IN_A_MINUTE) return;
    await gateway.refuse(reason).catch((error: unknown) => notice(`A refusal was not audited: ${String(error)}`));
  };
}
