// An expression in DuckDB's dialect, where it is sure to bind there and to mean what it meant.
import type { ColumnType } from '../../../model/column-type.js';
import type { Expression } from './expression.js';
import { countsCharacters, keepsValues, patternIn, type Scope, valueAs } from './operands.js';

type Kind = ColumnType['kind'];

interface Printed {
  readonly sql: string;
  readonly kind: Kind;
}

const ORDERED: readonly Kind[] = ['integer', 'number', 'date', 'time', 'timestamp'];
/** Text is not ordered, since each database has a collation of its own. */
const EQUATED: readonly Kind[] = [...ORDERED, 'string', 'boolean', 'uuid'];
const NUMERIC: readonly Kind[] = ['integer', 'number'];

export function predicateOf(expression: Expression, scope: Scope): string | undefined {
  const printed = print(expression, scope);
  return printed?.kind === 'boolean' ? printed.sql : undefined;
}

/** A contract's SQL has `{object}` and `${NAME}` filled in even between quotes, so each brace ends a piece. */
function quote(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes('{') ? `(${quoted.replaceAll('{', "{' || '")})` : quoted;
}

function print(expression: Expression, scope: Scope): Printed | undefined {
  switch (expression.is) {
    case 'column': {
      const column = scope.table.columns.find(expression.name);
      if (column === undefined || column.name.includes('{')) return undefined;
      return { sql: `"${column.name.replaceAll('"', '""')}"`, kind: column.type.kind };
    }
    case 'number':
      return { sql: expression.value, kind: expression.value.includes('.') ? 'number' : 'integer' };
    case 'text':
      return { sql: quote(expression.value), kind: 'string' };
    case 'boolean':
      return { sql: expression.value, kind: 'boolean' };
    case 'cast': {
      const operand = print(expression.operand, scope);
      return operand && keepsValues(operand.kind, expression.type) ? operand : undefined;
    }
    case 'apply':
      return printApplied(expression.name, expression.operands, scope);
    case 'null':
    case 'unknown':
      return undefined;
  }
}

/** The operands in one kind, which the literals take from the others. */
function alike(operands: readonly Expression[], scope: Scope): { sqls: string[]; kind: Kind } | undefined {
  const printed = operands.map((operand) => print(operand, scope));
  const kind = (printed[operands.findIndex((operand) => !('value' in operand))] ?? printed[0])?.kind;
  if (kind === undefined) return undefined;
  const sqls = operands.map((operand, index) => {
    const own = printed[index];
    if (operand.is === 'null') return 'NULL';
    if (own?.kind === kind || (own && NUMERIC.includes(own.kind) && NUMERIC.includes(kind))) return own?.sql;
    const value = valueAs(operand, { kind });
    if (value === undefined || kind === 'any') return undefined;
    if (kind === 'boolean' || NUMERIC.includes(kind)) return value;
    // The columns are in UTC, and DuckDB's TIMESTAMP would drop an offset.
    if (kind === 'timestamp' && /[+-](?!00:00)\d\d:\d\d$/.test(value)) return undefined;
    return kind === 'uuid' ? quote(value.toLowerCase()) : `${kind.toUpperCase()} ${quote(value)}`;
  });
  const isFractional = printed.some((each) => each?.kind === 'number') && kind === 'integer';
  return sqls.every((sql) => sql !== undefined) ? { sqls, kind: isFractional ? 'number' : kind } : undefined;
}

function printApplied(name: string, operands: readonly Expression[], scope: Scope): Printed | undefined {
  const found = alike(operands, scope);
  if (found === undefined) return undefined;
  const { sqls, kind } = found;
  const [first, ...rest] = sqls;
  const on = (kinds: readonly Kind[], sql: string, result: Kind = 'boolean'): Printed | undefined =>
    kinds.includes(kind) ? { sql, kind: result } : undefined;
  const infix = `(${sqls.join(` ${name} `)})`;
  const call = (callee: string, kinds: readonly Kind[], result: Kind): Printed | undefined =>
    rest.length === 0 ? on(kinds, `${callee}(${first})`, result) : undefined;

  if (countsCharacters(name, scope)) return call('length', ['string'], 'integer');
  if (/^IS (NOT )?NULL$/.test(name)) return on([kind], `(${first} ${name})`);
  if (/^IS (NOT )?(TRUE|FALSE)$/.test(name)) return on(['boolean'], `(${first} ${name})`);
  if (/^(=|<>|IS (NOT )?DISTINCT FROM)$/.test(name)) return on(EQUATED, infix);
  if (/^[<>]=?$/.test(name)) return on(ORDERED, infix);
  // Division is left out: 1 / 2 is 0 in Postgres and 0.5 in DuckDB.
  if (/^[-+*]$/.test(name)) return on(NUMERIC, infix, kind);
  if (/^(LOWER|UPPER|[LR]?TRIM)$/.test(name)) return call(name.toLowerCase(), ['string'], 'string');
  switch (name) {
    case 'AND':
    case 'OR':
      return on(['boolean'], infix);
    case 'NOT':
      return on(['boolean'], `(NOT ${first})`);
    case 'IN':
      return rest.length > 0 ? on(EQUATED, `(${first} IN (${rest.join(', ')}))`) : undefined;
    case 'BETWEEN':
      return on(ORDERED, `(${first} BETWEEN ${rest.join(' AND ')})`);
    case '%':
      return on(['integer'], infix, kind);
    case 'ABS':
      return call('abs', NUMERIC, kind);
    case 'COALESCE':
      return on(EQUATED, `coalesce(${sqls.join(', ')})`, kind);
    case 'LIKE':
    case 'ILIKE': {
      // Databases differ on escapes, on `[a-z]`, and on whether case counts.
      const [, pattern] = operands;
      const unsure = /^(mysql|sqlite|sqlserver)$/.test(scope.dialect) ? /[\\[\p{L}]/u : /[\\[]/;
      return pattern?.is === 'text' && !unsure.test(pattern.value) ? on(['string'], infix) : undefined;
    }
    case '~':
    case '~*': {
      const pattern = patternIn(name, operands[1]);
      return pattern === undefined ? undefined : on(['string'], `regexp_matches(${first}, ${quote(pattern)})`);
    }
    default:
      return undefined;
  }
}
