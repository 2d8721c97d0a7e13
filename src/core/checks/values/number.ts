import { type Digits, type IntegerWidth, integerRange, type NumberType } from '../../model/column-type.js';
import { DECIMAL_PATTERN, formatDecimal, parseDecimal } from '../../model/decimal.js';
import type { Share } from '../../sql/layers.js';
import {
  and,
  call,
  cast,
  choose,
  isIn,
  isNotNull,
  isNull,
  matches,
  NULL,
  not,
  type Sql,
  splitPart,
  sql,
  TRUE,
  text,
  tryCast,
  verbatim,
  when,
} from '../../sql/sql.js';
import { exactNumber, liesWithin, readLimit } from './exact-number.js';
import { readNumeric, readWholeNumeric } from './numeric.js';
import { comparePlain, digitsPattern, fitsDigits, isPlainMultiple } from './plain-decimal.js';
import { asText, type Cell, cellText, type ReadContext, type Value } from './value.js';

/** In the message of a query that met a number too long for `GUESSED_SIZE`. */
export const OUTGROWN = '_fluid_outgrown';

/** What SQL rules first assume of a number in text. Money fits, and the engine parses it quickly. */
const GUESSED_SIZE: Digits = { precision: 18, scale: 6 };
const I64: IntegerWidth = { signed: true, bits: 64 };
const I128: IntegerWidth = { signed: true, bits: 128 };
const MAX_F32 = '3.4028235e38';

/** The engine holds a decimal of this many digits in 64 bits; a longer one parses 100 times slower. */
const QUICK_PRECISION = 18;

/** The product of two decimals of this scale cannot reach 100, so SQL sees them with only the digits that they use. */
const ROOMY_SCALE = 18;

/** Two decimals of at most this many digits never share a double. */
const DOUBLE_DIGITS = 15;

/** The cell's text with a point as its decimal mark and without grouping. */
function numberText(cell: Cell, { share, settings }: ReadContext): { sql: Sql; isTyped: boolean } {
  const { sql: original, origin } = asText(cell, share);
  const { decimalSeparator = '.', thousandsSeparator } = settings;
  const isTyped = origin !== 'delimited';
  if (origin === 'printed' || origin === 'string' || (decimalSeparator === '.' && !thousandsSeparator))
    return { sql: original, isTyped };

  let respelled = original;
  if (thousandsSeparator) {
    const isGrouped = matches(
      original,
      `[+-]?[1-9][0-9]{0,2}(?:[${thousandsSeparator}][0-9]{3})+(?:[${decimalSeparator}][0-9]*)?`,
    );
    respelled = choose([[isGrouped, sql`replace(${original}, ${text(thousandsSeparator)}, '')`]], original);
  }
  if (decimalSeparator !== '.') respelled = sql`translate(${respelled}, ',.', '.,')`;
  // A spreadsheet's true numbers reach us with a point, whatever its texts use.
  return {
    sql: share(isTyped ? choose([[matches(original, DECIMAL_PATTERN), original]], respelled) : respelled),
    isTyped,
  };
}

/** The shortest spelling of a number that the quick reading did not settle; null for any other text. */
function plainIfUnusual(spelled: Sql, isUsual: Sql): Sql {
  return choose([
    [isUsual, NULL],
    [matches(spelled, DECIMAL_PATTERN), call('plainDecimal', spelled)],
  ]);
}

export function readInteger(cell: Cell, width: IntegerWidth | undefined, context: ReadContext): Value {
  const { share } = context;
  if (cell.storage.kind === 'integer') {
    const held = cell.storage.width;
    return exactNumber(share(when(width ? liesWithin(cell.sql, held, width) : TRUE, cell.sql)), held);
  }
  const held = width === undefined ? I128 : holderOf(width);
  if (cell.storage.kind === 'numeric') return readWholeNumeric(cell.sql, integerRange(width ?? I128), held, share);
  const { sql: spelled, isTyped } = numberText(cell, context);
  // The engine's cast rounds and guesses, but a text that it prints back unchanged was read rightly.
  const guess = share(tryCast(spelled, I64));
  const isUsual = share(sql`(${cast(guess, 'text')} = ${spelled})`);
  // In CSV, `1.23457E+15` is how a spreadsheet ruins an id, so an exponent is no integer there.
  const plain = isTyped ? share(plainIfUnusual(spelled, isUsual)) : spelled;
  const whole = share(
    choose([
      [isUsual, tryCast(guess, held)],
      [matches(plain, '[+-]?[0-9]+(?:\\.0*)?'), tryCast(splitPart(plain, '.', 1), held)],
    ]),
  );
  return {
    ...exactNumber(share(when(width ? liesWithin(whole, held, width) : TRUE, whole)), held),
    ...(spelled === cell.sql && { spellsItself: isUsual }),
    // Date arithmetic and most functions take no 128-bit integer.
    ...(width === undefined && sizedInteger(whole, context)),
  };
}

function holderOf({ signed, bits }: IntegerWidth): IntegerWidth {
  if (bits < 64 || (bits === 64 && signed)) return I64;
  return bits === 128 ? { signed, bits } : I128;
}

function sizedInteger(parsed: Sql, { size }: ReadContext): Pick<Value, 'typed' | 'isUnsized'> {
  if (size === undefined) return { typed: orOutgrown(parsed, tryCast(parsed, I64)), isUnsized: true };
  return { typed: size !== 'double' && size.precision <= QUICK_PRECISION ? cast(parsed, I64) : parsed };
}

function orOutgrown(parsed: Sql, sized: Sql): Sql {
  return choose([[isNull(parsed), NULL]], sql`coalesce(${sized}, ${call('fail', text(OUTGROWN))})`);
}

export function readNumber(cell: Cell, type: NumberType, context: ReadContext): Value {
  const { share } = context;
  const { storage } = cell;
  const { digits } = type;
  if (storage.kind === 'numeric') return readNumeric(cell.sql, storage.digits, digits, share);
  if (
    storage.kind === 'integer' ||
    (storage.kind === 'decimal' && storage.digits.scale <= (digits?.scale ?? Infinity))
  ) {
    const held = storage.kind === 'integer' ? storage.width : storage.digits;
    const exact = exactNumber(share(when(digits ? liesWithin(cell.sql, held, digits) : TRUE, cell.sql)), held);
    const isAskedFor = digits !== undefined && context.size === digits;
    if (isAskedFor || storage.kind === 'integer' || storage.digits.scale < ROOMY_SCALE) return exact;
    const printed: Cell = { sql: share(cellText(cell)), storage: { kind: 'text', origin: 'printed' } };
    const { typed, isUnsized = false } = readNumber(printed, type, context);
    return { ...exact, typed, isUnsized };
  }
  if (storage.kind === 'float' && digits === undefined) {
    const parsed = share(when(and(call('isFinite', cell.sql), fitsFloat(cell.sql, type)), cell.sql));
    return roundedNumber(parsed, call('floatText', parsed), storage.bits === 32 ? 'float' : 'double', context);
  }

  const spelled = numberText(cell, context).sql;
  if (digits && digits.precision <= QUICK_PRECISION)
    return exactNumber(share(parseQuickDecimal(spelled, digits, share)), digits);
  const fits = digits
    ? choose([[matches(spelled, digitsPattern(digits)), TRUE]], fitsDigits(call('plainDecimal', spelled), digits))
    : TRUE;
  const double = share(when(matches(spelled, DECIMAL_PATTERN), when(fits, tryCast(spelled, 'double'))));
  const parsed = share(when(and(call('isFinite', double), fitsFloat(double, type)), double));
  const value = roundedNumber(parsed, spelled, 'double', context);
  if (type.floatBits !== undefined || context.size === 'double') return value;

  // SQL rules get a decimal, so that `total = quantity * price` holds where it does on paper.
  const { size } = context;
  const wide = { precision: 38, scale: (size ?? GUESSED_SIZE).scale };
  if (size === undefined)
    return {
      ...value,
      typed: cast(orOutgrown(parsed, parseQuickDecimal(spelled, GUESSED_SIZE, share)), wide),
      isUnsized: true,
    };
  const isQuick = size.precision <= QUICK_PRECISION;
  const quick = cast(parseQuickDecimal(spelled, isQuick ? size : GUESSED_SIZE, share), wide);
  return {
    ...value,
    typed: when(isNotNull(parsed), isQuick ? quick : sql`coalesce(${quick}, ${cast(value.canonical, wide)})`),
  };
}

function fitsFloat(value: Sql, { floatBits }: NumberType): Sql {
  return floatBits === 32 ? sql`abs(${value}) <= ${cast(text(MAX_F32), 'double')}` : TRUE;
}

function parseQuickDecimal(spelled: Sql, digits: Digits, share: Share): Sql {
  const isUsual = share(matches(spelled, digitsPattern(digits)));
  const plain = share(plainIfUnusual(spelled, isUsual));
  return choose([
    [isUsual, tryCast(spelled, digits)],
    [fitsDigits(plain, digits), tryCast(plain, digits)],
  ]);
}

/**
 * A number that is compared as a float, and by its digits only on a tie. Rounding keeps order, so
 * two numbers whose floats differ are ordered as their floats are.
 */
function roundedNumber(parsed: Sql, spelled: Sql, float: 'float' | 'double', { share }: ReadContext): Value {
  const plainOf = when(isNotNull(parsed), call('plainDecimal', spelled));
  const plain = share(plainOf);
  const isShort = (limit: string): Sql =>
    limit.length <= DOUBLE_DIGITS && float === 'double'
      ? matches(spelled, `[-+0-9.]{1,${DOUBLE_DIGITS}}`)
      : sql`${spelled} = ${text(limit)}`;
  const rounded = (limit: string): Sql => {
    const isInfinite = !Number.isFinite(float === 'float' ? Math.fround(Number(limit)) : Number(limit));
    return cast(text(isInfinite ? `${limit.startsWith('-') ? '-' : ''}Infinity` : limit), float);
  };
  return {
    parsed,
    typed: parsed,
    key: plain,
    keyKind: 'text',
    canonical: plain,
    approximate: cast(parsed, 'double'),
    compare(comparison, written) {
      const limit = readLimit(written);
      const bound = rounded(formatDecimal(limit));
      const isClose = and(sql`${parsed} = ${bound}`, not(isShort(formatDecimal(limit))));
      const digits = share(when(isClose, call('plainDecimal', spelled)));
      return choose(
        [[isNull(digits), sql`${parsed} ${verbatim(comparison)} ${bound}`]],
        comparePlain(digits, comparison, limit),
      );
    },
    isOneOf(choices) {
      const listed = choices
        .flatMap((choice) => parseDecimal(choice) ?? [])
        .map((choice) => text(formatDecimal(choice)));
      return choose([[isIn(spelled, listed), TRUE]], isIn(plainOf, listed));
    },
    isMultipleOf: (step) => isPlainMultiple(plain, step),
  };
}
