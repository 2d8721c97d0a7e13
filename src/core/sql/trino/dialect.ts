// Trino's SQL, within what Athena's engine version 3 has too.
import { fitsBigint } from '../../model/column-type.js';
import type { Dialect, OptionalFunctions, SqlFunctions, SqlType } from '../dialect.js';
import { type Flavour, translatePattern } from '../translate-pattern.js';
import { byteFunctions } from './bytes.js';
import { castableToJson, jsonFunctions } from './json.js';
import { numberFunctions } from './numbers.js';
import { bind, quoteName, quoteText, unlessNull, unquoteText, WIDE_INTEGER } from './spelling.js';
import { timeFunctions } from './times.js';

const TYPE_NAMES = {
  text: 'VARCHAR',
  boolean: 'BOOLEAN',
  bigint: 'BIGINT',
  float: 'REAL',
  double: 'DOUBLE',
  date: 'DATE',
  time: 'TIME(6)',
  timestamp: 'TIMESTAMP(6)',
};

function typeName(type: SqlType): string {
  if (typeof type === 'string') return TYPE_NAMES[type];
  if ('precision' in type) return `DECIMAL(${type.precision},${type.scale})`;
  return fitsBigint(type) ? 'BIGINT' : WIDE_INTEGER;
}

function cast(value: string, type: SqlType, lenient: boolean): string {
  const converted = `${lenient ? 'TRY_CAST' : 'CAST'}(${value} AS ${typeName(type)})`;
  // Callers count on the widest unsigned type to refuse a negative number, and the decimal in its place would not.
  const isWidestUnsigned = typeof type === 'object' && 'bits' in type && type.bits === 128 && !type.signed;
  return lenient && isWidestUnsigned ? bind(converted, '_n', (whole) => `IF(${whole} >= 0, ${whole})`) : converted;
}

const withoutNulls = (list: string): string => `filter(${list}, _e -> _e IS NOT NULL)`;

const functions: SqlFunctions & Partial<OptionalFunctions> = {
  ...numberFunctions,
  ...timeFunctions,
  ...byteFunctions,
  ...jsonFunctions,

  countIf: (condition) => `count_if(${condition})`,
  // It has no type of its own, and Trino knows that such a value is null without working it out.
  fail: (message) => `CAST(fail(${message}) AS TINYINT)`,
  fence: () => '',
  rowId: () => 'row_number() OVER ()',
  // UNNEST spreads a row over columns. Of zipped lists it spreads the pair, and leaves each element whole.
  eachElement: (list, name, otherList, otherName) =>
    `LEFT JOIN UNNEST(zip(${list}, ${otherList})) AS elements(${name}, ${otherName}) ON TRUE`,

  isOneOf: (value, ...literals) => `(${value} IN (${literals.join(', ')}))`,
  matchesWhole: (value, pattern) => `regexp_like(${value}, ${quoteText(`\\A(?:${unquoteText(pattern)})\\z`)})`,
  firstGroup: (value, pattern) =>
    unlessNull(value, '_s', (text) => `coalesce(regexp_extract(${text}, ${pattern}, 1), '')`),
  // split_part gives null past the last part, so empty ones are added.
  splitPart: (value, separator, index) =>
    `split_part(concat(${value}, array_join(repeat(${separator}, ${index}), '')), ${separator}, ${index})`,

  list: (...items) => `ARRAY[${items.join(', ')}]`,
  listLength: (list) => `cardinality(${list})`,
  listElement: (list, index) => `element_at(${list}, ${index})`,
  listFilter: (list, parameter, body) => `filter(${list}, ${parameter} -> ${body})`,
  listMap: (list, parameter, body) => `transform(${list}, ${parameter} -> ${body})`,
  listFlatMap: (list, parameter, body) => `flatten(transform(${list}, ${parameter} -> ${body}))`,
  listSum: (list) => `reduce(${withoutNulls(list)}, CAST(NULL AS DOUBLE), (_r, _e) -> coalesce(_r, 0) + _e, _r -> _r)`,
  listMax: (list) => `array_max(${withoutNulls(list)})`,
  listDistinctCount: (list) => `cardinality(array_distinct(${list}))`,
  structField: (struct, name) => `(${struct}).${quoteName(unquoteText(name))}`,
  map: (keys, values) => `map(${keys}, ${values})`,
  mapKeys: (map) => `map_keys(${map})`,
  mapValues: (map) => `map_values(${map})`,
};

/** `name` is what messages call the engine. */
export function trinoDialect(name: 'Trino' | 'Athena'): Dialect {
  const flavour: Flavour = {
    engine: name,
    character: (codePoint) => `\\x{${codePoint.toString(16)}}`,
    start: '\\A',
    end: '\\z',
    maxRepeat: 100_000,
    looksBehindFreely: false,
  };
  return {
    name,
    quoteName,
    quoteText,
    cast,
    search: (value, pattern) => `regexp_like(${value}, ${quoteText(translatePattern(pattern, flavour))})`,
    castableToJson,
    // Trino sorts no map and no array with a null in it, and such an array equals no other.
    nestedKey: (value, storage) => functions.jsonSource(functions.toJson(castableToJson(value, storage))),
    functions,
  };
}
