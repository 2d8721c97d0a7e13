import { type Digits, type IntegerWidth, integerRange } from '../../model/column-type.js';
import { type Decimal, decimal, formatDecimal, parseDecimal, powerOfTen, stepsAround } from '../../model/decimal.js';
import type { Comparison } from '../../model/rule.js';
import { and, call, cast, FALSE, isIn, not, type Sql, sql, TRUE, text } from '../../sql/sql.js';
import { Unrunnable } from '../unrunnable.js';
import { isPlainMultiple } from './plain-decimal.js';
import type { Value } from './value.js';

/** An engine type whose values are whole numbers of steps of `10^-scale`. */
export type ExactType = IntegerWidth | Digits;

export function readLimit(limit: string): Decimal {
  const value = parseDecimal(limit);
  if (value === undefined) throw new Unrunnable('errored', `"${limit}" is not a number.`);
  return value;
}

function grid(type: ExactType): { scale: number; min: bigint; max: bigint } {
  if ('bits' in type) return { scale: 0, ...integerRange(type) };
  const max = powerOfTen(type.precision) - 1n;
  return { scale: type.scale, min: -max, max };
}

function literal(steps: bigint, type: ExactType): Sql {
  return cast(text(formatDecimal(decimal(steps, grid(type).scale))), type);
}

/** The limit is moved onto the type's own steps, so the engine never widens either side to a double. */
function compareExact(value: Sql, type: ExactType, comparison: Comparison, limit: Decimal): Sql {
  const { scale, min, max } = grid(type);
  const { floor, ceiling } = stepsAround(limit, scale);
  const atLeast = (steps: bigint): Sql => {
    if (steps <= min) return TRUE;
    return steps > max ? FALSE : sql`(${value} >= ${literal(steps, type)})`;
  };
  switch (comparison) {
    case '>=':
      return atLeast(ceiling);
    case '>':
      return atLeast(floor + 1n);
    case '<':
      return not(atLeast(ceiling));
    case '<=':
      return not(atLeast(floor + 1n));
    case '=':
      return and(atLeast(ceiling), not(atLeast(floor + 1n)));
    case '<>':
      return not(compareExact(value, type, '=', limit));
  }
}

/** Whether a value held as `type` lies within the range of `target`. */
export function liesWithin(value: Sql, type: ExactType, target: ExactType): Sql {
  const { scale, min, max } = grid(target);
  return and(
    compareExact(value, type, '>=', decimal(min, scale)),
    compareExact(value, type, '<=', decimal(max, scale)),
  );
}

export function exactNumber(parsed: Sql, type: ExactType): Value {
  const { scale, min, max } = grid(type);
  const isInteger = 'bits' in type;
  const canonical = isInteger ? cast(parsed, 'text') : call('plainDecimal', cast(parsed, 'text'));
  const onGrid = (value: Decimal | undefined): bigint[] => {
    const steps = value && stepsAround(value, scale);
    return steps && steps.floor === steps.ceiling && steps.floor >= min && steps.floor <= max ? [steps.floor] : [];
  };
  return {
    parsed,
    typed: parsed,
    key: parsed,
    keyKind: isInteger && max < 2n ** 127n ? 'integer' : JSON.stringify(type),
    canonical,
    approximate: cast(parsed, 'double'),
    compare: (comparison, limit) => compareExact(parsed, type, comparison, readLimit(limit)),
    isOneOf: (choices) =>
      isIn(
        parsed,
        choices.flatMap((choice) => onGrid(parseDecimal(choice))).map((steps) => literal(steps, type)),
      ),
    isMultipleOf(step) {
      const [steps] = onGrid(step);
      return steps === undefined ? isPlainMultiple(canonical, step) : sql`(${parsed} % ${literal(steps, type)} = 0)`;
    },
  };
}
