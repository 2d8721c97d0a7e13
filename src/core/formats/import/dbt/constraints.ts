// The `constraints` of a model or of a column as a table's rules.
import type { Entry } from '../../entry.js';
import { notNull } from '../sql/clauses.js';
import type { TableRule } from '../table.js';
import { columnsIn, cursorOver, expressionIn, nameIn, type Subject, tableIn } from './fragments.js';

export function readConstraints(holder: Entry, subject: Subject): void {
  for (const constraint of holder.get('constraints').oneOrMany()) {
    subject.ledger.spend(1);
    const type = constraint.get('type').text() ?? 'without a type';
    const rules = rulesOf(type, constraint, subject);
    if (rules === undefined) {
      const what = [type, constraint.get('name').text(), constraint.get('expression').text()].filter(Boolean);
      subject.ledger.drop(
        subject.label,
        `The constraint ${what.join(' ')} is dropped: it is not one that we can read.`,
      );
    }
    for (const rule of rules ?? []) subject.table.rules.push({ ...rule, name: constraint.get('name').text() });
  }
}

function rulesOf(type: string, constraint: Entry, subject: Subject): TableRule[] | undefined {
  const expression = constraint.get('expression').text();
  if (type === 'check')
    return expression
      ? [{ is: 'check', text: `check (${expression})`, expression: expressionIn(expression, subject) }]
      : undefined;
  const columns =
    subject.column === undefined ? columnsIn(constraint.get('columns').texts(), subject) : [subject.column];
  if (columns === undefined) return undefined;
  if (type === 'not_null') return columns.map(notNull);
  if (type === 'unique' || type === 'primary_key') return [{ is: type === 'unique' ? type : 'key', columns }];
  if (type !== 'foreign_key') return undefined;
  // Before dbt 1.9 the parent was SQL: `shop.customers (id)`.
  const older = cursorOver(expression ?? '', subject);
  const table = tableIn(constraint.get('to')) ?? older?.path().slice(-1) ?? [];
  const written =
    older
      ?.group()
      ?.list()
      .map((item) => item.quote()) ?? constraint.get('to_columns').texts();
  const to = written.map((text) => nameIn(text, subject) ?? text);
  return table.length > 0 ? [{ is: 'reference', columns, table, to }] : undefined;
}
