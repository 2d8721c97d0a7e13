import type { ColumnType } from '../model/column-type.js';
import type { Column } from '../model/contract.js';

/** What a SQL type name says: the type, and what lies inside it. */
export interface Shape {
  readonly type: ColumnType;
  readonly members?: readonly { readonly role: Column['role']; readonly name: string; readonly shape: Shape }[];
  /** The values of `enum('a', 'b')`. */
  readonly values?: readonly string[];
}

/** `INT` has 32 bits in most databases; in FLUID, BigQuery and Snowflake it is just an integer. */
export type PlainInt = 32 | 'unbounded';

const MAX_DEPTH = 16;

const INTEGER_BITS: readonly (readonly [RegExp, number])[] = [
  [/^(tinyint|byte)$/, 8],
  [/^(smallint|int2|int16|short|smallserial)$/, 16],
  [/^mediumint$/, 24],
  [/^(int4|int32|serial)$/, 32],
  [/^(bigint|int8|int64|long|longint|bigserial)$/, 64],
  [/^(hugeint|int128)$/, 128],
];

const SIMPLE: readonly (readonly [RegExp, ColumnType])[] = [
  [/^(boolean|bool|bit)$/, { kind: 'boolean' }],
  [/^(uuid|uniqueidentifier|guid)$/, { kind: 'uuid' }],
  [/^(float4|float32|real|binary_float)$/, { kind: 'number', floatBits: 32 }],
  [/^(float|float8|float64|double|double precision|binary_double)$/, { kind: 'number', floatBits: 64 }],
  [/^(money|smallmoney)$/, { kind: 'number' }],
  [/^date$/, { kind: 'date' }],
  [/^year$/, { kind: 'integer', width: { signed: false, bits: 16 } }],
  [/^jsonb?$/, { kind: 'json' }],
  [/^(variant|super)$/, { kind: 'any' }],
];

/** Reads `varchar(20)`, `DECIMAL(18,2)`, `ARRAY<INT>`; undefined for a name that we do not know. */
export function parseTypeName(written: string, plainInt: PlainInt, depth = 0): Shape | undefined {
  if (depth > MAX_DEPTH) return undefined;
  const inner = (name: string): Shape => parseTypeName(name, plainInt, depth + 1) ?? { type: { kind: 'any' } };
  const source = written.trim();
  if (source.endsWith('[]')) return arrayOf(inner(source.slice(0, -2)));

  const [, head = source, inside = '', tail = ''] = /^([^(<[]+)[(<[](.*)[)>\]]([^)>\]]*)$/s.exec(source) ?? [];
  const name = `${head} ${tail}`.trim().replace(/\s+/g, ' ').toLowerCase();
  const parameters = splitParameters(inside);
  const [first, second] = parameters;

  if (/^(array|list)$/.test(name)) return first === undefined ? { type: { kind: 'array' } } : arrayOf(inner(first));
  if (name === 'map') {
    if (first === undefined || second === undefined) return { type: { kind: 'map' } };
    const members = [
      { role: 'key', name: 'key', shape: inner(first) },
      { role: 'value', name: 'value', shape: inner(second) },
    ] as const;
    return { type: { kind: 'map' }, members };
  }
  if (/^(struct|record|row|object)$/.test(name)) {
    const fields = parameters.map((parameter) => /^["`]?([^\s:"`]+)["`]?[\s:]+(.+)$/s.exec(parameter) ?? []);
    const members = fields.flatMap(([, field, type]) =>
      field && type ? [{ role: 'field', name: field, shape: inner(type) } as const] : [],
    );
    return { type: { kind: 'object' }, members };
  }
  if (name === 'enum') {
    const values = parameters.map((value) => value.replace(/^(['"])(.*)\1$/s, '$2'));
    return { type: { kind: 'string' }, ...(values.length > 0 && { values }) };
  }
  const type = scalarType(name, parameters.map(leadingCount), plainInt);
  return type && { type };
}

function scalarType(
  name: string,
  [first, second]: readonly (number | undefined)[],
  plainInt: PlainInt,
): ColumnType | undefined {
  if (/^(string|(tiny|medium|long|n|ci)?text|n?varchar2?|(n|bp)?char|character( varying)?|n?clob)$/.test(name)) {
    return { kind: 'string', maxLength: first };
  }
  if (/^((var)?binary|bytes|blob|bytea|raw)$/.test(name)) return { kind: 'binary', maxLength: first };
  if (/^(decimal|dec|numeric|number|bignumeric|bigdecimal)$/.test(name)) {
    if (first === undefined) return { kind: 'number' };
    const scale = second ?? 0;
    return first > 0 && first <= 1000 && scale <= first
      ? { kind: 'number', digits: { precision: first, scale } }
      : undefined;
  }
  if (/^(timestamp_?(tz|ntz|ltz)?|timestamp with(out| local)? time zone|(small)?datetime(2|offset)?)$/.test(name)) {
    return { kind: 'timestamp', fractionDigits: first };
  }
  if (/^time(tz| with(out)? time zone)?$/.test(name)) return { kind: 'time', fractionDigits: first };
  if (name === 'bit' && (first ?? 1) > 1) return undefined;
  return SIMPLE.find(([names]) => names.test(name))?.[1] ?? integerType(name, plainInt);
}

function integerType(name: string, plainInt: PlainInt): ColumnType | undefined {
  const stem = name.replace(/^u| unsigned$/, '');
  const signed = stem === name;
  if (/^int(eger)?$/.test(stem)) {
    return signed && plainInt === 'unbounded' ? { kind: 'integer' } : { kind: 'integer', width: { signed, bits: 32 } };
  }
  // `int8` is Postgres's eight bytes, but `uint8` is everyone's eight bits.
  const bits = name === 'uint8' ? 8 : INTEGER_BITS.find(([names]) => names.test(stem))?.[1];
  return bits === undefined ? undefined : { kind: 'integer', width: { signed, bits } };
}

function arrayOf(shape: Shape): Shape {
  return { type: { kind: 'array' }, members: [{ role: 'item', name: 'item', shape }] };
}

function leadingCount(parameter: string): number | undefined {
  const digits = /^\d{1,15}/.exec(parameter)?.[0];
  return digits === undefined ? undefined : Number(digits);
}

/** Splits at the commas that lie outside brackets and quotes. */
function splitParameters(inside: string): string[] {
  const parameters = [''];
  let depth = 0;
  for (const [token] of inside.matchAll(/'[^']*'|"[^"]*"|./gs)) {
    if (/^[(<[]$/.test(token)) depth += 1;
    if (/^[)>\]]$/.test(token)) depth -= 1;
    if (token === ',' && depth === 0) parameters.push('');
    else parameters[parameters.length - 1] += token;
  }
  return parameters.map((parameter) => parameter.trim()).filter(Boolean);
}
