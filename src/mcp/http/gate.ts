// What every request must pass: its Host, its Origin and its token.
import { createHash, timingSafeEqual } from 'node:crypto';
import { validateHostHeader } from '@modelcontextprotocol/server';
import type { Authentication } from '../../app/serve/authentication.js';
import type { Listening, Serving } from '../../app/serve/serving.js';
import type { Caller } from '../../core/model/access.js';
import { vouchedFor } from '../identity.js';
import { failure } from './failure.js';
import { auditRefusals, REFUSALS, type Refusal } from './refusals.js';

export type Verify = (token: string) => Promise<Caller | Refusal>;

type Gate = (request: Request, answer: (vouched: Caller) => Promise<Response>) => Promise<Response>;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

async function verifierOf(authentication: Authentication): Promise<Verify | undefined> {
  switch (authentication.mode) {
    case 'none':
      return undefined;

    case 'jwt':
      return (await import('./jwt.js')).jwtVerifier(authentication);

    case 'shared-token': {
      // Digests are of one length, so the comparison does not even tell how long the token is.
      const expected = digest(authentication.token);
      return async (token) =>
        timingSafeEqual(digest(token), expected)
          ? { principals: [], authKind: 'shared-token' }
          : 'invalid-bearer-token';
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
  const { allowHosts, allowOrigins, authentication } = listening;
  const verify = await verifierOf(authentication);
  const audit = auditRefusals(serving, () => performance.now());

  async function refuse(reason: Refusal): Promise<Response> {
    await audit(reason);
    const [status, message] = REFUSALS[reason];
    const challenge = reason === 'missing-bearer-token' ? 'Bearer' : 'Bearer error="invalid_token"';
    return failure(status, `${reason}: ${message}`, {
      headers: status === 401 ? { 'www-authenticate': challenge } : {},
    });
  }

  const authenticate: Gate = async (request, answer) => {
    if (verify === undefined) return answer(vouchedFor(serving.identity));
    const token = /^bearer +(.+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
    const verdict = token === undefined ? 'missing-bearer-token' : await verify(token);
    return typeof verdict === 'string' ? refuse(verdict) : answer(vouchedFor(serving.identity, verdict));
  };

  return async (request, answer) => {
    const [host, origin] = [request.headers.get('host'), request.headers.get('origin')];
    if (!validateHostHeader(host, [...allowHosts]).ok) return refuse('host-not-allowed');
    // Another port of this machine is another site: any page that is served there could otherwise read the data.
    if (origin === null || URL.parse(origin)?.host === host) return authenticate(request, answer);
    if (!allowOrigins.includes(origin)) return refuse('origin-not-allowed');

    const response = request.method === 'OPTIONS' ? preflight(request) : await authenticate(request, answer);
    response.headers.set('access-control-allow-origin', origin);
    response.headers.set('access-control-expose-headers', 'mcp-session-id, www-authenticate');
    response.headers.append('vary', 'origin');
    return response;
  };
}
