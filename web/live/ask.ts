import type { Problem } from '../../src/core/model/http-api.js';

const PATIENCE = 10_000;

/** `status` is 0 where no answer came from fluid. */
export type Failure = Pick<Problem, 'status' | 'code' | 'detail'>;

export type Answer<T> = { readonly value: T; readonly text: string } | { readonly failure: Failure };

const UNREACHABLE: Failure = { status: 0, code: 'unreachable', detail: 'The server cannot be reached.' };

/** Whether it says nothing of the question, so that the last answer may be kept, as an old one. */
export const isOutage = ({ status }: Failure): boolean => status === 0 || status >= 500;

export const routeOf = (ref: string, rest: string): string => `/products/${encodeURIComponent(ref)}/${rest}`;

/** Calls the API, by POST where there is a body. */
export async function ask<T>(route: string, token: string | null, body?: string): Promise<Answer<T>> {
  try {
    const response = await fetch(`/api/v0${route}`, {
      headers: {
        ...(token !== null && { authorization: `Bearer ${token}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
      },
      ...(body !== undefined && { method: 'POST', body }),
      signal: AbortSignal.timeout(PATIENCE),
    });
    const text = await response.text();
    if (response.ok) return { value: JSON.parse(text), text };
    const isOurs = response.headers.get('content-type')?.startsWith('application/problem+json');
    return { failure: isOurs ? JSON.parse(text) : UNREACHABLE };
  } catch {
    return { failure: UNREACHABLE };
  }
}
