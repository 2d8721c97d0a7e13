import type { Column } from '../../model/contract.js';

const INTEGERS = [
  [8, 'tinyint'],
  [16, 'smallint'],
  [32, 'int32'],
  [64, 'bigint'],
] as const;

/** The FLUID type that comes nearest to a column's, and holds all of its values. */
export function fluidTypeName({ type }: Pick<Column, 'type'>): string {
  switch (type.kind) {
    case 'any':
      return 'variant';
    case 'string':
      return type.maxLength === undefined ? 'string' : `varchar(${type.maxLength})`;
    case 'binary':
      return type.maxLength === undefined ? 'binary' : `binary(${type.maxLength})`;
    case 'integer': {
      const bits = type.width && type.width.bits + Number(!type.width.signed);
      return INTEGERS.find(([room]) => bits !== undefined && bits <= room)?.[1] ?? 'integer';
    }
    case 'number':
      if (type.digits) return `decimal(${type.digits.precision},${type.digits.scale})`;
      return type.floatBits === undefined ? 'number' : { 32: 'float32', 64: 'double' }[type.floatBits];
    case 'time':
    case 'timestamp':
      return type.fractionDigits === undefined ? type.kind : `${type.kind}(${type.fractionDigits})`;
    default:
      return type.kind;
  }
}
