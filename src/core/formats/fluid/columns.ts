import { suggest } from '../../diagnostics/closest.js';
import { allColumns, type Column } from '../../model/contract.js';
import { type Bound, type Comparison, type Demand, miswritten, notRun } from '../../model/rule.js';
import type { Entry } from '../entry.js';
import { impliedMembers } from '../members.js';
import { addQualityRules } from '../odcs/quality.js';
import { isTaggedSensitive, type RuleBook, reportDuplicates, reportUnknownKeys } from '../rule-book.js';
import { parseTypeName, type Shape } from '../type-names.js';
import { COLUMN_KEYS } from './vocabulary.js';

const SENSITIVE = ['pii', 'phi', 'confidential', 'restricted'];

/** Types of FLUID that have no one spelling to hold a value to. */
const OPAQUE = /^\s*(interval|geography|geometry|geom|point|hll|bit)\b/i;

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

/** The columns of an expose, one for each entry of its schema. Their own rules go into `book`. */
export function readColumns(expose: Entry, book: RuleBook): Column[] {
  const entries = expose.get('contract').get('schema').items();
  reportDuplicates(entries, 'name');
  const guarded = guardedColumns(expose.get('policy'));
  const declared = entries.map((entry) => {
    const name = entry.get('name').requiredText();
    const shape = readShape(entry.get('type'));
    const isSensitive = SENSITIVE.includes(entry.get('sensitivity').text()?.toLowerCase() ?? '');
    const self = { label: name, sensitive: isSensitive || isTaggedSensitive(entry) || guarded.includes(name) };
    const children = impliedMembers(shape, self, entry.at);
    const column: Column = {
      ...self,
      name,
      physicalName: name,
      role: 'field',
      type: shape?.type ?? { kind: 'any' },
      children,
      at: entry.at,
    };
    return { entry, column, shape };
  });

  const columns = declared.map(({ column }) => column);
  for (const { entry, column, shape } of declared) {
    addOwnRules(entry, column, shape, book);
    addQualityRules(entry.get('quality'), { columns, column }, book);
    reportUnknownKeys(entry, COLUMN_KEYS, book, [column]);
  }
  return columns;
}

function guardedColumns(policy: Entry): string[] {
  const restrictions = policy.get('authz').get('columnRestrictions').items();
  return [
    ...policy
      .get('privacy')
      .get('masking')
      .items()
      .flatMap((mask) => mask.get('column').texts()),
    ...restrictions.flatMap((each) => (each.get('access').text() === 'allow' ? [] : each.get('columns').texts())),
  ];
}

function readShape(type: Entry): Shape | undefined {
  const name = type.requiredText();
  const shape = parseTypeName(name, 'unbounded');
  if (shape === undefined && name !== '' && !OPAQUE.test(name)) {
    const common = [
      'string',
      'integer',
      'bigint',
      'decimal',
      'double',
      'boolean',
      'date',
      'time',
      'timestamp',
      'varchar',
    ];
    type.report('invalid-value', `"${name}" is not a column type. ${suggest(name, common)}`);
  }
  return shape;
}

function addOwnRules(entry: Entry, column: Column, shape: Shape | undefined, book: RuleBook): void {
  const columns = [column];
  const type = entry.get('type');
  if (shape === undefined)
    book.add(type, { kind: 'type', columns }, notRun(`Values cannot be held to the type "${type.text()}".`));
  for (const typed of allColumns(columns).filter((each) => each.type.kind !== 'any')) {
    book.add(type, { kind: 'type', columns: [typed] }, { is: 'type' });
  }
  if (entry.get('required').flag()) book.add(entry.get('required'), { kind: 'required', columns }, { is: 'required' });
  if (shape?.values) book.add(type, { kind: 'enum', columns }, { is: 'enum', values: shape.values });
  for (const rule of entry.get('validationRules').items()) {
    const kind = rule.get('type').text() ?? 'validationRule';
    book.add(rule, { kind, columns, description: rule.get('message').prose() }, (each) =>
      validationDemand(kind, each.get('constraint')),
    );
  }
}

function validationDemand(kind: string, constraint: Entry): Demand {
  const text = kind === 'custom' ? constraint.sql() : constraint.text();
  if (!text) return miswritten('It has no constraint.');
  if (kind === 'regex') return { is: 'pattern', pattern: text };
  if (kind === 'enum') return { is: 'enum', values: splitValues(text) };
  if (kind === 'custom') return { is: 'expression', sql: text };
  if (kind !== 'range')
    return miswritten(
      `"${kind}" is not a type of validation rule. ${suggest(kind, ['range', 'regex', 'enum', 'custom'])}`,
    );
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
