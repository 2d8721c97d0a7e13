import { FluidError } from '../diagnostics/errors.js';
import type { Digits, IntegerWidth } from '../model/column-type.js';
import type { Storage } from '../model/storage.js';

export type SqlType =
  | 'text'
  | 'boolean'
  | 'bigint'
  | 'float'
  | 'double'
  | 'date'
  | 'time'
  /** Without a zone, to the microsecond. */
  | 'timestamp'
  /** The smallest integer type that holds the width, or the engine's widest. */
  | IntegerWidth
  | Digits;

type Unary = (value: string) => string;
type Binary = (left: string, right: string) => string;
/** A lambda arrives as its parameter and its body. */
type OverList = (list: string, parameter: string, body: string) => string;

/**
 * The functions that rules need and that engines spell differently. Arguments arrive printed. Unless a function says
 * otherwise, it gives null for null, and no value in the data may make it throw.
 */
export interface SqlFunctions {
  /** An aggregate: how many rows meet the condition; 0 of none. */
  readonly countIf: Unary;
  /** Stops the query with a message. It stands beside an integer or a decimal, in `coalesce`. */
  readonly fail: Unary;
  /** What ends a subquery of shared expressions, on an engine that would otherwise compute each at every use. */
  readonly fence: () => string;
  /** A number that differs from row to row within one query. */
  readonly rowId: () => string;
  /**
   * What follows a relation to give each row once for each element of two lists of one length, under these names.
   * A row whose lists are empty or null stays, once, with nulls. Elements are scalars or structs.
   */
  readonly eachElement: (list: string, name: string, otherList: string, otherName: string) => string;

  /** Whether a text is one of some different literals. */
  readonly isOneOf: (value: string, ...literals: string[]) => string;
  /** The pattern is a literal in the syntax that RE2, Java and PostgreSQL share. A final line break is not passed over. */
  readonly matchesWhole: Binary;
  /** The text of a pattern's first group; empty when it took no part or the pattern is not found. */
  readonly firstGroup: Binary;
  /** Counts from 1; empty where there are fewer parts. */
  readonly splitPart: (value: string, separator: string, index: string) => string;
  readonly byteLength: Unary;
  readonly textBytes: Unary;
  /** Bytes as UTF-8 text, or null. */
  readonly decode: Unary;
  /** Bytes as text that differs for different bytes. */
  readonly bytesText: Unary;

  /** Whether a float is neither NaN nor infinite. */
  readonly isFinite: Unary;
  /** The shortest text that reads back as the same float, such as `1.5`, `2.0` or `1e+20`. */
  readonly floatText: Unary;
  /** Of integers of up to 128 bits, rounded towards zero. */
  readonly quotient: Binary;
  /** A text that matches `DECIMAL_PATTERN` in its shortest spelling without an exponent: `-12.5`, `0.001`, `0`. */
  readonly plainDecimal: Unary;
  /** The remainder of a run of digits of any length, by an integer of up to 37 digits. */
  readonly digitsModulo: Binary;

  /**
   * The wall-clock part of an ISO 8601 date or date-time as a timestamp, cut to the microsecond, whatever offset
   * follows. Null on a day that does not exist. Any other text gives null or any timestamp.
   */
  readonly wallClock: Unary;
  /** Whether a date or a timestamp is a real one, and not an engine's infinity. */
  readonly isFiniteTime: Unary;
  /** What clocks in UTC show at a timestamp with a zone. */
  readonly utcClock: Unary;
  /** `2026-06-28 09:15:00`, with only as much of a fraction as is needed. */
  readonly timestampText: Unary;
  /** A timestamp with a zone, likewise, in UTC and followed by `+00`. */
  readonly zonedText: Unary;
  /** Of a date, a timestamp read as UTC, or what `inZone` gives. */
  readonly epochMicros: Unary;
  readonly fromEpochMicros: Unary;
  /** The moment at which clocks in a zone show a timestamp. Where they show it twice, the later. */
  readonly inZone: (timestamp: string, zone: string) => string;
  readonly isZone: Unary;
  /** Monday is 1. */
  readonly isoWeekday: Unary;
  readonly addDays: (date: string, days: string) => string;

  readonly list: (...items: string[]) => string;
  readonly listLength: Unary;
  /** Counts from 1; null past the end. */
  readonly listElement: (list: string, index: string) => string;
  readonly listFilter: OverList;
  readonly listMap: OverList;
  /** The lists that the lambda gives, run together. A null one adds nothing. */
  readonly listFlatMap: OverList;
  /** Of doubles, nulls aside. */
  readonly listSum: Unary;
  readonly listMax: Unary;
  /** How many different values a list without nulls has. */
  readonly listDistinctCount: Unary;

  /** Whether a text is JSON. */
  readonly isJson: Unary;
  /** Valid JSON text as a JSON value that keeps every digit of its numbers. */
  readonly parseJson: Unary;
  /** Any value as a JSON value. */
  readonly toJson: Unary;
  /** A JSON value as JSON text, with no white space before it. */
  readonly jsonSource: Unary;
  /** A JSON string without its quotes; any other JSON value as it is written. */
  readonly jsonText: Unary;
  /** Here and below, a JSON null comes back as SQL's null. The name is any text expression. */
  readonly jsonField: (object: string, name: string) => string;
  readonly jsonItems: Unary;
  readonly jsonKeys: Unary;
  readonly jsonValues: Unary;
  /** Text that is equal for equal JSON values, whatever the order of their keys. */
  readonly jsonIdentity: Unary;
}

/** What only some storage, or only the scan of numbered files, the profile or metrics call for. */
export interface OptionalFunctions {
  /** A number in a type by which division does not truncate. */
  readonly fractional: Unary;
  /** A value in a type whose `avg` is not rounded to a few decimals. */
  readonly averageable: Unary;
  /** A 32-bit float as the double that is spelled alike. Only an engine whose sums keep to 32 bits has it. */
  readonly widened: Unary;
  /** Only an engine has it on which NaN is not the greatest of numbers. */
  readonly isNan: Unary;
  /** A date or a time as a timestamp without a zone, which is never rounded up into the next period. */
  readonly unrounded: Unary;
  /** An exact aggregate of doubles, which interpolates. The share is a literal from 0 to 1. */
  readonly percentile: (value: string, share: string) => string;
  /** An aggregate: the first value, in order, at which that share of the values is reached. */
  readonly percentileDiscrete: (value: string, share: string) => string;

  /** Of a timestamp that is held to the nanosecond. */
  readonly epochNanos: Unary;
  /** The name is a text literal. */
  readonly structField: (struct: string, name: string) => string;
  /** Whether a list that may nest has one level. */
  readonly isFlat: Unary;
  readonly mapKeys: Unary;
  readonly mapValues: Unary;
  /** Names and values, in turns. */
  readonly struct: (...entries: string[]) => string;
  readonly map: (keys: string, values: string) => string;

  /** An aggregate: a list of the `count` smallest values, in order. */
  readonly smallest: (value: string, count: string) => string;
  /** An aggregate: how many different integers there are, all of them from 0 to `max`. */
  readonly countDense: (value: string, max: string) => string;
  readonly hash: (...values: string[]) => string;
  /** The condition, with null as false, in a form that the optimiser will not copy into the subqueries below. */
  readonly barrier: Unary;
  /** One row for each element. */
  readonly unnest: Unary;
}

export type SqlFunction = keyof SqlFunctions | keyof OptionalFunctions;

/** Thrown by a dialect that cannot say something. The rule that needs it does not run, and this is the reason. */
export class BeyondDialect extends FluidError {
  constructor(reason: string) {
    super('unsupported-source', reason);
  }
}

/** How one engine differs from standard SQL. It holds text only; connections live in adapters. */
export interface Dialect {
  /** As messages name the engine. */
  readonly name: string;
  /** Whether a name without quotes stands for its lower case alone, and not for any case. */
  readonly lowersBareNames?: boolean;
  /** How many different patterns a query may hold and still be quick. */
  readonly patternsPerQuery?: number;
  /** What follows SELECT to have a small relation sent whole to every worker. */
  broadcastHint?(alias: string): string;
  quoteName(name: string): string;
  quoteText(value: string): string;
  /** A lenient cast gives null where the value does not fit. It may round or guess, since its text is vetted apart. */
  cast(value: string, type: SqlType, lenient: boolean): string;
  /** Whether an ECMA-262 pattern is found in the value. */
  search(value: string, pattern: string): string;
  /** The value in a form that `toJson` takes, on an engine where that does not take every type. */
  castableToJson?(value: string, storage: Storage): string;
  /** What stands for a list, map or struct as a key, on an engine that cannot sort or compare them all. */
  nestedKey?(value: string, storage: Storage): string;
  readonly functions: SqlFunctions & Partial<OptionalFunctions>;
}
