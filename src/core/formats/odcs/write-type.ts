// A column's type in the three keys that ODCS has for it.
import { type ColumnType, type IntegerWidth, integerRange, isTemporal } from '../../model/column-type.js';
import type { Column } from '../../model/contract.js';
import { canonicalText, type Mapping } from '../../model/document.js';
import { parseTypeName } from '../type-names.js';
import { exactNumber } from '../yaml/print.js';

export interface WrittenType {
  readonly logicalType: string | undefined;
  readonly physicalType: string | undefined;
  readonly options: Mapping;
}

const INTEGERS = new Map([
  [8, 'tinyint'],
  [16, 'smallint'],
  [24, 'mediumint'],
  [32, 'int'],
  [64, 'bigint'],
  [128, 'hugeint'],
]);

export function writeType({ type, storedAs, typeName }: Pick<Column, 'type' | 'storedAs' | 'typeName'>): WrittenType {
  const physical = storedAs ?? type;
  const read = typeName === undefined ? undefined : parseTypeName(typeName, 32);
  const stripped = isTemporal(physical) ? { kind: physical.kind, fractionDigits: physical.fractionDigits } : physical;
  // Nested columns and listed values are written out, so a name that implies them would state them twice.
  const isFaithful =
    read && !read.members?.length && !read.values && canonicalText(read.type) === canonicalText(stripped);
  const physicalType =
    isFaithful && typeName !== type.kind ? typeName : (sqlName(physical) ?? (storedAs && plainName(storedAs)));
  const logicalType = ['uuid', 'json', 'binary'].includes(type.kind) ? 'string' : type.kind;
  return { logicalType: type.kind === 'any' ? undefined : logicalType, physicalType, options: optionsOf(type) };
}

/** A name for what the logical type alone does not say. */
function sqlName(type: ColumnType): string | undefined {
  switch (type.kind) {
    case 'string':
      return type.maxLength === undefined ? undefined : `varchar(${type.maxLength})`;
    case 'binary':
      return type.maxLength === undefined ? 'binary' : `varbinary(${type.maxLength})`;
    case 'uuid':
    case 'json':
      return type.kind;
    case 'integer':
      return type.width?.signed ? INTEGERS.get(type.width.bits) : undefined;
    case 'number':
      if (type.digits) return `decimal(${type.digits.precision},${type.digits.scale})`;
      return type.floatBits && { 32: 'real', 64: 'double' }[type.floatBits];
    case 'time':
    case 'timestamp':
      return type.fractionDigits === undefined ? undefined : `${type.kind}(${type.fractionDigits})`;
    default:
      return undefined;
  }
}

function plainName({ kind }: ColumnType): string {
  return kind === 'integer' ? 'hugeint' : kind;
}

function optionsOf(type: ColumnType): Mapping {
  if (isTemporal(type))
    return { format: type.format, defaultTimezone: type.kind === 'date' ? undefined : type.defaultZone };
  if (type.kind === 'number' && type.digits && type.floatBits) return { format: `f${type.floatBits}` };
  return type.kind === 'integer' && type.width ? widthOptions(type.width) : {};
}

function widthOptions(width: IntegerWidth): Mapping {
  if (width.signed && INTEGERS.has(width.bits)) return {};
  if (!width.signed && [8, 16, 32, 64, 128].includes(width.bits)) return { format: `u${width.bits}` };
  const { min, max } = integerRange(width);
  return { minimum: exactNumber(String(min)), maximum: exactNumber(String(max)) };
}
