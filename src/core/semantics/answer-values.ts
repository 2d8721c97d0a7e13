// An engine's text for a value, as the JSON that an answer holds.
import { parseWithNumbersAsText } from '../model/exact-json.js';
import { isNested, type Storage } from '../model/storage.js';

const DOUBLE_DIGITS = 15;
/** A sum or quotient that is this near to a number of so few digits is that number, but for the rounding of doubles. */
const ROUND_DIGITS = 12;
/** A number in a text file that states no digits is read with this many decimals at least. */
const PADDED = /^(-?\d+)\.(?=\d{6})(\d*?)0*$/;

export interface Shown {
  readonly storage: Storage;
  readonly isMetric?: boolean;
  readonly isQuotient?: boolean;
}

function asDouble(spelled: string, isComputed: boolean): number | string {
  const value = Number(spelled);
  if (!Number.isFinite(value)) return /nan/i.test(spelled) ? 'NaN' : spelled.startsWith('-') ? '-Infinity' : 'Infinity';
  const near = Number(value.toPrecision(DOUBLE_DIGITS));
  return isComputed && !Number.isInteger(value) && near === Number(near.toPrecision(ROUND_DIGITS)) ? near : value;
}

const isExactAsDouble = (spelled: string): boolean =>
  /^-?\d+$/.test(spelled)
    ? Number.isSafeInteger(Number(spelled))
    : /e/i.test(spelled) || String(Number(spelled)) === spelled.replace(/\.?0+$/, '');

export function answerValue(spelled: string | null, { storage, isMetric = false, isQuotient }: Shown): unknown {
  if (spelled === null) return null;
  switch (storage.kind) {
    case 'boolean':
      return spelled === 'true';
    case 'float':
      return asDouble(spelled, isMetric);
    case 'integer':
    case 'decimal':
    case 'numeric':
      if (isQuotient) return asDouble(spelled, true);
      if (!spelled.includes('.')) return Number.isSafeInteger(Number(spelled)) ? Number(spelled) : spelled;
      return spelled.replace(PADDED, (_, whole: string, fraction: string) =>
        fraction ? `${whole}.${fraction}` : whole,
      );
    default:
      return isNested(storage) ? nestedValue(spelled) : spelled;
  }
}

/** An engine writes NaN into JSON as a bare word. */
function nestedValue(json: string): unknown {
  try {
    return parseWithNumbersAsText(json, (number) => (isExactAsDouble(number) ? undefined : number));
  } catch (error) {
    if (error instanceof SyntaxError) return json;
    throw error;
  }
}
