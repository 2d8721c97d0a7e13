// The part of SQL's expressions that a check can be carried over from. Anything else is `unknown`.
import type { ColumnType } from '../../../model/column-type.js';
import { formatDecimal, parseDecimal } from '../../../model/decimal.js';
import { parseTypeName } from '../../type-names.js';
import { type Cursor, isName } from './cursor.js';
import { readTypeName } from './scalar-type.js';

export type Literal = { readonly is: 'number' | 'text' | 'boolean' | 'null'; readonly value: string };

export type Expression =
  | Literal
  | { readonly is: 'column'; readonly name: string }
  /** An operator or a function, by its name in upper case. */
  | { readonly is: 'apply'; readonly name: string; readonly operands: readonly Expression[] }
  | { readonly is: 'cast'; readonly operand: Expression; readonly type: ColumnType | undefined }
  | { readonly is: 'unknown' };

const UNKNOWN: Expression = { is: 'unknown' };
/** Operators in a row make a tree as deep as they are many. */
const MAX_DEPTH = 100;
const SYNONYMS: Readonly<Record<string, string>> = {
  '!=': '<>',
  '~~': 'LIKE',
  '~~*': 'ILIKE',
  BTRIM: 'TRIM',
  CHARACTER_LENGTH: 'CHAR_LENGTH',
  LEN: 'CHAR_LENGTH',
  IFNULL: 'COALESCE',
};

export function apply(name: string, ...operands: readonly Expression[]): Expression {
  return { is: 'apply', name: SYNONYMS[name] ?? name, operands };
}

export function among(subject: Expression, values: readonly Expression[]): Expression {
  return { is: 'apply', name: 'IN', operands: [subject, ...values] };
}

export function numberOf(text: string): Expression {
  const decimal = text.length > 1000 ? undefined : parseDecimal(text);
  return decimal ? { is: 'number', value: formatDecimal(decimal) } : UNKNOWN;
}

/** Reads all that is left of the cursor. */
export function parseExpression(cursor: Cursor): Expression {
  const expression = whole(cursor);
  return fits(expression, MAX_DEPTH) ? expression : UNKNOWN;
}

function fits(expression: Expression, depth: number): boolean {
  if (expression.is === 'cast') return depth > 0 && fits(expression.operand, depth - 1);
  return expression.is !== 'apply' || (depth > 0 && expression.operands.every((each) => fits(each, depth - 1)));
}

function whole(cursor: Cursor): Expression {
  const expression = joined(cursor, 'OR', () => joined(cursor, 'AND', () => negation(cursor)));
  return cursor.isDone ? expression : UNKNOWN;
}

/** A domain's check, about the column that has the domain as its type. */
export function renamed(expression: Expression, name: string): Expression {
  if (expression.is === 'column') return /^value$/i.test(expression.name) ? { is: 'column', name } : UNKNOWN;
  if (expression.is === 'cast') return { ...expression, operand: renamed(expression.operand, name) };
  if (expression.is !== 'apply') return expression;
  return { ...expression, operands: expression.operands.map((operand) => renamed(operand, name)) };
}

function joined(cursor: Cursor, name: 'AND' | 'OR', read: () => Expression): Expression {
  const first = read();
  const operands = [first];
  while (cursor.take(name)) operands.push(read());
  return operands.length > 1 ? { is: 'apply', name, operands } : first;
}

function negation(cursor: Cursor): Expression {
  return cursor.take('NOT') ? apply('NOT', comparison(cursor)) : comparison(cursor);
}

function comparison(cursor: Cursor): Expression {
  const left = sum(cursor);
  const test = cursor.take('IS NULL', 'IS NOT NULL', 'IS TRUE', 'IS NOT TRUE', 'IS FALSE', 'IS NOT FALSE');
  if (test) return apply(test, left);
  const quantified = cursor.take('= ANY', '<> ALL', '!= ALL');
  if (quantified) {
    const array = primary(cursor);
    const listed = array.is === 'apply' && array.name === 'ARRAY' ? among(left, array.operands) : UNKNOWN;
    return quantified === '= ANY' ? listed : apply('NOT', listed);
  }
  const isNegated = cursor.take('NOT');
  const name = cursor.take(
    ...['IN', 'BETWEEN', 'LIKE', 'ILIKE', 'IS DISTINCT FROM', 'IS NOT DISTINCT FROM'],
    ...['=', '<>', '!=', '<', '<=', '>', '>=', '~', '~*', '~~', '~~*', '!~', '!~*', '!~~', '!~~*'],
  );
  if (name === undefined) return isNegated ? UNKNOWN : left;
  if (name.startsWith('!~')) return apply('NOT', apply(name.slice(1), left, sum(cursor)));
  const compared =
    name === 'IN'
      ? among(left, cursor.group()?.list().map(whole) ?? [UNKNOWN])
      : apply(name, left, sum(cursor), ...(name === 'BETWEEN' ? [cursor.take('AND') ? sum(cursor) : UNKNOWN] : []));
  return isNegated ? apply('NOT', compared) : compared;
}

function sum(cursor: Cursor): Expression {
  return chain(cursor, ['+', '-'], () => chain(cursor, ['*', '%', '/'], () => term(cursor)));
}

function chain(cursor: Cursor, operators: readonly string[], read: () => Expression): Expression {
  let left = read();
  while (cursor.sees(...operators)) left = apply(cursor.take(...operators) ?? '', left, read());
  return left;
}

function term(cursor: Cursor): Expression {
  const isNegative = cursor.take('-', '+') === '-';
  let value = primary(cursor);
  for (let count = 0; count < 3 && cursor.take('::'); count += 1) {
    value = cast(value, readTypeName(cursor, cursor.path().at(-1) ?? ''));
    cursor.group('[');
  }
  if (!isNegative) return value;
  return value.is === 'number' ? numberOf(`-${value.value}`.replace('--', '')) : apply('-', numberOf('0'), value);
}

/** Postgres prints a cast on nearly every literal, and a negative number as text: `'-1'::integer`. */
function cast(operand: Expression, typeName: string): Expression {
  const type = parseTypeName(typeName, 32)?.type;
  if (operand.is === 'apply' && operand.name === 'ARRAY')
    return { ...operand, operands: operand.operands.map((item) => cast(item, typeName)) };
  if (operand.is === 'null') return operand;
  if (operand.is !== 'text' && operand.is !== 'number') return { is: 'cast', operand, type };
  if (typeName.includes('(') && type?.kind !== 'string') return UNKNOWN;
  if (type?.kind === 'number' || (type?.kind === 'integer' && !operand.value.includes('.')))
    return numberOf(operand.value);
  return operand.is === 'text' ? operand : UNKNOWN;
}

function primary(cursor: Cursor): Expression {
  const inside = cursor.group();
  if (inside) return whole(inside);
  const token = cursor.peek();
  if (cursor.take('TRUE', 'FALSE')) return { is: 'boolean', value: token?.value.toLowerCase() ?? '' };
  if (cursor.take('NULL')) return { is: 'null', value: '' };
  if (cursor.take('ARRAY'))
    return { is: 'apply', name: 'ARRAY', operands: cursor.group('[')?.list().map(whole) ?? [UNKNOWN] };
  if (cursor.peek(1)?.kind === 'text' && cursor.take('DATE', 'TIME', 'TIMESTAMP')) return primary(cursor);
  cursor.next();
  if (token?.kind === 'number') return numberOf(token.value);
  if (token?.kind === 'text') return { is: 'text', value: token.value };
  if (token === undefined || !isName(token)) return UNKNOWN;
  const list = cursor.group();
  if (list === undefined) return { is: 'column', name: token.value };
  list.take('BOTH FROM');
  // Only a bare word is a function that we know, and `"AND"(…)` is none.
  const name = token.value.toUpperCase();
  return /^(AND|OR|NOT|IN|BETWEEN|I?LIKE)$|\W/.test(name)
    ? UNKNOWN
    : { is: 'apply', name: SYNONYMS[name] ?? name, operands: list.list().map(whole) };
}
