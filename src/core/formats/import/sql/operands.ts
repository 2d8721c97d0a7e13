// What the operands of a check stand for in its table.
import { type ColumnType, isTemporal } from '../../../model/column-type.js';
import type { ColumnDraft } from '../../../model/draft.js';
import { compilePattern } from '../../../model/pattern.js';
import type { Table } from '../table.js';
import type { Dialect } from './dialect.js';
import { type Expression, numberOf } from './expression.js';

export interface Scope {
  readonly table: Table;
  readonly dialect: Dialect;
}

const TIME = String.raw`(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?`;
const DAY = String.raw`\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])`;
const SPELLINGS = {
  date: new RegExp(`^${DAY}$`),
  time: new RegExp(`^${TIME}$`),
  timestamp: new RegExp(String.raw`^${DAY}(?:[ T]${TIME}(?:Z|[+-]\d\d(?::\d\d)?)?)?$`),
};

/** The column itself, or under a cast that changes none of its values. */
export function columnIn(expression: Expression | undefined, scope: Scope): ColumnDraft | undefined {
  if (expression?.is === 'column') return scope.table.columns.find(expression.name);
  if (expression?.is !== 'cast') return undefined;
  const column = columnIn(expression.operand, scope);
  return column && keepsValues(column.type.kind, expression.type) ? column : undefined;
}

export function keepsValues(from: ColumnType['kind'], to: ColumnType | undefined): boolean {
  if (to?.kind === 'string') return from === 'string' && to.maxLength === undefined;
  if (to?.kind === 'number') return (from === 'integer' || from === 'number') && !to.digits && to.floatBits !== 32;
  return to?.kind === 'integer' && from === 'integer';
}

/** A literal as a value of the type; undefined where it is none, or where databases would read it differently. */
export function valueAs(literal: Expression | undefined, type: ColumnType): string | undefined {
  if (literal?.is !== 'number' && literal?.is !== 'text' && literal?.is !== 'boolean') return undefined;
  const { is, value } = literal;
  if (isTemporal(type)) {
    if (!SPELLINGS[type.kind].test(value)) return undefined;
    if (type.kind !== 'timestamp') return value;
    return value.length === 10 ? `${value}T00:00:00` : value.replace(' ', 'T').replace(/[+-]\d\d$/, '$&:00');
  }
  switch (type.kind) {
    case 'integer':
    case 'number': {
      const number = numberOf(value);
      return number.is === 'number' ? number.value : undefined;
    }
    case 'boolean':
      return /^(true|false|1|0)$/i.test(value) ? String(/^(true|1)$/i.test(value)) : undefined;
    case 'string':
    case 'uuid':
      return is === 'text' ? value : undefined;
    case 'any':
      return value;
    default:
      return undefined;
  }
}

/** MySQL's `LENGTH` counts bytes. */
export function countsCharacters(name: string, { dialect }: Scope): boolean {
  return name === 'CHAR_LENGTH' || (name === 'LENGTH' && dialect !== 'mysql');
}

/** The pattern of `~` or `~*`, where Postgres, ECMA-262 and RE2 all read it alike. */
export function patternIn(operator: string, literal: Expression | undefined): string | undefined {
  if (
    literal?.is !== 'text' ||
    /\[[:.=][a-z]|\[\^?\]|\(\?[^:]|^\*|\\[^\W_ds]/i.test(literal.value.replaceAll('\\\\', ''))
  )
    return undefined;
  const pattern = (operator === '~*' ? '(?i)' : '') + literal.value;
  try {
    compilePattern(pattern);
    return pattern;
  } catch {
    return undefined;
  }
}
