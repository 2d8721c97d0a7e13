// Which of two thresholds is harder to meet.
import { compareDecimals, type Decimal } from '../model/decimal.js';
import type { Threshold } from '../model/rule.js';

interface End {
  readonly limit: Decimal;
  readonly isOpen: boolean;
}

/** The values that meet a threshold, where they are one interval. */
function intervalOf(threshold: Threshold | undefined): { low?: End | undefined; high?: End | undefined } | undefined {
  if (threshold?.is === 'between')
    return threshold.inside
      ? { low: { limit: threshold.low, isOpen: true }, high: { limit: threshold.high, isOpen: true } }
      : undefined;
  if (threshold?.is !== 'comparison' || threshold.comparison === '<>') return undefined;
  const end = { limit: threshold.limit, isOpen: !threshold.comparison.includes('=') };
  return {
    low: threshold.comparison.startsWith('<') ? undefined : end,
    high: threshold.comparison.startsWith('>') ? undefined : end,
  };
}

/** Above 0 where `after` admits only some of what `before` did, below 0 where it admits all that and more. */
export function strictness(before: Threshold | undefined, after: Threshold | undefined): number | undefined {
  const [was, is] = [intervalOf(before), intervalOf(after)];
  if (!was || !is) return undefined;
  const tighter = (old: End | undefined, now: End | undefined, sign: number): number =>
    old && now
      ? sign * compareDecimals(now.limit, old.limit) || Number(now.isOpen) - Number(old.isOpen)
      : Number(!!now) - Number(!!old);
  const [low, high] = [tighter(was.low, is.low, 1), tighter(was.high, is.high, -1)];
  return low * high < 0 ? undefined : low + high;
}
