import { type Decimal, formatDecimal, parseDecimal, powerOfTen } from '../model/decimal.js';
import type { Comparison, Threshold } from '../model/rule.js';

/** An exact fraction with a positive denominator, so that one in three is never rounded before it is judged. */
export interface Ratio {
  readonly numerator: bigint;
  readonly denominator: bigint;
}

const WORDS: Readonly<Record<Comparison, string>> = {
  '=': '',
  '<>': 'other than ',
  '<': 'below ',
  '<=': 'at most ',
  '>': 'above ',
  '>=': 'at least ',
};

export function describeComparison(comparison: Comparison, limit: string): string {
  return WORDS[comparison] + limit;
}

/** The threshold as it reads after "must be". */
export function describeThreshold(threshold: Threshold, unit = ''): string {
  switch (threshold.is) {
    case 'comparison':
      return describeComparison(threshold.comparison, formatDecimal(threshold.limit) + unit);
    case 'between': {
      const [low, high] = [threshold.low, threshold.high].map((end) => formatDecimal(end) + unit);
      return threshold.inside ? `above ${low} and below ${high}` : `at most ${low} or at least ${high}`;
    }
    case 'text':
      return describeComparison(threshold.equal ? '=' : '<>', `"${threshold.text}"`);
  }
}

function order({ numerator, denominator }: Ratio, limit: Decimal): number {
  return Math.sign(Number(numerator * powerOfTen(limit.scale) - limit.units * denominator));
}

export function meets(value: Ratio, threshold: Threshold): boolean {
  switch (threshold.is) {
    case 'comparison': {
      const side = ['<', '=', '>'][order(value, threshold.limit) + 1] ?? '';
      return threshold.comparison.includes(side);
    }
    case 'between':
      return (order(value, threshold.low) > 0 && order(value, threshold.high) < 0) === threshold.inside;
    case 'text':
      return !threshold.equal;
  }
}

/** Whether the one value of a query meets a threshold. True is 1 and false is 0. */
export function answerMeets(answer: string, threshold: Threshold): boolean {
  if (threshold.is === 'text') return (answer === threshold.text) === threshold.equal;
  const value = parseDecimal(answer.replace(/^true$/, '1').replace(/^false$/, '0'));
  return value !== undefined && meets({ numerator: value.units, denominator: powerOfTen(value.scale) }, threshold);
}

/** Rounded for people, but never so far that a missed limit looks met. */
export function formatRatio(ratio: Ratio, threshold: Threshold): string {
  const value = Number(ratio.numerator) / Number(ratio.denominator);
  const spellings = [4, 7, 10, 13].map((digits) => String(Number(value.toFixed(digits))));
  return spellings.find((spelling) => answerMeets(spelling, threshold) === meets(ratio, threshold)) ?? String(value);
}
