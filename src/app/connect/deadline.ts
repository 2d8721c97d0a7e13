import { FluidError, hasCode } from '../../core/diagnostics/errors.js';
import { approximateLength, type Duration, parseDuration } from '../../core/model/duration.js';
import type { CheckOptions } from '../check/request.js';

/** A timer cannot be set for longer. */
export const MAX_MILLISECONDS = 2 ** 31 - 1;

/** Gives work a signal that the caller's own or the timeout sets off. */
export async function withDeadline<T>(
  { timeout, signal }: Pick<CheckOptions, 'timeout' | 'signal'>,
  work: (signal: AbortSignal | undefined) => Promise<T>,
): Promise<T> {
  if (timeout === undefined) return work(signal);
  const span = parseDuration(/^[\d.]+$/.test(String(timeout)) ? `${timeout} s` : String(timeout));
  if (span === undefined || approximateLength(span) === 0)
    throw new FluidError('usage', `"${timeout}" is not a timeout. Write seconds, or a span such as 90s or 5m.`);
  return withinSpan(span, `The work ran past --timeout ${span.text}`, signal, work);
}

/** `overrun` says, for the error, what ran past which limit. */
export async function withinSpan<T>(
  span: Duration,
  overrun: string,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort('timeout'), Math.min(approximateLength(span), MAX_MILLISECONDS));
  try {
    return await work(AbortSignal.any([deadline.signal, ...(signal ? [signal] : [])]));
  } catch (error) {
    if (!hasCode(error, 'interrupted') || !deadline.signal.aborted || signal?.aborted) throw error;
    throw new FluidError('timeout', `${overrun}, and was cancelled.`, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}
