// One request and the head of its reply. Not `fetch`, which cannot be held to an address that was vetted.
import { type IncomingMessage, request as requestPlain } from 'node:http';
import { request as requestSecure } from 'node:https';
import type { LookupFunction } from 'node:net';
import type { HostAddress, HttpRequest } from '../../../api/http.js';

export interface Hop {
  readonly url: URL;
  readonly method: string;
  readonly body: string | undefined;
  readonly authorization: string | undefined;
}

function lookupAmong(addresses: readonly HostAddress[]): LookupFunction {
  return (_, { all }, done) =>
    // Node loses the error of a connection that fails before the socket has its listeners.
    setImmediate(() => done(null, all ? [...addresses] : (addresses[0]?.address ?? ''), addresses[0]?.family));
}

export async function exchange(
  { url, method, body, authorization }: Hop,
  { headers, patienceMilliseconds, signal, vet }: HttpRequest,
): Promise<IncomingMessage> {
  const addresses = await vet?.(url.hostname.replace(/^\[|\]$/g, ''));
  const options = {
    method,
    headers: { 'user-agent': 'fluid-contracts', ...headers, ...(authorization && { authorization }) },
    // A connection from a pool would not have been vetted for this request.
    agent: false,
    timeout: patienceMilliseconds,
    ...(addresses && { lookup: lookupAmong(addresses) }),
    ...(signal && { signal }),
  };
  return new Promise((resolve, reject) => {
    let reply: IncomingMessage | undefined;
    const request = (url.protocol === 'https:' ? requestSecure : requestPlain)(url, options, (head) => {
      reply = head;
      resolve(head);
    });
    request.on('error', reject).on('timeout', () => {
      (reply ?? request).destroy(Object.assign(new Error('silence'), { code: 'ETIMEDOUT' }));
    });
    request.end(body);
  });
}
