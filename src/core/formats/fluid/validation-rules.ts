import { suggest } from '../../diagnostics/closest.js';
import type { Column } from '../../model/contract.js';
import { type Bound, type Comparison, type Demand, miswritten } from '../../model/rule.js';
import type { Entry } from '../entry.js';
import type { RuleBook } from '../rule-book.js';

const VALIDATION_TYPES = ['range', 'regex', 'enum', 'custom'];

export const COMPARISONS = new Map<string, Comparison>([
  ['>=', '>='],
  ['<=', '<='],
  ['>', '>'],
  ['<', '<'],
  ['==', '='],
  ['=', '='],
  ['!=', '<>'],
  ['<>', '<>'],
]);

export function addValidationRule(rule: Entry, column: Column, book: RuleBook): void {
  const kind = rule.get('type').text() ?? 'validationRule';
  book.add(rule, { kind, columns: [column], description: rule.get('message').prose() }, (each) =>
    validationDemand(kind, each.get('constraint')),
  );
}

function validationDemand(kind: string, constraint: Entry): Demand {
  const text = kind === 'custom' ? constraint.sql() : constraint.text();
  if (!text) return miswritten('It has no constraint.');
  if (kind === 'regex') return { is: 'pattern', pattern: text };
  if (kind === 'enum') return { is: 'enum', values: splitValues(text) };
  if (kind === 'custom') return { is: 'expression', sql: text };
  if (kind !== 'range')
    return miswritten(`"${kind}" is not a type of validation rule. ${suggest(kind, VALIDATION_TYPES)}`);
  const bounds = parseBounds(text);
  return bounds
    ? { is: 'range', bounds }
    : miswritten(`"${text}" is not a range. Write comparisons such as ">= 0 AND <= 100".`);
}

function parseBounds(range: string): Bound[] | undefined {
  const terms = range
    .trim()
    .replace(/^between\s+(\S+)\s+and\s+/i, '>= $1 AND <= ')
    .split(/\s+and\s+|&&|,(?=\s*[<>=!])/i);
  const bounds = terms.flatMap((term) => {
    const [, operator = '', limit = ''] = /^([<>=!]+)\s*(\S.*)$/.exec(term.trim()) ?? [];
    const comparison = COMPARISONS.get(operator);
    return comparison ? [{ comparison, limit: unquote(limit) }] : [];
  });
  return bounds.length === terms.length ? bounds : undefined;
}

/** A comma-separated list. A value that holds a comma is quoted. */
export function splitValues(list: string): string[] {
  const values =
    list
      .trim()
      .replace(/^\[(.*)\]$/s, '$1')
      .match(/\s*(?:'[^']*'|"[^"]*")\s*(?=,|$)|[^,]+/g) ?? [];
  return values
    .map((value) => value.trim())
    .filter(Boolean)
    .map(unquote);
}

function unquote(value: string): string {
  return value.replace(/^(['"])(.*)\1$/s, '$2');
}

/** The list that `splitValues` reads back as these values; undefined where there is none. */
export function joinValues(values: readonly string[]): string | undefined {
  const quoted = (value: string): string =>
    /^[^\s,'"[](?:[^,]*[^\s,])?$/.test(value) ? value : value.includes("'") ? `"${value}"` : `'${value}'`;
  const list = values.map(quoted).join(', ');
  return JSON.stringify(splitValues(list)) === JSON.stringify(values) ? list : undefined;
}

/** A constraint as a validation rule, where one means the same. */
export function writeValidationRule(demand: Demand): { type: string; constraint: string } | undefined {
  const written = (type: string, constraint: string | undefined) => (constraint ? { type, constraint } : undefined);
  if (demand.is === 'pattern') return written('regex', demand.pattern);
  if (demand.is === 'enum') return written('enum', joinValues(demand.values));
  if (demand.is === 'expression') return written('custom', demand.sql);
  if (demand.is !== 'range') return undefined;
  const range = demand.bounds.map(({ comparison, limit }) => `${comparison} ${limit}`).join(' AND ');
  return written('range', JSON.stringify(parseBounds(range)) === JSON.stringify(demand.bounds) ? range : undefined);
}
