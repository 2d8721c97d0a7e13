import type { Digits, IntegerWidth } from '../model/column-type.js';

export type SqlType =
  | 'text'
  | 'boolean'
  | 'bigint'
  | 'float'
  | 'double'
  | 'date'
  | 'time'
  | 'timestamp'
  | 'json'
  /** The smallest integer type that holds the width. */
  | IntegerWidth
  | Digits;

type Unary = (value: string) => string;
type Binary = (left: string, right: string) => string;

/** The functions that rules need and that engines spell differently. Arguments arrive printed. */
export interface SqlFunctions {
  readonly countIf: Unary;
  /** An aggregate: a list of the `count` smallest values, in order. */
  readonly smallest: (value: string, count: string) => string;
  /** An aggregate: how many different integers there are, all of them from 0 to `max`. */
  readonly countDense: (value: string, max: string) => string;
  readonly hash: (...values: string[]) => string;
  /** The condition, with null as false, in a form that the optimiser will not copy into the subqueries below. */
  readonly barrier: Unary;
  /** Stops the query with a message. */
  readonly fail: Unary;

  /** Whether a text is one of some different literals. */
  readonly isOneOf: (value: string, ...literals: string[]) => string;
  readonly matchesWhole: Binary;
  /** The text of a pattern's first group; empty when it took no part. */
  readonly firstGroup: Binary;
  readonly byteLength: Unary;
  readonly textBytes: Unary;
  /** Bytes as UTF-8 text, or null. */
  readonly decode: Unary;

  readonly isFinite: Unary;
  readonly quotient: Binary;
  /** A decimal text in its shortest spelling without an exponent: `-12.5`, `0.001`, `0`. */
  readonly plainDecimal: Unary;
  /** The remainder of a run of digits of any length. */
  readonly digitsModulo: Binary;

  /** The wall-clock part of a vetted ISO 8601 date-time as a timestamp; null on a day that does not exist. */
  readonly wallClock: Unary;
  readonly epochMicros: Unary;
  readonly epochNanos: Unary;
  readonly fromEpochMicros: Unary;
  /** The moment at which clocks in a zone show a timestamp. */
  readonly inZone: (timestamp: string, zone: string) => string;
  readonly isZone: Unary;
  readonly isoWeekday: Unary;

  readonly list: (...items: string[]) => string;
  readonly listLength: Unary;
  /** Counts from 1. */
  readonly listElement: (list: string, index: string) => string;
  readonly listFilter: (list: string, lambda: string) => string;
  readonly listMap: (list: string, lambda: string) => string;
  readonly listFlatten: Unary;
  readonly listSum: Unary;
  readonly listMax: Unary;
  /** How many different values, nulls aside. */
  readonly listDistinctCount: Unary;
  /** One row for each element. */
  readonly unnest: Unary;
  /** Names and values, in turns. */
  readonly struct: (...entries: string[]) => string;
  readonly map: (keys: string, values: string) => string;
  readonly structField: (struct: string, name: string) => string;
  readonly mapKeys: Unary;
  readonly mapValues: Unary;

  readonly isJson: Unary;
  /** Valid JSON text as a JSON value that keeps every digit of its numbers. */
  readonly parseJson: Unary;
  readonly toJson: Unary;
  /** A JSON string without its quotes; any other JSON value as it is written. */
  readonly jsonText: Unary;
  /** Here and below, a JSON null comes back as SQL's null. */
  readonly jsonField: (object: string, name: string) => string;
  readonly jsonItems: Unary;
  readonly jsonKeys: Unary;
  readonly jsonValues: Unary;
  /** Text that is equal for equal JSON values, whatever the order of their keys. */
  readonly jsonIdentity: Unary;
}

export type SqlFunction = keyof SqlFunctions;

/** How one engine differs from standard SQL. It holds text only; connections live in adapters. */
export interface Dialect {
  quoteName(name: string): string;
  quoteText(value: string): string;
  cast(value: string, type: SqlType, lenient: boolean): string;
  lambda(parameter: string, body: string): string;
  /** Whether an ECMA-262 pattern is found in the value. */
  search(value: string, pattern: string): string;
  readonly functions: SqlFunctions;
}
