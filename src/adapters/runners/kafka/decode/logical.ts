// The logical types of Avro, Connect and Debezium, as the text that the write path reads.
import { digitsOf, Undecodable } from './exact.js';

/** A type, by our name for it, and the way from its encoded values to plain ones. Nulls never reach `read`. */
export interface Reading {
  readonly type: string | null;
  read(value: unknown): unknown;
}

export interface RowReading extends Reading {
  readonly fields?: ReadonlyMap<string, RowReading> | undefined;
}

const DAY_SECONDS = 86_400n;
/** What PostgreSQL's driver puts for `infinity` and `-infinity`. */
const INFINITIES = new Map([
  [9223372036825200000n, 'infinity'],
  [-9223372036832400000n, '-infinity'],
]);

export const asIs = (type: string | null): Reading => ({ type, read: (value) => value });

function integerOf(value: unknown): bigint {
  const digits = digitsOf(value) ?? '';
  if (/^-?\d+$/.test(digits)) return BigInt(digits);
  throw new Undecodable('a date or a time is not the integer that its schema says');
}

/** Avro gives bytes as they are, and JSON in base64. */
function bytesOf(value: unknown): Buffer {
  if (Buffer.isBuffer(value)) return value;
  if (typeof value === 'string' && /^[A-Za-z\d+/]*={0,2}$/.test(value)) return Buffer.from(value, 'base64');
  throw new Undecodable('a value is not the bytes that its schema says');
}

export function spellBytes(bytes: Buffer): string {
  return bytes.toString('hex').replace(/../g, '\\x$&');
}

export const BYTES: Reading = { type: 'blob', read: (value) => spellBytes(bytesOf(value)) };

/** JSON has no way to write NaN or an infinity as a number. */
export function floating(type: string): Reading {
  return { type, read: (value) => (typeof value === 'number' && !Number.isFinite(value) ? String(value) : value) };
}

function decimalText(value: unknown, scale: number): string {
  if (!Number.isInteger(scale) || Math.abs(scale) > 20_000) throw new Undecodable('a decimal has no scale');
  const bytes = bytesOf(value);
  const unscaled = BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`));
  if (scale <= 0) return String(unscaled * 10n ** BigInt(-scale));
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** Null for one that no column could hold, which then stays text. */
export function decimalType(precision: number, scale: number): string | null {
  return precision >= 1 && precision <= 38 && scale >= 0 && scale <= precision
    ? `decimal(${precision},${scale})`
    : null;
}

export function decimal(precision: number, scale: number): Reading {
  return { type: decimalType(precision, scale), read: (value) => digitsOf(value) ?? decimalText(value, scale) };
}

/** Whole seconds, rounded down, and the rest as `.123` or nothing. */
function split(count: bigint, digits: number): [bigint, string] {
  const unit = 10n ** BigInt(digits);
  const rest = ((count % unit) + unit) % unit;
  return [(count - rest) / unit, `.${String(rest).padStart(digits, '0')}`.replace(/\.?0*$/, '')];
}

/** Undefined beyond the years that a `Date` holds. The number then goes on, for the column's type to reject. */
function isoSecond(seconds: bigint): string | undefined {
  const date = new Date(Number(seconds) * 1000);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString().slice(0, -5);
}

function timestamp(digits: number, zone: 'Z' | ''): Reading {
  return {
    type: zone ? 'timestamptz' : 'timestamp',
    read(value) {
      const count = integerOf(value);
      const [seconds, fraction] = split(count, digits);
      const second = isoSecond(seconds);
      return INFINITIES.get(count) ?? (second ? second + fraction + zone : String(count));
    },
  };
}

function time(digits: number): Reading {
  return {
    type: 'time',
    read(value) {
      // MySQL's TIME is a duration, which may be negative.
      const count = integerOf(value);
      const [seconds, fraction] = split(count < 0n ? -count : count, digits);
      const parts = [seconds / 3600n, (seconds / 60n) % 60n, seconds % 60n];
      return (count < 0n ? '-' : '') + parts.map((part) => String(part).padStart(2, '0')).join(':') + fraction;
    },
  };
}

const DATE: Reading = {
  type: 'date',
  read: (value) => isoSecond(integerOf(value) * DAY_SECONDS)?.slice(0, -9) ?? String(integerOf(value)),
};

const VARIABLE_DECIMAL: Reading = {
  type: null,
  read(value) {
    const { scale, value: unscaled } = value as Record<string, unknown>;
    return decimalText(unscaled, Number(scale));
  },
};

/** Debezium puts a `Z` on times that have no zone. */
const withoutZone = (type: string): Reading => ({ type, read: (value) => String(value).replace(/Z$/, '') });

const UNITS = { millis: 3, micros: 6, nanos: 9 };

/** By Avro's `logicalType`, or the name of a Connect schema. */
export const LOGICAL: ReadonlyMap<string, Reading> = new Map([
  ['date', DATE],
  ['uuid', { type: 'uuid', read: (value) => (Buffer.isBuffer(value) ? uuidOf(value) : value) }],
  ...Object.entries(UNITS).flatMap(([unit, digits]): [string, Reading][] => [
    [`time-${unit}`, time(digits)],
    [`timestamp-${unit}`, timestamp(digits, 'Z')],
    [`local-timestamp-${unit}`, timestamp(digits, '')],
  ]),
  ['org.apache.kafka.connect.data.Date', DATE],
  ['org.apache.kafka.connect.data.Time', time(3)],
  ['org.apache.kafka.connect.data.Timestamp', timestamp(3, 'Z')],
  ['io.debezium.time.Date', DATE],
  ...Object.entries({ '': 3, Micro: 6, Nano: 9 }).flatMap(([unit, digits]): [string, Reading][] => [
    [`io.debezium.time.${unit}Time`, time(digits)],
    [`io.debezium.time.${unit}Timestamp`, timestamp(digits, '')],
  ]),
  ['io.debezium.time.ZonedTimestamp', asIs('timestamptz')],
  ['io.debezium.time.IsoDate', withoutZone('date')],
  ['io.debezium.time.IsoTime', withoutZone('time')],
  ['io.debezium.time.IsoTimestamp', withoutZone('timestamp')],
  ['io.debezium.data.VariableScaleDecimal', VARIABLE_DECIMAL],
  ['io.debezium.data.Uuid', asIs('uuid')],
  ['io.debezium.data.Json', asIs('json')],
]);

function uuidOf(bytes: Buffer): string {
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** Debezium's bits are bytes with the lowest first. */
export function bits(length: number): Reading {
  const read = (value: unknown): string =>
    BigInt(`0x0${Buffer.from(bytesOf(value)).reverse().toString('hex')}`)
      .toString(2)
      .padStart(length <= 4096 ? length : 0, '0');
  return { type: 'string', read };
}

export function readNullable({ read }: Reading, value: unknown): unknown {
  return value === null || value === undefined ? null : read(value);
}

export function listOf(item: Reading): Reading {
  return {
    type: item.type && `${item.type}[]`,
    read(value) {
      if (!Array.isArray(value)) throw new Undecodable('a value is not the list that its schema says');
      return value.map((each) => readNullable(item, each));
    },
  };
}

/** Connect writes a map whose keys are not strings as a list of pairs. */
export function mapOf(key: Reading, item: Reading): Reading {
  const read = (value: unknown): unknown =>
    Object.fromEntries(
      (Array.isArray(value) ? value : Object.entries(value as object)).map(([name, each]: unknown[]) => [
        digitsOf(key.read(name)) ?? key.read(name),
        readNullable(item, each),
      ]),
    );
  return { type: 'json', read };
}

/** `fields` may be filled later, as those of a type that holds itself must be. */
export function rowOf(fields: ReadonlyMap<string, RowReading>): RowReading {
  function read(value: unknown): unknown {
    if (typeof value !== 'object') throw new Undecodable('a value is not the object that its schema says');
    return Object.fromEntries(
      Array.from(fields, ([name, field]) => [name, readNullable(field, (value as Record<string, unknown>)[name])]),
    );
  }
  return { type: 'json', fields, read };
}
