import { suggest } from '../../diagnostics/closest.js';
import { type ColumnType, isTemporal } from '../../model/column-type.js';
import type { Entry } from '../entry.js';

const LOGICAL_TYPES = [
  'string',
  'date',
  'timestamp',
  'time',
  'number',
  'integer',
  'object',
  'array',
  'boolean',
  'map',
  'vector',
] as const;

export interface PropertyType {
  readonly type: ColumnType;
  readonly storedAs?: ColumnType;
  /** Whether the physical type says something that no value could be held to. */
  readonly contradicts?: boolean;
}

/** The one type that `logicalType`, its options and `physicalType` describe together. */
export function propertyType(property: Entry, physical: ColumnType | undefined, datesHoldTimes: boolean): PropertyType {
  const combined = combine(logicalType(property, physical, datesHoldTimes), physical);
  return { ...combined, type: withOptions(combined.type, property.get('logicalTypeOptions')) };
}

function logicalType(property: Entry, physical: ColumnType | undefined, datesHoldTimes: boolean): ColumnType {
  const written = property.get('logicalType').text();
  const kind = LOGICAL_TYPES.find((known) => known === written?.toLowerCase());
  if (kind === undefined) {
    if (written !== undefined) {
      property
        .get('logicalType')
        .report('invalid-value', `"${written}" is not a logicalType. ${suggest(written, LOGICAL_TYPES)}`);
    }
    if (property.get('properties').exists) return { kind: 'object' };
    return { kind: property.get('items').exists ? 'array' : 'any' };
  }
  if (kind === 'date') {
    if (physical !== undefined && isTemporal(physical)) return { kind: physical.kind };
    return { kind: datesHoldTimes ? 'timestamp' : 'date' };
  }
  return { kind: kind === 'vector' ? 'array' : kind };
}

function combine(logical: ColumnType, physical: ColumnType | undefined): PropertyType {
  if (physical === undefined || physical.kind === 'any') return { type: logical };
  if (logical.kind === 'any' || logical.kind === physical.kind) return { type: physical };
  if (logical.kind === 'number' && physical.kind === 'integer') return { type: physical };
  if (isNestedType(logical)) {
    const fits = isNestedType(physical) || ['json', 'string'].includes(physical.kind);
    return { type: logical, contradicts: !fits };
  }
  if (logical.kind === 'string' && (physical.kind === 'json' || physical.kind === 'binary')) return { type: physical };
  const bothHold =
    logical.kind === 'string' ||
    physical.kind === 'string' ||
    (logical.kind === 'integer' && physical.kind === 'number') ||
    (logical.kind === 'timestamp' && physical.kind === 'date');
  return bothHold && !isNestedType(physical)
    ? { type: logical, storedAs: physical }
    : { type: logical, contradicts: true };
}

function isNestedType({ kind }: ColumnType): boolean {
  return kind === 'object' || kind === 'array' || kind === 'map';
}

function withOptions(type: ColumnType, options: Entry): ColumnType {
  const format = options.get('format').text();
  if (isTemporal(type)) {
    const isIso = format === undefined || /^(iso[-_ ]?8601|rfc[-_ ]?3339|date|time|date-time)$/i.test(format);
    return { ...type, format: isIso ? undefined : format, defaultZone: options.get('defaultTimezone').text() };
  }
  if (format === undefined || (type.kind !== 'integer' && type.kind !== 'number')) return type;
  if (format === 'f32' || format === 'f64') {
    return type.kind === 'number' ? { ...type, floatBits: format === 'f32' ? 32 : 64 } : type;
  }
  const [, sign, bits] = /^([iu])(8|16|32|64|128)$/.exec(format) ?? [];
  if (type.kind === 'number' || bits === undefined) {
    const choices = type.kind === 'number' ? 'f32 or f64' : 'i8 to i128 or u8 to u128';
    options.get('format').report('invalid-value', `"${format}" is not a format of ${type.kind}s. Use ${choices}.`);
    return type;
  }
  const stated = { signed: sign === 'i', bits: Number(bits) };
  if (type.width === undefined) return { kind: 'integer', width: stated };
  // Both widths must hold, and the values that two widths share always form a third.
  const signed = stated.signed && type.width.signed;
  const magnitudeBits = Math.min(...[stated, type.width].map((width) => width.bits - Number(width.signed)));
  return { kind: 'integer', width: { signed, bits: magnitudeBits + Number(signed) } };
}

/** The type of a vector's elements. `binary` is one bit. */
export function vectorElementType(options: Entry): ColumnType {
  const name = options.get('elementType').text() ?? 'float32';
  if (name === 'binary') return { kind: 'integer', width: { signed: false, bits: 1 } };
  if (name === 'int8' || name === 'uint8') return { kind: 'integer', width: { signed: name === 'int8', bits: 8 } };
  if (!/^(bfloat16|float(16|32|64))$/.test(name)) {
    options.get('elementType').report('invalid-value', `"${name}" is not an elementType of vectors.`);
  }
  return { kind: 'number', floatBits: name === 'float64' ? 64 : 32 };
}
