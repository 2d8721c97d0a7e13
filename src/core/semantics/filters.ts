// A request's filter as a predicate. Its values become literals of the dimension's own type, or are refused.
import { FluidError } from '../diagnostics/errors.js';
import { formatDecimal, parseDecimal } from '../model/decimal.js';
import { type Filter, OPERATORS, type Operator, type Scalar } from '../model/metric-request.js';
import type { Grain } from '../model/semantic-model.js';
import type { Storage } from '../model/storage.js';
import { shortened } from '../model/wording.js';
import { plainText } from '../sql/plain-text.js';
import {
  and,
  call,
  cast,
  FALSE,
  isIn,
  isNull,
  isTrue,
  not,
  or,
  type Sql,
  sql,
  TRUE,
  text,
  verbatim,
} from '../sql/sql.js';
import { momentLiteral, periodOf } from './periods.js';

const MAX_VALUES = 1000;
const MAX_DIGITS = 38;
const SIGNS = { gt: '>', gte: '>=', lt: '<', lte: '<=' };

export interface Condition {
  readonly operator: Operator;
  readonly values: readonly Scalar[];
}

export interface Filtered {
  readonly name: string;
  readonly value: Sql;
  readonly storage: Storage;
  readonly grain: Grain | undefined;
}

const isScalar = (value: unknown): value is Scalar =>
  value === null || ['string', 'number', 'boolean'].includes(typeof value);

/** The filter may have come from anywhere, so its shape is checked. */
export function conditionsOf(name: string, filter: Filter): Condition[] {
  const refuse = (problem: string): never => {
    throw new FluidError('usage', `The filter on "${name}" ${problem}`);
  };
  const parts: [string, unknown][] =
    isScalar(filter) || Array.isArray(filter) ? [['eq', filter]] : Object.entries(filter ?? {});
  if (parts.length === 0) refuse('is empty.');
  return parts.map(([key, given]) => {
    const operator =
      OPERATORS.find((each) => each === key) ?? refuse(`has "${key}". It takes ${OPERATORS.join(', ')}.`);
    const values: unknown[] = Array.isArray(given) ? given : [given];
    if (values.length > MAX_VALUES) refuse(`lists more than ${MAX_VALUES} values.`);
    if (!values.every(isScalar)) return refuse('must hold texts, numbers, true, false or null.');
    if (operator in SIGNS && (given === null || Array.isArray(given))) refuse(`needs one value after "${operator}".`);
    if (values.some((value) => typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER))
      refuse('has a number that JSON may have rounded. Give it as a string.');
    return { operator, values };
  });
}

function refuseValue({ name }: Filtered, written: string, wanted: string): never {
  throw new FluidError('usage', `"${name}" is compared with ${wanted}, which "${shortened(written, 60)}" is not.`);
}

function literal(filtered: Filtered, written: string): Sql {
  const { storage } = filtered;
  if (storage.kind === 'boolean')
    return /^(true|false)$/i.test(written)
      ? /t/i.test(written)
        ? TRUE
        : FALSE
      : refuseValue(filtered, written, 'true or false');
  if (!['integer', 'decimal', 'numeric', 'float'].includes(storage.kind)) return text(written);
  const number = written.length > 100 ? undefined : parseDecimal(written);
  const spelled = number && formatDecimal(number);
  if (spelled === undefined || spelled.replace(/\D/g, '').length > MAX_DIGITS)
    return refuseValue(filtered, written, `a number of up to ${MAX_DIGITS} digits`);
  if (storage.kind === 'float') return cast(text(spelled), storage.bits === 32 ? 'float' : 'double');
  // Trino takes a bare integer only if it fits 64 bits.
  return /^-?\d{19,}$/.test(spelled)
    ? cast(text(spelled), { precision: MAX_DIGITS, scale: 0 })
    : verbatim(`(${spelled})`);
}

function ofTime(filtered: Filtered, operator: Operator, written: string): Sql {
  const period =
    periodOf(written, filtered.grain) ?? refuseValue(filtered, written, 'a time such as 2026-06 or 2026-06-28');
  const moment = call('unrounded', filtered.value);
  const from = (limit: Date): Sql => sql`${moment} >= ${momentLiteral(limit)}`;
  const before = (limit: Date): Sql => sql`${moment} < ${momentLiteral(limit)}`;
  const { start, end } = period;
  if (operator === 'gt' || operator === 'gte') return from(operator === 'gt' ? end : start);
  if (operator === 'lt' || operator === 'lte') return before(operator === 'lt' ? start : end);
  return and(from(start), before(end));
}

export function predicateOf(filtered: Filtered, { operator, values }: Condition): Sql {
  const { kind } = filtered.storage;
  const isTime = kind === 'date' || kind === 'timestamp' || filtered.grain !== undefined;
  const value = kind === 'other' || kind === 'json' ? plainText(filtered.value, filtered.storage) : filtered.value;
  const written = values.filter((each) => each !== null).map(String);
  if (operator !== 'eq' && operator !== 'ne') {
    const [limit = ''] = written;
    return isTime
      ? ofTime(filtered, operator, limit)
      : sql`${value} ${verbatim(SIGNS[operator])} ${literal(filtered, limit)}`;
  }
  const isAmong = or(
    values.includes(null) ? isNull(value) : FALSE,
    ...(isTime
      ? written.map((each) => ofTime(filtered, operator, each))
      : [
          isIn(
            value,
            written.map((each) => literal(filtered, each)),
          ),
        ]),
  );
  return operator === 'eq' ? isAmong : not(isTrue(isAmong));
}
