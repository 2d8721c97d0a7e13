// A CHECK as promises about single columns where it can be, else as a predicate, else as a loss.
import { type ColumnType, isTemporal } from '../../../model/column-type.js';
import type { ColumnDraft } from '../../../model/draft.js';
import type { ColumnPromises } from '../../../model/promises.js';
import { hasVariable } from '../../../model/variable.js';
import { combinePromises } from '../combine-promises.js';
import type { Ledger } from '../ledger.js';
import { labelOf, type Table, type TableRule } from '../table.js';
import type { Dialect } from './dialect.js';
import { apply, type Expression } from './expression.js';
import { columnIn, countsCharacters, patternIn, type Scope, valueAs } from './operands.js';
import { predicateOf } from './predicate.js';

interface Fact {
  readonly column: ColumnDraft;
  readonly promises: ColumnPromises;
}

const MIRRORED: Readonly<Record<string, string>> = { '<': '>', '<=': '>=', '>': '<', '>=': '<=', '=': '=' };

/** Adds the promises to the table's columns, and gives the predicate for what is left. */
export function applyCheck(
  table: Table,
  { name, expression, text }: TableRule & { is: 'check' },
  dialect: Dialect,
  ledger: Ledger,
): { name: string | undefined; sql: string }[] {
  const scope = { table, dialect };
  const parts = operandsOf(expression, 'AND');
  ledger.spend(parts.length);
  const left = parts.filter((part) => {
    const fact = factOf(part, scope);
    const promises = fact && combinePromises(fact.column.promises ?? {}, fact.promises);
    if (!promises) return true;
    const { type } = fact.column;
    if (type.kind !== table.columns.get(fact.column.name)?.type.kind)
      ledger.approximate(
        `${labelOf(table)}.${fact.column.name}`,
        `It has no type, and is taken as a ${type.kind} since it is compared with one.`,
      );
    table.columns.set(fact.column.name, { ...fact.column, promises });
    return false;
  });
  const kept = left.flatMap((part) => predicateOf(part, scope) ?? []);
  if (kept.length < left.length) {
    const what = `${left.length - kept.length < parts.length ? 'A part of ' : ''}${name ? `${name}, ` : ''}${text}`;
    ledger.drop(labelOf(table), `${what} is dropped: it needs a column's type, or may not mean the same in DuckDB.`);
  } else if (dialect === 'sqlserver' && /\blen ?\(/i.test(text))
    ledger.approximate(labelOf(table), `LEN leaves out trailing spaces, and the contract counts them: ${text}.`);
  // A CHECK passes where it is null, and a predicate does not.
  return kept.length > 0 ? [{ name: name || undefined, sql: `(${kept.join(' AND ')}) IS NOT FALSE` }] : [];
}

function operandsOf(expression: Expression, joint: 'AND' | 'OR'): Expression[] {
  if (expression.is !== 'apply') return [expression];
  const [subject, low, high] = expression.operands;
  if (joint === 'AND' && expression.name === 'BETWEEN' && subject && low && high)
    return [apply('>=', subject, low), apply('<=', subject, high)];
  if (expression.name !== joint) return [expression];
  return expression.operands.flatMap((operand) => operandsOf(operand, joint));
}

function factOf(expression: Expression, scope: Scope): Fact | undefined {
  if (expression.is !== 'apply') return undefined;
  const { name, operands } = expression;
  if (name === 'OR') return eitherFact(operandsOf(expression, 'OR'), scope);
  const [left, right] = operands;
  const mirrored = MIRRORED[name];
  if (mirrored && left && right && 'value' in left && !('value' in right))
    return factOf(apply(mirrored, right, left), scope);
  if (mirrored && left?.is === 'apply' && countsCharacters(left.name, scope) && left.operands.length === 1)
    return lengthFact(name, columnIn(left.operands[0], scope), right);

  const found = columnIn(left, scope);
  if (found === undefined) return undefined;
  // A column without a type is compared as text, in which 1.0 is not 1, and can have no bound.
  const isNumeric = found.type.kind === 'any' && right?.is === 'number';
  const column: ColumnDraft = isNumeric ? { ...found, type: { kind: 'number' } } : found;
  if (name === 'IS NOT NULL') return { column, promises: { required: true } };
  if (name === '=' || name === 'IN') {
    const values = operands.slice(1).flatMap((operand) => valueAs(operand, column.type) ?? []);
    const isWhole = values.length === operands.length - 1 && !values.some(hasVariable);
    return isWhole ? { column, promises: { values } } : undefined;
  }
  if (name === '~' || name === '~*') {
    const pattern = column.type.kind === 'string' ? patternIn(name, right) : undefined;
    return pattern === undefined || hasVariable(pattern) ? undefined : { column, promises: { patterns: [pattern] } };
  }
  const type: ColumnType = column.type.kind === 'any' ? { kind: 'timestamp' } : column.type;
  const isOrdered = type.kind === 'integer' || type.kind === 'number' || isTemporal(type);
  const value = mirrored && isOrdered ? valueAs(right, type) : undefined;
  if (value === undefined) return undefined;
  const limit = { value, isExclusive: !name.endsWith('=') };
  return { column: { ...column, type }, promises: name.startsWith('>') ? { minimum: limit } : { maximum: limit } };
}

function lengthFact(
  comparison: string,
  column: ColumnDraft | undefined,
  limit: Expression | undefined,
): Fact | undefined {
  if (column?.type.kind !== 'string' || limit?.is !== 'number' || !/^\d{1,15}$/.test(limit.value)) return undefined;
  const length = Number(limit.value) + Number(comparison === '>') - Number(comparison === '<');
  const promises = {
    ...(!comparison.startsWith('<') && { minLength: length }),
    ...(!comparison.startsWith('>') && { maxLength: length }),
  };
  return length < 0 ? undefined : { column, promises };
}

/** `x IS NULL OR …` adds nothing, since promises skip null. SQL Server prints `IN` as `x = 1 OR x = 2`. */
function eitherFact(choices: readonly Expression[], scope: Scope): Fact | undefined {
  const nullTested = (choice: Expression): ColumnDraft | undefined =>
    choice.is === 'apply' && choice.name === 'IS NULL' ? columnIn(choice.operands[0], scope) : undefined;
  const facts = choices.filter((choice) => !nullTested(choice)).map((choice) => factOf(choice, scope));
  const [first] = facts;
  const names = [
    ...facts.map((fact) => fact?.column.name),
    ...choices.flatMap((choice) => nullTested(choice)?.name ?? []),
  ];
  if (!first || first.promises.required || names.some((name) => name !== first.column.name)) return undefined;
  if (facts.length === 1) return first;
  if (!facts.every((fact) => fact?.promises.values)) return undefined;
  return { column: first.column, promises: { values: facts.flatMap((fact) => fact?.promises.values ?? []) } };
}
