// Answers with their ETags, and problems as RFC 9457 has them.
import { hash } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import type { Refuse } from '../app/serve/serving.js';
import { FluidError } from '../core/diagnostics/errors.js';
import type { Problem } from '../core/model/http-api.js';
import { Written } from './route.js';
import { WholeResponse } from './whole-response.js';

/** Status changes with no warning, so a cache must always ask again. */
const HEADERS = { 'cache-control': 'private, no-cache', 'x-content-type-options': 'nosniff' };

const tags = new WeakMap<Written['steady'], string>();

function tagOf(steady: Written['steady']): string {
  const tag = tags.get(steady) ?? `"${hash('sha256', steady.text, 'base64url').slice(0, 27)}"`;
  tags.set(steady, tag);
  return tag;
}

/** The tag is weak, since a view's time and age are no part of it. */
export function tagged(request: Request, { text, steady }: Written, headers: Record<string, string>): Response {
  const tag = tagOf(steady);
  const known = request.headers.get('if-none-match');
  const all = { ...HEADERS, ...headers, etag: `W/${tag}` };
  const isKnown = request.method !== 'POST' && known !== null && (known === '*' || known.includes(tag));
  return isKnown ? new Response(null, { status: 304, headers: all }) : new WholeResponse(text, 200, all);
}

export const asWritten = (text: string): Written => new Written({ text, steady: { text } });

export function json(request: Request, answer: unknown, headers: Record<string, string> = {}): Response {
  const written = answer instanceof Written ? answer : asWritten(JSON.stringify(answer));
  return tagged(request, written, { 'content-type': 'application/json', ...headers });
}

export const problem: Refuse = (status, code, detail, headers) => {
  const body: Problem = { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail, code };
  const all = { ...HEADERS, 'content-type': 'application/problem+json', ...headers };
  return new WholeResponse(JSON.stringify(body), status, all);
};

const OF_REQUESTS = new Map([
  ['usage', 400],
  ['withheld', 403],
  ['unknown-product', 404],
  ['unknown-name', 404],
]);

/** Any other failure may quote an address or a path, so only the log has its words. */
export function problemOf(error: unknown, log: (error: unknown) => void): Response {
  const status = error instanceof FluidError ? OF_REQUESTS.get(error.code) : undefined;
  if (error instanceof FluidError && status !== undefined) return problem(status, error.code, error.message, {});
  log(error);
  return error instanceof FluidError
    ? problem(503, error.code, "The state cannot be read. The server's log says why.", { 'retry-after': '5' })
    : problem(500, 'internal', 'The server failed. Its log says why.', {});
}
