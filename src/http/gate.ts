// What every request must pass: its Host, its Origin and its token.
import { createHash, timingSafeEqual } from 'node:crypto';
import { validateHostHeader } from '@modelcontextprotocol/server';
import type { Authentication } from '../app/serve/authentication.js';
import { vouchedFor } from '../app/serve/identity.js';
import type { Asker, Listening, Refuse, Serving } from '../app/serve/serving.js';
import type { Caller } from '../core/model/access.js';
import { auditRefusals, REFUSALS, type Refusal } from './refusals.js';

export type Verify = (token: string) => Promise<Caller | Refusal>;

export type Gate = (request: Request, refuse: Refuse, answer: (asker: Asker) => Promise<Response>) => Promise<Response>;

const BY_SHARED_TOKEN: Caller = { principals: [], authKind: 'shared-token' };

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Digests are of one length, so the comparison does not even tell how long the token is. */
function testFor(secret: string): (token: string) => boolean {
  const expected = digest(secret);
  return (token) => timingSafeEqual(digest(token), expected);
}

async function verifierOf(authentication: Authentication): Promise<Verify | undefined> {
  switch (authentication.mode) {
    case 'none':
      return undefined;

    case 'jwt':
      return (await import('./jwt.js')).jwtVerifier(authentication);

    case 'shared-token': {
      const isShared = testFor(authentication.token);
      return async (token) => (isShared(token) ? BY_SHARED_TOKEN : 'invalid-bearer-token');
    }
  }
}

function preflight({ headers }: Request): Response {
  return new Response(null, {
    status: 204,
    headers: {
      'access-control-allow-methods': 'GET, POST, DELETE',
      'access-control-allow-headers': headers.get('access-control-request-headers') ?? '',
    },
  });
}

export async function createGate(serving: Serving, listening: Listening): Promise<Gate> {
  const { identity } = serving;
  const { allowHosts, allowOrigins, authentication, operators } = listening;
  const verify = await verifierOf(authentication);
  const isOperators = operators?.token === undefined ? undefined : testFor(operators.token);
  const audit = auditRefusals(serving, () => performance.now());

  async function turnAway(reason: Refusal, refuse: Refuse): Promise<Response> {
    await audit(reason);
    const [status, message] = REFUSALS[reason];
    const challenge = reason === 'missing-bearer-token' ? 'Bearer' : 'Bearer error="invalid_token"';
    return refuse(status, reason, message, status === 401 ? { 'www-authenticate': challenge } : {});
  }

  async function identify({ headers }: Request): Promise<Asker | Refusal> {
    const token = /^bearer +(.+)$/i.exec(headers.get('authorization') ?? '')?.[1];
    if (token !== undefined && isOperators?.(token))
      return { vouched: vouchedFor(identity, verify && BY_SHARED_TOKEN), isOperator: true };
    if (verify === undefined) {
      if (token !== undefined && isOperators) return 'invalid-bearer-token';
      return { vouched: vouchedFor(identity), isOperator: operators?.isEveryone ?? false };
    }
    const verdict = token === undefined ? 'missing-bearer-token' : await verify(token);
    if (typeof verdict === 'string') return verdict;
    const isOperator = verdict.principals.some((name) => operators?.principals.includes(name.toLowerCase()));
    return { vouched: vouchedFor(identity, verdict), isOperator };
  }

  const authenticate: Gate = async (request, refuse, answer) => {
    const asker = await identify(request);
    return typeof asker === 'string' ? turnAway(asker, refuse) : answer(asker);
  };

  return async (request, refuse, answer) => {
    const [host, origin] = [request.headers.get('host'), request.headers.get('origin')];
    if (!validateHostHeader(host, [...allowHosts]).ok) return turnAway('host-not-allowed', refuse);
    // Another port of this machine is another site: any page that is served there could otherwise read the data.
    if (origin === null || URL.parse(origin)?.host === host) return authenticate(request, refuse, answer);
    if (!allowOrigins.includes(origin)) return turnAway('origin-not-allowed', refuse);

    const response = request.method === 'OPTIONS' ? preflight(request) : await authenticate(request, refuse, answer);
    response.headers.set('access-control-allow-origin', origin);
    response.headers.set('access-control-expose-headers', 'mcp-session-id, www-authenticate, etag, x-request-id');
    response.headers.append('vary', 'origin');
    return response;
  };
}
