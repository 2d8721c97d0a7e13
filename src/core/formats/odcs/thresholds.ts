import { decimal, parseDecimal, powerOfTen } from '../../model/decimal.js';
import type { Comparison, Threshold } from '../../model/rule.js';
import type { Entry } from '../entry.js';

export const COMPARISONS: Readonly<Record<string, Comparison>> = {
  mustBe: '=',
  mustNotBe: '<>',
  mustBeGreaterThan: '>',
  mustBeGreaterOrEqualTo: '>=',
  mustBeLessThan: '<',
  mustBeLessOrEqualTo: '<=',
};

export const OPERATORS = [...Object.keys(COMPARISONS), 'mustBeBetween', 'mustNotBeBetween'];

/** Undefined when the operand is of the wrong shape, which is then a finding. */
export function readThreshold(rule: Entry, operator: string): Threshold | undefined {
  const operand = rule.get(operator);
  const comparison = COMPARISONS[operator];
  if (comparison === undefined) {
    const [low, high, ...surplus] = operand.items().map((end) => end.decimal());
    const isOrdered = low && high && low.units * powerOfTen(high.scale) < high.units * powerOfTen(low.scale);
    if (isOrdered && surplus.length === 0) return { is: 'between', inside: operator === 'mustBeBetween', low, high };
    operand.report('invalid-value', `${operator} takes two numbers, the smaller first.`);
    return undefined;
  }
  if (comparison === '=' || comparison === '<>') {
    if (operand.isFlag) return { is: 'comparison', comparison, limit: decimal(operand.flag() ? 1n : 0n) };
    const text = operand.text() ?? '';
    if (parseDecimal(text) === undefined) return { is: 'text', equal: comparison === '=', text };
  }
  const limit = operand.decimal();
  return limit && { is: 'comparison', comparison, limit };
}
