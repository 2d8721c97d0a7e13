import type { Column, Dataset } from '../../model/contract.js';
import { findColumn, type Reference, resolveReference } from '../../model/reference.js';
import { type Demand, miswritten, notRun } from '../../model/rule.js';
import type { Entry } from '../entry.js';
import type { RuleBook } from '../rule-book.js';
import { unknownColumn } from '../unknown-column.js';

/** Reads `orders.id`, `schema/orders_obj/properties/id_prop` or either after `other.yaml#`. */
function parseReference(text: string): Reference {
  const hash = text.lastIndexOf('#');
  const path = text.slice(hash + 1);
  const steps = /^\/?schema\//.test(path)
    ? path
        .replace(/^\//, '')
        .split('/')
        .filter((_, index) => index % 2 === 1)
    : path.split('.');
  return { text, file: hash > 0 ? text.slice(0, hash) : undefined, steps };
}

export function addRelationships(
  list: Entry,
  { dataset, column }: { dataset: Dataset; column?: Column },
  book: RuleBook,
): void {
  for (const relationship of list.oneOrMany()) {
    const from = relationship.get('from').texts().map(parseReference);
    const found = from.map(
      (each) => resolveReference([dataset], each)?.column ?? findColumn(dataset.columns, each.steps),
    );
    const columns = column && from.length === 0 ? [column] : found.flatMap((each) => each ?? []);

    book.add(relationship, { id: relationship.get('id').text(), kind: 'relationship', columns }, (entry): Demand => {
      const type = entry.get('type').text() ?? 'foreignKey';
      if (type !== 'foreignKey') return notRun(`Only foreignKey relationships are checked, not "${type}".`);
      const unknown = from.find((_, index) => found[index] === undefined);
      if (unknown) return unknownColumn(unknown.text, entry.get('from'), dataset.columns);
      const to = entry.get('to').texts().map(parseReference);
      if (to.length === 0 || to.length !== columns.length)
        return miswritten('"from" and "to" must name the same number of properties.');
      return { is: 'relationship', to };
    });
  }
}
