import type { OptionalFunctions, SqlFunctions } from '../dialect.js';
import { bind, unlessNull, WIDE_INTEGER, withoutFinalZeros } from './spelling.js';

/** Its groups are the sign, the whole digits, the decimals and the exponent. */
const NUMBER_PARTS = '([+-]?)([0-9]*)\\.?([0-9]*)(?:[eE]([+-]?[0-9]{1,3}))?';

function plainDecimal(value: string): string {
  const digits = '_g[2] || _g[3]';
  const point = "length(_g[2]) + CAST(coalesce(_g[4], '0') AS BIGINT)";
  const sign = `IF(_g[1] = '-' AND TRIM(BOTH '0' FROM ${digits}) <> '', '-', '')`;
  const whole = `coalesce(nullif(TRIM(LEADING '0' FROM rpad(${digits}, greatest(${point}, 0), '0')), ''), '0')`;
  const zeros = `rpad('', greatest(-(${point}), 0), '0')`;
  const fraction = withoutFinalZeros(`'.' || ${zeros} || substr(${digits}, greatest(${point}, 0) + 1)`);
  return `regexp_replace(${value}, '\\A${NUMBER_PARTS}\\z', _g -> ${sign} || ${whole} || ${fraction})`;
}

/**
 * A cast to text keeps only 7 digits of a REAL, and `format` keeps all. It writes an exponent outside 1e-3 to 1e7,
 * where other engines do so outside 1e-4 to 1e16.
 */
function floatText(value: string): string {
  const exponent = 'CAST(_g[2] AS INTEGER)';
  const positional =
    "regexp_replace(CAST(CAST(_g[1] || 'E' || _g[2] AS DECIMAL(38,21)) AS VARCHAR), '(\\.[0-9]+?)0*\\z', '$1')";
  const scientific = `${withoutFinalZeros('_g[1]')} || format('e%+03d', ${exponent})`;
  const respelled = `IF(${exponent} BETWEEN -4 AND 15, ${positional}, ${scientific})`;
  return unlessNull(
    value,
    '_f',
    (float) => `lower(replace(regexp_replace(format('%s', ${float}), '(.+)E(.+)', _g -> ${respelled}), 'inity'))`,
  );
}

function digitsModulo(value: string, literal: string): string {
  // A bare literal must fit 64 bits.
  const modulus = /^\d+$/.test(literal) ? `DECIMAL '${literal}'` : literal;
  const step = `(_r, _d) -> CAST((_r * 10 + CAST(_d AS INTEGER)) % ${modulus} AS ${WIDE_INTEGER})`;
  return bind(
    value,
    '_n',
    (digits) => `IF(length(${digits}) <= 38, TRY_CAST(${digits} AS ${WIDE_INTEGER}) % ${modulus},
    reduce(regexp_extract_all(${digits}, '[0-9]'), CAST(0 AS ${WIDE_INTEGER}), ${step}, _r -> _r))`,
  );
}

/** Trino's own percentiles are approximate, so the values are sorted in an array. */
function ofSorted(value: string, pick: (sorted: string, count: string) => string): string {
  const sorted = `array_sort(array_agg(${value}) FILTER (WHERE ${value} IS NOT NULL))`;
  return bind(sorted, '_a', (array) => pick(array, `cardinality(${array})`));
}

const nth = (sorted: string, place: string): string => `element_at(${sorted}, CAST(${place} AS BIGINT))`;

export const numberFunctions = {
  fractional: (value) => `CAST(${value} AS DOUBLE)`,
  averageable: (value) => `CAST(${value} AS DOUBLE)`,
  widened: (value) => unlessNull(value, '_f', (float) => `CAST(format('%s', ${float}) AS DOUBLE)`),
  isNan: (value) => `is_nan(${value})`,
  percentile: (value, share) =>
    ofSorted(value, (sorted, count) => {
      const place = `(${share} * (${count} - 1) + 1)`;
      const [low, high] = [nth(sorted, `floor(${place})`), nth(sorted, `ceil(${place})`)];
      return `${low} + (${place} - floor(${place})) * (${high} - ${low})`;
    }),
  percentileDiscrete: (value, share) =>
    ofSorted(value, (sorted, count) => nth(sorted, `greatest(ceil(${share} * ${count}), 1)`)),
  isFinite: (value) => `is_finite(${value})`,
  floatText,
  // The division of decimals rounds, so the remainder is taken off first.
  quotient: (dividend, divisor) =>
    bind(dividend, '_n', (whole) => `CAST((${whole} - ${whole} % ${divisor}) / ${divisor} AS ${WIDE_INTEGER})`),
  plainDecimal,
  digitsModulo,
} satisfies Partial<SqlFunctions & OptionalFunctions>;
