import { integerRange } from '../../../model/column-type.js';
import { formatDecimal } from '../../../model/decimal.js';
import type { Fact } from '../facts.js';
import { covers } from '../held-type.js';
import { boundSql, numberSql, scaleOf, valuesSql } from './literals.js';
import type { SqlColumn, Writing } from './sql-type.js';

/** The conditions on a column and on the fields of its structs. Null meets each, since a CHECK fails only on false. */
export function conditionsOf(target: SqlColumn, value: string, writing: Writing): string[] {
  const { dialect, ledger } = writing;
  const { checks, types, literal } = dialect;
  if (checks === undefined) return [];
  const { column, holds, sql, fields = [] } = target;
  const { type, minimum, maximum, multipleOf, values, patterns, ...sizes } = ledger.about(column);
  const conditions: string[] = [];
  const state = (fact: Fact, condition: string | false | undefined): void => {
    if (!condition) return;
    conditions.push(condition);
    ledger.keep(column, fact);
  };
  const size = (fact: Fact, measure: string | false | undefined, comparison: string, limit: number | undefined): void =>
    state(fact, measure && limit !== undefined && `${measure}(${value}) ${comparison} ${limit}`);

  if (type.kind === 'integer' && type.width) {
    const span = integerRange(type.width);
    const isImplied = types.integers.some(([name, room]) => name === sql && covers(span, room));
    const isStatable = numberSql(target, String(span.max), writing) !== undefined;
    state('type.width', !isImplied && isStatable && `${value} BETWEEN ${span.min} AND ${span.max}`);
  }
  for (const [fact, side, limit] of [['minimum', '>', minimum] as const, ['maximum', '<', maximum] as const]) {
    const bound = limit && boundSql(target, side, limit, writing);
    state(fact, bound && `${value} ${bound}`);
  }
  if (multipleOf && holds === 'exact' && multipleOf.scale <= (scaleOf(type) ?? Infinity)) {
    const step = numberSql(target, formatDecimal(multipleOf), writing);
    state('multipleOf', step && `${value} % ${step} = 0`);
  }

  const length = holds === 'text' && 'length';
  const isUnsized = !sql.endsWith(')');
  if (isUnsized && (type.kind === 'string' || type.kind === 'binary'))
    size('type.maxLength', length || 'octet_length', '<=', type.maxLength);
  size('minLength', length, '>=', sizes.minLength);
  size('maxLength', isUnsized && length, '<=', sizes.maxLength);
  size('minItems', holds === 'array' && checks.itemCount, '>=', sizes.minItems);
  size('maxItems', holds === 'array' && checks.itemCount, '<=', sizes.maxItems);

  const listed = values && valuesSql(target, values, writing);
  state('values', listed && (listed.length > 0 ? `${value} IN (${listed.join(', ')})` : `${value} IS NULL`));

  if (patterns && checks.patterns && holds === 'text') {
    const translated = patterns.map(checks.patterns.translate);
    if (translated.includes(undefined))
      ledger.lose('dropped', column, 'patterns', "is beyond the database's regular expressions");
    for (const pattern of translated)
      state('patterns', pattern !== undefined && checks.patterns.search(value, literal(pattern)));
  }

  for (const field of fields) {
    const member = checks.field?.(value, literal(field.name));
    if (member === undefined) continue;
    if (ledger.about(field.column).required) conditions.push(`${value} IS NULL OR ${member} IS NOT NULL`);
    ledger.keep(field.column, 'required');
    conditions.push(...conditionsOf(field, member, writing));
  }
  return conditions;
}
