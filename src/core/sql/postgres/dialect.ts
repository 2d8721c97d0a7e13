// It expects a session in UTC, with ISO dates and with standard_conforming_strings on. JSON is jsonb, and lists are arrays.
import { BeyondDialect, type Dialect } from '../dialect.js';
import { standardPercentiles } from '../percentiles.js';
import { type Flavour, translatePattern } from '../translate-pattern.js';
import { bind, decode, isJson, tryCast, typeName, wallClock } from './guarded.js';

const NAME = 'PostgreSQL';
const MICROS_PER_DAY = 86_400_000_000;

const FLAVOUR: Flavour = {
  engine: NAME,
  character: (codePoint) => `\\U${codePoint.toString(16).padStart(8, '0')}`,
  start: '^',
  end: '$',
  maxRepeat: 255,
  looksBehindFreely: true,
};

const RUN_OF_ONE_CLASS = /^\^(\.|\\[dDsSwW]|\[(?:[^\]\\]|\\.)*\])\{(\d{1,9})(,?)(\d{0,9})\}\$$/;

function withoutNul(text: string): string {
  if (text.includes('\0')) throw new BeyondDialect(`${NAME} cannot hold the character NUL in a text or a name.`);
  return text;
}

const quoteText = (value: string): string => `'${withoutNul(value).replaceAll("'", "''")}'`;

/** Digits are compared as text, which a language's collation would order by other rules. */
const asText = (value: string): string => `(CAST(${value} AS TEXT) COLLATE "C")`;

const over = (list: string, parameter = '_fluid_e'): string => `unnest(${list}) AS elements(${parameter})`;
const members = (rows: string): string => `ARRAY(SELECT nullif(members.value, 'null') FROM ${rows} AS members)`;

const functions: Dialect['functions'] = {
  countIf: (condition) => `count(*) FILTER (WHERE ${condition})`,
  ...standardPercentiles,
  // A double could not be rounded to some decimals.
  fractional: (value) => `CAST(${value} AS NUMERIC)`,
  averageable: (value) => value,
  widened: (value) => `CAST(CAST(${value} AS TEXT) AS DOUBLE PRECISION)`,
  unrounded: (moment) => `CAST(${moment} AS TIMESTAMP)`,
  // The clock adds no text. It keeps the planner from trying the cast before a row reaches it.
  fail: (message) => `CAST(${message} || left(CAST(clock_timestamp() AS TEXT), 0) AS INTEGER)`,
  // A bare 0 would have to be converted, and an offset that is not yet a constant rules out a parallel scan.
  fence: () => " OFFSET CAST('0' AS BIGINT)",
  rowId: () => 'row_number() OVER ()',
  eachElement: (list, name, otherList, otherName) =>
    `LEFT JOIN LATERAL unnest(${list}, ${otherList}) AS elements(${name}, ${otherName}) ON TRUE`,
  countDense: (value) => `count(DISTINCT ${value})`,
  hash: (...values) => `hashtextextended(concat_ws(',', ${values.join(', ')}), 0)`,
  unnest: (list) => `unnest(${list})`,

  isOneOf: (value, ...literals) => `(${value} IN (${literals.join(', ')}))`,
  matchesWhole: (value, pattern) => `(${value} ~ ('^(?:' || ${pattern} || ')$'))`,
  firstGroup: (value, pattern) =>
    bind(value, (text) => `coalesce(substring(${text} FROM ${pattern}), left(${text}, 0))`),
  splitPart: (value, separator, index) => `split_part(${value}, ${separator}, ${index})`,
  byteLength: (value) => `octet_length(${value})`,
  textBytes: (text) => `octet_length(${text})`,
  decode,
  bytesText: asText,

  // NaN counts as greater than infinity.
  isFinite: (value) => `(abs(${value}) < 'Infinity')`,
  // PostgreSQL turns to an exponent sooner than others do: for a REAL, at a million.
  floatText: (value) =>
    bind(value, (float) => {
      const digits = `CASE WHEN abs(${float}) >= 1e6 AND abs(${float}) < 1e16 THEN ${asText(`CAST(${asText(float)} AS NUMERIC)`)} ELSE ${asText(float)} END`;
      return `regexp_replace(${digits}, '^(-?[0-9]+)$', '\\1.0')`;
    }),
  quotient: (dividend, divisor) => `div(${dividend}, ${divisor})`,
  plainDecimal: (value) => asText(`trim_scale(CAST(${value} AS NUMERIC))`),
  digitsModulo: (digits, modulus) => `(CAST(${digits} AS NUMERIC) % ${modulus})`,

  wallClock,
  isFiniteTime: (moment) => `isfinite(${moment})`,
  utcClock: (moment) => `(${moment} AT TIME ZONE 'UTC')`,
  timestampText: asText,
  zonedText: asText,
  epochMicros: (moment) => `CAST(extract(epoch FROM ${moment}) * 1000000 AS BIGINT)`,
  // An interval is multiplied by a double, which would lose microseconds past the year 2255.
  fromEpochMicros: (micros) =>
    bind(
      micros,
      (each) =>
        `(TIMESTAMP 'epoch' + (${each}) / ${MICROS_PER_DAY} * INTERVAL '1 day' + (${each}) % ${MICROS_PER_DAY} * INTERVAL '1 microsecond')`,
    ),
  inZone: (timestamp, zone) => `(${timestamp} AT TIME ZONE ${zone})`,
  isZone: (zone) => `(${zone} IN (SELECT zones.name FROM pg_catalog.pg_timezone_names AS zones))`,
  isoWeekday: (moment) => `extract(isodow FROM ${moment})`,
  addDays: (date, days) => `(${date} + CAST(${days} AS INTEGER))`,

  list: (...items) => `ARRAY[${items.join(', ')}]`,
  isFlat: (list) => `(coalesce(array_ndims(${list}), 1) = 1)`,
  listLength: (list) => `cardinality(${list})`,
  listElement: (list, index) => `(${list})[${index}]`,
  listFilter: (list, parameter, body) => `ARRAY(SELECT ${parameter} FROM ${over(list, parameter)} WHERE ${body})`,
  listMap: (list, parameter, body) => `ARRAY(SELECT ${body} FROM ${over(list, parameter)})`,
  listFlatMap: (list, parameter, body) => `ARRAY(SELECT unnest(${body}) FROM ${over(list, parameter)})`,
  listSum: (list) => `(SELECT sum(_fluid_e) FROM ${over(list)})`,
  listMax: (list) => `(SELECT max(_fluid_e) FROM ${over(list)})`,
  listDistinctCount: (list) => `(SELECT count(DISTINCT _fluid_e) FROM ${over(list)})`,

  isJson,
  parseJson: (text) => `CAST(${text} AS JSONB)`,
  toJson: (value) => `to_jsonb(${value})`,
  jsonSource: asText,
  jsonText: (value) => `(${value} #>> '{}')`,
  jsonField: (object, name) => `nullif(${object} -> CAST(${name} AS TEXT), 'null')`,
  jsonItems: (array) => members(`jsonb_array_elements(${array})`),
  jsonKeys: (object) => `ARRAY(SELECT jsonb_object_keys(${object}))`,
  jsonValues: (object) => members(`jsonb_each(${object})`),
  // jsonb sorts keys but keeps a fraction's last zeros. The first choice passes over strings.
  jsonIdentity: (value) =>
    `regexp_replace(${asText(value)}, '("(?:[^"\\\\]|\\\\.)*")|[.]0+(?![0-9])|([.][0-9]*[1-9])0+(?![0-9])', '\\1\\2', 'g')`,
};

/** Each match costs time for every count of a repetition, so `^.{1,4000}$` becomes a class and a length. */
function search(value: string, pattern: string): string {
  const isFound = (text: string, source: string): string => `${text} ~ ${quoteText(translatePattern(source, FLAVOUR))}`;
  const [, atom, min, comma, max] = RUN_OF_ONE_CLASS.exec(pattern) ?? [];
  if (atom === undefined) return `(${isFound(value, pattern)})`;
  const length = comma && !max ? `>= ${min}` : `BETWEEN ${min} AND ${max || min}`;
  return bind(value, (text) => `(length(${text}) ${length} AND ${isFound(text, `^${atom}*$`)})`);
}

export const postgresDialect: Dialect = {
  name: NAME,
  lowersBareNames: true,
  // A backend keeps 32 patterns compiled, some of which are this file's own. Past that it compiles them for each row.
  patternsPerQuery: 20,
  quoteName: (name) => `"${withoutNul(name).replaceAll('"', '""')}"`,
  quoteText,
  cast(value, type, lenient) {
    if (type === 'text') return asText(value);
    return lenient ? tryCast(value, type) : `CAST(${value} AS ${typeName(type)})`;
  },
  search,
  functions,
};
