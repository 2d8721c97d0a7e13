// A target has one type for a column, where a contract may have a logical and a physical one.
import { type ColumnType, type IntegerWidth, integerRange } from '../../model/column-type.js';
import type { Column } from '../../model/contract.js';
import { parseDecimal, stepsAround } from '../../model/decimal.js';
import type { ColumnPromises } from '../../model/promises.js';

/** Tables have the physical type, and rows in a program the logical. */
export type View = 'physical' | 'logical';

/** The type to write, and the other one where that says more. */
export function heldType({ type, storedAs }: Column, view: View): { type: ColumnType; storedAs?: ColumnType } {
  if (storedAs === undefined) return { type };
  if (type.kind === 'integer' && storedAs.kind === 'number') {
    if (storedAs.digits?.scale !== 0) return { type, storedAs };
    return type.width ? { type: storedAs, storedAs: type } : { type: storedAs };
  }
  if (type.kind === 'timestamp' && storedAs.kind === 'date') return { type: { ...type, kind: 'date' } };
  if (type.kind === 'string' && (storedAs.kind === 'uuid' || view === 'physical')) return { type: storedAs };
  return view === 'physical' ? { type: storedAs, storedAs: type } : { type, storedAs };
}

export function memberOf({ children }: Column, role: 'item' | 'key' | 'value'): Column | undefined {
  return children.find((child) => child.role === role);
}

export function fieldsOf({ children }: Column): Column[] {
  return children.filter(({ role }) => role === 'field');
}

/** Whether a timestamp is a moment, and not what a wall clock shows. */
export function isInstant({ typeName = '' }: Column, { hasZone }: ColumnPromises): boolean {
  return hasZone ?? !/ntz|without time zone|^(small)?datetime2?\b/i.test(typeName);
}

export interface Span {
  readonly min: bigint;
  readonly max: bigint;
}

export const LONG = integerRange({ signed: true, bits: 64 });

export function covers(outer: Span, inner: Span): boolean {
  return outer.min <= inner.min && inner.max <= outer.max;
}

/** The integers to make room for: 64 bits unless a width or a bound asks for others. `isOpen` where more are valid. */
export function spanOf(width: IntegerWidth | undefined, promises: ColumnPromises): Span & { isOpen: boolean } {
  if (width) return { ...integerRange(width), isOpen: false };
  const [low, high] = [promises.minimum, promises.maximum].map((limit) => {
    const value = limit && parseDecimal(limit.value);
    return value && stepsAround(value, 0).floor;
  });
  return {
    min: low !== undefined && low < LONG.min ? low : LONG.min,
    max: high !== undefined && high > LONG.max ? high : LONG.max,
    isOpen: low === undefined || high === undefined,
  };
}

/** The precision of a decimal that holds them all. */
export function digitsOf({ min, max }: Span): number {
  return String(max > -min ? max : -min).length;
}
