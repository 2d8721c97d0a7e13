import type { Column, Dataset } from '../../../model/contract.js';
import { findByName } from '../../../model/reference.js';
import { type Bound, type Demand, miswritten, type Rule } from '../../../model/rule.js';
import type { Entry } from '../../entry.js';
import { createRuleBook, readSeverity } from '../../rule-book.js';
import { unknownColumn } from '../../unknown-column.js';
import { readDuration } from './values.js';

interface Subject {
  /** With the columns that are to land, declared or not. */
  readonly dataset: Dataset;
  /** All that the build writes. */
  readonly outputs: readonly Dataset[];
  readonly cursorField: string | undefined;
}

/** A build's gates on values, as rules of one of its outputs. A gate on another output's column is left to that one. */
export function readGates(gates: readonly Entry[], { dataset, outputs, cursorField }: Subject): readonly Rule[] {
  const book = createRuleBook('gate');
  const others = outputs.filter(({ id }) => id !== dataset.id).flatMap(({ columns }) => columns);
  for (const gate of gates) {
    const kind = gate.get('rule').text() ?? '';
    const written = [...gate.get('column').texts(), ...gate.get('columns').texts()];
    const names = written.length === 0 && cursorField !== undefined ? [cursorField] : written;
    const severity = readSeverity(gate);
    if (names.length === 0) book.add(gate, { kind, severity }, miswritten('It names no column.'));
    // Only `unique` takes its columns together.
    for (const group of kind === 'unique' ? [names] : names.map((name) => [name])) {
      const columns = group.flatMap((name) => findByName(dataset.columns, name) ?? []);
      const unknown = group.find((name) => findByName(dataset.columns, name) === undefined);
      if (unknown === undefined) book.add(gate, { kind, severity, columns }, (entry) => demandOf(entry, kind, dataset));
      else if (!isElsewhere(unknown, others))
        book.add(gate, { kind, severity }, unknownColumn(unknown, gate, dataset.columns));
    }
  }
  return book.rules;
}

function isElsewhere(name: string, columns: readonly Column[]): boolean {
  return findByName(columns, name) !== undefined;
}

function demandOf(gate: Entry, kind: string, dataset: Dataset): Demand {
  const bound = (key: string, comparison: Bound['comparison']): Bound[] =>
    gate
      .get(key)
      .texts()
      .map((limit) => ({ comparison, limit }));
  switch (kind) {
    case 'not_null':
      return { is: 'required' };
    case 'unique':
      return { is: 'unique' };
    case 'regex':
      return { is: 'pattern', pattern: gate.get('pattern').text() ?? '' };
    case 'range':
      return { is: 'range', bounds: [...bound('min', '>='), ...bound('max', '<=')] };
    default: {
      const stated = ['window', 'maxAge', 'max_age', 'max'].map((key) => gate.get(key)).find(({ exists }) => exists);
      const within = stated && readDuration(stated);
      if (within) return { is: 'freshness', within };
      const promised = dataset.rules.find(({ demand }) => demand.is === 'freshness');
      return promised?.demand ?? miswritten('It needs a window, such as PT6H.');
    }
  }
}
