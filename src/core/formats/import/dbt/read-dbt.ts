// A dbt properties file: a dataset for each model, source table, seed and snapshot.
import type { ContractSource } from '../../../model/document.js';
import type { ColumnDraft, Draft } from '../../../model/draft.js';
import { Entry } from '../../entry.js';
import { parseSource } from '../../yaml/parse.js';
import { type Catalog, define, entriesOf, lookUp } from '../catalog.js';
import { type Ledger, unreadableAt } from '../ledger.js';
import { readDefinition } from '../sql/columns.js';
import { guessDialect } from '../sql/dialect.js';
import { createTable, labelOf, type Table } from '../table.js';
import { tableDrafts } from '../table-drafts.js';
import { readConstraints } from './constraints.js';
import { readTests } from './data-tests.js';
import { columnsIn, cursorOver, declare, type Subject } from './fragments.js';
import { rendered, Template } from './jinja.js';

const RESOURCES = ['models', 'seeds', 'snapshots'];
/** What a model or a source may say about its data beyond its columns and tests. */
const UNREAD = ['freshness', 'versions', 'unique_key', 'column_types'];

/** A property, which newer versions of dbt put under `config`. */
const setting = (entry: Entry, ...keys: readonly string[]): Entry[] =>
  [entry.dig(...keys), entry.dig('config', ...keys)].filter(({ exists }) => exists);
const tagsOf = (entry: Entry): string[] => [...new Set(setting(entry, 'tags').flatMap((tags) => tags.texts()))];

export function readDbt(text: string, ledger: Ledger): Draft {
  const source = parseSource(text, ledger.file);
  const root = new Entry(rendered(source.document), []);
  const resources = [
    ...RESOURCES.flatMap((kind) => root.get(kind).items()).map((entry) => ({ entry, owners: [] })),
    ...root
      .get('sources')
      .items()
      .flatMap((owner) =>
        owner
          .get('tables')
          .items()
          .map((entry) => ({ entry, owners: [owner] })),
      ),
  ];
  for (const key of root.keys().filter((each) => each !== 'version'))
    if (![...RESOURCES, 'sources'].includes(key) || root.get(key).isMapping)
      ledger.list('dropped', ledger.file, 'Other sections are dropped', key);
  const types = resources.flatMap(({ entry }) => entry.get('columns').pluck('data_type'));
  const dialect = guessDialect(types.map(({ value }) => value).join('\n'));

  const tables: Catalog<Table> = new Map();
  for (const { entry, owners } of resources) {
    const table = createTable([...owners, entry].map((each) => nameOf(each, source)));
    const label = labelOf(table);
    if (define(tables, table)) throw unreadableAt(source, entry, `"${label}" is described twice. Keep one.`);
    for (const key of UNREAD.filter((each) => [...owners, entry].some((holder) => setting(holder, each).length > 0)))
      ledger.list('dropped', label, 'Settings that are not checked', key);
    readResource(entry, { table, column: undefined, label, dialect, ledger }, source);
  }
  for (const table of entriesOf(tables)) {
    for (const rule of table.rules.filter((each) => each.is === 'reference')) {
      const parent = lookUp(tables, rule.table);
      if (parent) for (const name of rule.to) declare(parent, name);
    }
  }
  return { datasets: tableDrafts(tables, dialect, ledger) };
}

function nameOf(entry: Entry, source: ContractSource): string {
  const name = entry.get('name').text();
  if (!name) throw unreadableAt(source, entry, 'This needs a "name", in plain text.');
  return name;
}

function descriptionOf(entry: Entry, { table, label, ledger }: Subject): string | undefined {
  if (entry.get('description').value instanceof Template)
    ledger.list('dropped', labelOf(table), 'Descriptions that Jinja computes are dropped', label);
  return entry.get('description').prose() || undefined;
}

function readResource(entry: Entry, subject: Subject, source: ContractSource): void {
  const { table, label, ledger } = subject;
  table.description = descriptionOf(entry, subject);
  table.tags = tagsOf(entry);
  table.physicalName = [entry.get('identifier'), ...setting(entry, 'alias')].map((each) => each.text()).find(Boolean);

  const columns = entry
    .get('columns')
    .items()
    .flatMap((column) => {
      const name = nameOf(column, source);
      if (table.columns.has(name))
        throw unreadableAt(source, column, `The column "${name}" is listed twice. Keep one.`);
      if (name.includes('.') && !column.get('quote').flag()) {
        ledger.list('dropped', label, 'Nested fields are dropped, with their tests', name);
        return [];
      }
      const own = { ...subject, column: name, label: `${label}.${name}` };
      const description = descriptionOf(column, own);
      table.columns.set(name, {
        ...typedColumn(name, column.get('data_type'), subject),
        description,
        tags: tagsOf(column),
      });
      return [[column, own] as const];
    });
  for (const [holder, about] of [...columns, [entry, subject] as const]) {
    readConstraints(holder, about);
    readTests(holder, about);
  }
  for (const stated of setting(entry, 'meta', 'primary_key')) {
    const key = stated.isFlag ? undefined : columnsIn(stated.texts(), subject);
    if (key) table.rules.push({ is: 'key', columns: key });
    else ledger.drop(label, 'meta.primary_key is dropped: it is not a list of columns.');
  }
}

function typedColumn(name: string, dataType: Entry, subject: Subject): ColumnDraft {
  const { table, label, ledger } = subject;
  const cursor = cursorOver(dataType.text() ?? '', subject);
  if (dataType.exists && (cursor?.isDone ?? true)) ledger.drop(`${label}.${name}`, 'Its data_type cannot be read.');
  const schema = { tables: new Map(), types: new Map(), ledger };
  const site = { schema, subject: label, path: table.path, rules: table.rules, depth: 0 };
  return cursor ? readDefinition(cursor, name, site) : { name, type: { kind: 'any' } };
}
