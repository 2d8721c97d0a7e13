import { compareDecimals } from '../../model/decimal.js';
import { type ColumnPromises, tightness } from '../../model/promises.js';

/** Both sets of promises as one; undefined where one set has no room for them, as with two formats. */
export function combinePromises(a: ColumnPromises, b: ColumnPromises): ColumnPromises | undefined {
  if (a.format !== undefined && b.format !== undefined && a.format !== b.format) return undefined;
  if (a.multipleOf && b.multipleOf && compareDecimals(a.multipleOf, b.multipleOf) !== 0) return undefined;
  const both = { ...a, ...b };
  for (const side of ['minimum', 'maximum'] as const) {
    const [first, second] = [a[side], b[side]];
    if (first === undefined || second === undefined) continue;
    const order = tightness(side, first, second);
    if (order === undefined) return undefined;
    both[side] = order > 0 ? first : second;
  }
  for (const size of ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'] as const) {
    const [first, second] = [a[size], b[size]];
    if (first !== undefined && second !== undefined)
      both[size] = size.startsWith('min') ? Math.max(first, second) : Math.min(first, second);
  }
  if (a.values && b.values) {
    const allowed = new Set(b.values);
    both.values = a.values.filter((value) => allowed.has(value));
  }
  if (a.patterns && b.patterns) both.patterns = [...new Set([...a.patterns, ...b.patterns])];
  return both;
}
