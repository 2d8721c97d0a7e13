import { fitsBigint } from '../../model/column-type.js';
import type { Dialect, OptionalFunctions, SqlFunctions, SqlType } from '../dialect.js';
import { standardPercentiles } from '../percentiles.js';
import { jsonFunctions } from './json.js';
import { numberFunctions } from './numbers.js';
import { ownPattern, search } from './patterns.js';
import { asString, FENCE, quoteName, quoteText } from './text.js';

/** What this dialect's SQL takes for granted of a session. */
export const SESSION_SETTINGS = {
  'spark.sql.session.timeZone': 'UTC',
  'spark.sql.timestampType': 'TIMESTAMP_LTZ',
  'spark.sql.caseSensitive': 'false',
  // Else `GROUP BY 1` would group by a constant.
  'spark.sql.groupByOrdinal': 'true',
  // An overflow is an error, and never a wrapped number.
  'spark.sql.ansi.enabled': 'true',
  'spark.sql.ansi.enforceReservedKeywords': 'false',
  'spark.sql.decimalOperations.allowPrecisionLoss': 'false',
  // Where two decimals meet and 38 digits cannot hold both types, a value that does not fit is an error, and is not rounded.
  'spark.sql.legacy.decimal.retainFractionDigitsOnTruncate': 'true',
  // Were it a string, `"id" IS NOT NULL` would pass whatever the data holds.
  'spark.sql.ansi.doubleQuotedIdentifiers': 'true',
  'spark.sql.parser.escapedStringLiterals': 'false',
  'spark.sql.parser.quotedRegexColumnNames': 'false',
  'spark.sql.operatorPipeSyntaxEnabled': 'true',
  'spark.sql.variable.substitute': 'false',
  'spark.sql.variant.allowDuplicateKeys': 'true',
  // Its work doubles with each name that a column is given.
  'spark.sql.constraintPropagation.enabled': 'false',
};

function typeName(type: Exclude<SqlType, 'time'>): string {
  if (type === 'text') return 'STRING';
  if (type === 'timestamp') return 'TIMESTAMP_NTZ';
  if (typeof type === 'string') return type.toUpperCase();
  if ('precision' in type) return `DECIMAL(${type.precision},${type.scale})`;
  if (fitsBigint(type)) return 'BIGINT';
  return type.bits === 64 ? 'DECIMAL(20,0)' : 'DECIMAL(38,0)';
}

/** Java takes the earlier of two moments. The offset of the next day gives the later, where it fits the clock too. */
function inZone(timestamp: string, zone: string): string {
  const wall = `CAST(${timestamp} AS TIMESTAMP)`;
  const later = `to_utc_timestamp(${wall} + INTERVAL 1 DAY, ${zone}) - INTERVAL 1 DAY`;
  return `CASE WHEN from_utc_timestamp(${later}, ${zone}) = ${wall} THEN ${later} ELSE to_utc_timestamp(${wall}, ${zone}) END`;
}

/** Printable ASCII stays as it is, and any other byte becomes `\xFF`. */
function bytesText(bytes: string): string {
  const isPrintable = `_b BETWEEN '20' AND '7E' AND _b NOT IN ('22', '27', '5C')`;
  const spelled = `CASE WHEN ${isPrintable} THEN ${asString('unhex(_b)')} ELSE '\\\\x' || _b END`;
  return `array_join(transform(regexp_extract_all(hex(${bytes}), '..', 0), _b -> ${spelled}), '')`;
}

const withoutNulls = (list: string): string => `filter(${list}, _x -> _x IS NOT NULL)`;

type Nested = 'struct' | 'map' | 'structField' | 'mapKeys' | 'mapValues';
type OfMetrics = 'percentile' | 'percentileDiscrete' | 'fractional' | 'averageable' | 'unrounded';

const functions: SqlFunctions & Pick<OptionalFunctions, Nested | OfMetrics> = {
  countIf: (condition) => `count_if(${condition})`,
  percentile: standardPercentiles.percentile,
  // Spark's own gives a double, whatever it is given.
  percentileDiscrete: (value, share) =>
    `try_element_at(array_sort(collect_list(${value})), CAST(greatest(ceil(${share} * count(${value})), 1) AS INT))`,
  fractional: (value) => `CAST(${value} AS DOUBLE)`,
  averageable: (value) => `CAST(${value} AS DOUBLE)`,
  unrounded: (moment) => `CAST(${moment} AS TIMESTAMP_NTZ)`,
  fail: (message) => `raise_error(${message})`,
  fence: () => FENCE,
  rowId: () => 'monotonically_increasing_id()',
  eachElement: (list, name, otherList, otherName) =>
    `LATERAL VIEW OUTER inline(arrays_zip(${list}, ${otherList})) elements AS ${name}, ${otherName}`,

  isOneOf: (value, ...literals) => `(${value} IN (${literals.join(', ')}))`,
  matchesWhole: (value, pattern) => `regexp_like(${value}, ${quoteText(`\\A${ownPattern(pattern)}\\z`)})`,
  firstGroup: (value, pattern) => `regexp_extract(${value}, ${quoteText(ownPattern(pattern))}, 1)`,
  splitPart: (value, separator, index) => `split_part(${value}, ${separator}, ${index})`,
  byteLength: (value) => `octet_length(${value})`,
  textBytes: (text) => `octet_length(${text})`,
  decode: (bytes) => `try_validate_utf8(${asString(bytes)})`,
  bytesText,

  ...numberFunctions,

  // The cast would refuse an offset of more than 18 hours.
  wallClock: (value) =>
    `TRY_CAST(CASE WHEN octet_length(${value}) <= 19 THEN ${value} ELSE regexp_extract(${value}, '\\\\A.{11}[0-9:.]*', 0) END AS TIMESTAMP_NTZ)`,
  // Spark has no infinity, but reads that of other writers as a day that overflows a timestamp.
  isFiniteTime: (moment) => `(${moment} >= DATE'-290000-01-01' AND ${moment} <= DATE'+290000-01-01')`,
  utcClock: (moment) => `CAST(${moment} AS TIMESTAMP_NTZ)`,
  timestampText: asString,
  zonedText: (moment) => `(${asString(moment)} || '+00')`,
  epochMicros: (moment) => `unix_micros(CAST(${moment} AS TIMESTAMP))`,
  fromEpochMicros: (micros) => `CAST(timestamp_micros(${micros}) AS TIMESTAMP_NTZ)`,
  inZone,
  isZone: (zone) =>
    `(NOT regexp_like(${zone}, '\\\\A(?:UTC?|GMT)?[-+]') AND TRY_CAST('2000-01-01 00:00:00 ' || ${zone} AS TIMESTAMP) IS NOT NULL)`,
  isoWeekday: (moment) => `(weekday(${moment}) + 1)`,
  addDays: (date, days) => `date_add(${date}, CAST(${days} AS INT))`,

  list: (...items) => `array(${items.join(', ')})`,
  listLength: (list) => `array_size(${list})`,
  listElement: (list, index) => `get(${list}, CAST(${index} AS INT) - 1)`,
  listFilter: (list, parameter, body) => `filter(${list}, ${parameter} -> ${body})`,
  listMap: (list, parameter, body) => `transform(${list}, ${parameter} -> ${body})`,
  listFlatMap: (list, parameter, body) => `flatten(${withoutNulls(`transform(${list}, ${parameter} -> ${body})`)})`,
  listSum: (list) => `aggregate(${list}, CAST(NULL AS DOUBLE), (_s, _x) -> coalesce(_s + _x, _s, _x))`,
  listMax: (list) => `array_max(${list})`,
  listDistinctCount: (list) => `array_size(array_distinct(${list}))`,
  struct: (...entries) => `named_struct(${entries.join(', ')})`,
  map: (keys, values) => `map_from_arrays(${keys}, ${values})`,
  structField: (struct, name) => `(${struct})[${name}]`,
  mapKeys: (map) => `map_keys(${map})`,
  mapValues: (map) => `map_values(${map})`,

  ...jsonFunctions,
};

export const sparkDialect: Dialect = {
  name: 'Spark',
  broadcastHint: (alias) => `/*+ BROADCAST(${alias}) */`,
  quoteName,
  quoteText,
  cast(value, type, lenient) {
    const as = (name: string): string => `${lenient ? 'TRY_CAST' : 'CAST'}(${value} AS ${name})`;
    // Spark has no type for a time of day. Its text, such as `09:15:00`, sorts as the time does.
    return type === 'time' ? `substr(${asString(as('TIMESTAMP_NTZ'))}, 12)` : as(typeName(type));
  },
  search,
  functions,
};
