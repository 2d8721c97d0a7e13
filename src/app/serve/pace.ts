// How often a caller may call, how many queries run at once, and for how long.
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Caller } from '../../core/model/access.js';
import type { Variables } from '../../core/model/variable.js';
import { withinSpan } from '../connect/deadline.js';
import { type GatewayOptions, QUERY_TIMEOUT_SECONDS } from './gateway-types.js';
import { Refusal } from './visit.js';

const MAX_WAITING = 1000;

export interface Pace {
  /** Throws past the rate. A model's name is a claim, so callers without a principal share one count. */
  admit(caller: Caller, now: Date): void;
  inTurn<T>(work: () => Promise<T>): Promise<T>;
}

export function inQueryTime<T>(
  { queryTimeoutSeconds: seconds = QUERY_TIMEOUT_SECONDS }: GatewayOptions,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const span = { months: 0, milliseconds: seconds * 1000, text: `${seconds} s` };
  return withinSpan(span, `The query ran past its limit of ${span.text}`, signal, work);
}

export function createPace(variables: Variables): Pace {
  function setting(name: string, usual: number, least: number): number {
    const value = Number(variables[name] || usual);
    if (Number.isFinite(value) && value >= least) return value;
    throw new FluidError('usage', `${name} must be a number, ${least} or more.`);
  }
  const rate = setting('FLUID_MCP_RATE_LIMIT', 600, 0);
  const seconds = setting('FLUID_MCP_RATE_WINDOW_SECONDS', 60, 0.1);
  let free = setting('FLUID_MCP_MAX_CONCURRENCY', 4, 0) || Infinity;
  const waiting: (() => void)[] = [];
  const counts = new Map<string | undefined, number>();
  let windowEnd = 0;
  return {
    admit({ principals: [principal] }, now) {
      if (rate === 0) return;
      if (now.getTime() >= windowEnd) {
        counts.clear();
        windowEnd = now.getTime() + seconds * 1000;
      }
      const count = (counts.get(principal) ?? 0) + 1;
      counts.set(principal, count);
      if (count > rate)
        throw new Refusal('RateLimitExceeded', 'rate-limit', `The limit is ${rate} calls in ${seconds} s.`);
    },
    async inTurn(work) {
      if (waiting.length >= MAX_WAITING)
        throw new Refusal('RateLimitExceeded', 'busy', 'Too many queries are waiting.');
      if (free >= 1) free -= 1;
      else await new Promise<void>((resolve) => waiting.push(resolve));
      try {
        return await work();
      } finally {
        const next = waiting.shift();
        if (next) next();
        else free += 1;
      }
    },
  };
}
