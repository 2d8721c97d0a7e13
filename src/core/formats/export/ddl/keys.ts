// Primary, unique and foreign keys, as far as a dialect accepts them.
import type { Column, Dataset } from '../../../model/contract.js';
import type { ForeignKey } from '../../../model/promises.js';
import type { Fact } from '../facts.js';
import type { Holder } from '../ledger.js';
import type { ParentKey } from '../parent-key.js';
import type { SqlColumn, Writing } from './sql-type.js';

export interface Table {
  readonly dataset: Dataset;
  readonly name: string;
  readonly columns: ReadonlyMap<Column, SqlColumn>;
  /** The keys that a foreign key may refer to, and their clauses. */
  readonly keys: readonly { readonly columns: readonly SqlColumn[]; readonly clause: string }[];
}

const list = (columns: readonly SqlColumn[], { dialect }: Writing): string =>
  `(${columns.map(({ name }) => dialect.quote(name)).join(', ')})`;

const isSameSet = <T>(a: readonly T[], b: readonly T[]): boolean =>
  a.length === b.length && a.every((each) => b.includes(each)) && b.every((each) => a.includes(each));

/** Undefined where one of the columns is nested, or is of a type that no key may have. */
function keyColumns(
  columns: readonly Column[],
  among: Table['columns'],
  { dialect }: Writing,
): SqlColumn[] | undefined {
  const { refused, mostColumns = Infinity } = dialect.keys ?? {};
  const fit = columns
    .flatMap((column) => among.get(column) ?? [])
    .filter(({ holds, sql }) => holds !== 'array' && holds !== 'nested' && !refused?.test(sql));
  return fit.length === columns.length && fit.length > 0 && fit.length <= mostColumns ? fit : undefined;
}

function settle(holder: Holder, fact: Fact, { dialect, ledger }: Writing): void {
  if (dialect.keys?.areEnforced) ledger.keep(holder, fact);
  else ledger.lose('approximated', holder, fact, 'is declared, but the database does not enforce it');
}

export function ownKeys(dataset: Dataset, among: Table['columns'], writing: Writing): Table['keys'] {
  const { key, uniqueKeys, of } = writing.ledger.promisesOf(dataset);
  const rules = writing.dialect.keys;
  const keys: Table['keys'][number][] = [];
  const add = (word: string, wanted: readonly Column[], holder: Holder, fact: Fact): void => {
    const columns = keyColumns([...new Set(wanted)], among, writing);
    if (columns === undefined || rules === undefined) return;
    if (!keys.some((other) => isSameSet(other.columns, columns))) {
      if (word === 'UNIQUE' && !rules.hasUnique) return;
      keys.push({ columns, clause: `${word} ${list(columns, writing)}${rules.suffix ?? ''}` });
    }
    settle(holder, fact, writing);
  };
  add('PRIMARY KEY', key, dataset, 'key');
  for (const column of dataset.columns) if (of(column).unique) add('UNIQUE', [column], column, 'unique');
  for (const columns of uniqueKeys) add('UNIQUE', columns, columns, 'whole');
  return keys;
}

export interface Link {
  readonly key: ForeignKey;
  readonly to: ParentKey | undefined;
  readonly parent: Table | undefined;
}

/** The clause of a foreign key, unless the database would refuse it. `isAhead` where the parent is created later. */
export function foreignKeyClause(
  child: Table,
  { key, to, parent }: Link,
  isAhead: boolean,
  writing: Writing,
): string | undefined {
  const { dialect, ledger } = writing;
  const rules = dialect.keys;
  const drop = (why: string): undefined => void ledger.lose('dropped', key, 'whole', why);
  if (rules === undefined) return undefined;
  if (to === undefined || parent === undefined) return drop('has no parent in this export');
  const own = keyColumns(key.columns, child.columns, writing);
  const theirs = keyColumns(to.columns, parent.columns, writing);
  if (!own || !theirs || new Set(own).size < own.length) return drop('is on columns that a key cannot have');
  const target = parent.keys.find(({ columns }) => isSameSet(columns, theirs))?.columns;
  if (target === undefined) return drop('refers to columns that are no key of their table');
  // DuckDB wants the columns in the order of the parent's key.
  const ordered = target.flatMap((column) => own[theirs.indexOf(column)] ?? []);
  const families = (columns: readonly SqlColumn[]): string => columns.map(({ sql }) => rules.family(sql)).join();
  if (families(ordered) !== families(target)) return drop('joins columns of different types');
  if (isAhead && !rules.canAddLater) return drop('closes a cycle of tables');
  if (parent === child) {
    if (rules.selfReference === false) return drop('refers to its own table');
    if (rules.selfReference !== true) ledger.lose('approximated', key, 'whole', rules.selfReference);
  }
  settle(key, 'whole', writing);
  const references = `${dialect.quote(parent.name)} ${list(target, writing)}`;
  return `FOREIGN KEY ${list(ordered, writing)} REFERENCES ${references}${rules.suffix ?? ''}`;
}

/** The tables in their own order, but each after its parents, as far as cycles allow. */
export function parentsFirst(links: ReadonlyMap<Table, readonly Link[]>): Table[] {
  const [entered, done] = [new Set<Table>(), new Set<Table>()];
  const path = [...links.keys()].reverse();
  for (let table = path.at(-1); table !== undefined; table = path.at(-1)) {
    entered.add(table);
    const next = links.get(table)?.find(({ parent }) => parent && !entered.has(parent))?.parent;
    if (next) path.push(next);
    else {
      done.add(table);
      path.pop();
    }
  }
  return [...done];
}
