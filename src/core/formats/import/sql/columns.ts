// A column's definition: its name, its type to any depth, and its clauses.
import type { ColumnDraft } from '../../../model/draft.js';
import { lookUp } from '../catalog.js';
import type { TableRule } from '../table.js';
import { readClauses, startsClause } from './clauses.js';
import { type Cursor, wordOf } from './cursor.js';
import { renamed } from './expression.js';
import { readScalarType } from './scalar-type.js';
import type { Site, Typed } from './schema.js';

export function readColumn(cursor: Cursor, site: Site): ColumnDraft | undefined {
  const name = cursor.name();
  if (name === undefined) {
    site.schema.ledger.drop(site.subject, `"${cursor.quote()}" is neither a column nor a constraint that we can read.`);
    return undefined;
  }
  cursor.take(':');
  return readDefinition(cursor, name, site);
}

/** What follows a column's name. */
export function readDefinition(cursor: Cursor, name: string, site: Site): ColumnDraft {
  site.schema.ledger.spend(1, site.depth);
  const typed = readType(cursor, name, site);
  const { isRequired, description } = readClauses(cursor, site, name);
  return { name, ...typed, description, promises: { ...typed.promises, ...(isRequired && { required: true }) } };
}

/** The fields of a struct. Rules can name only a table's own columns. */
export function readFields(list: Cursor | undefined, site: Site): Typed {
  const children = nested(site, (inner) => (list?.list() ?? []).flatMap((field) => readColumn(field, inner) ?? []));
  return { type: { kind: 'object' }, children: [...new Map(children.map((child) => [child.name, child])).values()] };
}

function nested<T>(site: Site, read: (inner: Site) => T): T {
  const rules: TableRule[] = [];
  const result = read({ ...site, rules, depth: site.depth + 1 });
  dropNested(rules, site);
  return result;
}

function dropNested(rules: readonly TableRule[], { schema, subject }: Site): void {
  for (const rule of rules) {
    const what = rule.is === 'check' ? rule.text : `key (${rule.columns.join(', ')})`;
    schema.ledger.list('dropped', subject, 'Constraints on nested values are dropped', what);
  }
}

function readType(cursor: Cursor, name: string, site: Site): Typed {
  // SQLite needs no type, and SQL Server has none on a computed column.
  if (cursor.isDone || startsClause(cursor)) return { type: { kind: 'any' } };
  const own: Site = { ...site, subject: `${site.subject}.${name}`, rules: [] };
  let typed = readElementType(cursor, name, own);
  let depth = site.depth;
  for (;;) {
    const isWorded = cursor.take('ARRAY');
    const brackets = cursor.group('[');
    if (!isWorded && !brackets) break;
    site.schema.ledger.spend(1, ++depth);
    if (brackets?.isDone === false)
      site.schema.ledger.drop(own.subject, `The array's size, ${brackets.quote()}, is dropped: Postgres ignores it.`);
    typed = { type: { kind: 'array' }, children: [{ ...typed, name: 'item', role: 'item' }] };
  }
  if (depth > site.depth) dropNested(own.rules, own);
  else for (const rule of own.rules) site.rules.push(rule);
  return typed;
}

function readElementType(cursor: Cursor, name: string, site: Site): Typed {
  const word = wordOf(cursor.peek());
  const hasMembers = cursor.peek(1)?.kind === 'group' && cursor.peek(1)?.value !== '[';
  if (hasMembers && /^(STRUCT|ROW|OBJECT|RECORD|ARRAY|LIST|MAP|ENUM)$/.test(word)) {
    cursor.next();
    const inside = cursor.group('(<');
    if (word === 'ENUM') return enumOf(inside);
    if (!/^(ARRAY|LIST|MAP)$/.test(word)) return readFields(inside, site);
    const parts = inside?.list() ?? [];
    const roles = word === 'MAP' ? (['key', 'value'] as const) : (['item'] as const);
    const children = nested(site, (inner) =>
      roles.flatMap((role, index) => (parts[index] ? [{ ...readDefinition(parts[index], role, inner), role }] : [])),
    );
    return { type: { kind: word === 'MAP' ? 'map' : 'array' }, children };
  }
  const path = cursor.path();
  const named = lookUp(site.schema.types, path, site.path);
  if (named === undefined) return readScalarType(cursor, path.at(-1) ?? '', site);
  site.schema.ledger.spend(named.rules.length);
  for (const rule of named.rules)
    if (rule.is === 'check') site.rules.push({ ...rule, name: undefined, expression: renamed(rule.expression, name) });
  return named.typed;
}

export function enumOf(list: Cursor | undefined): Typed & { promises?: { values: string[] } } {
  const values = (list?.list() ?? []).flatMap((value) => value.text() ?? []);
  return { type: { kind: 'string' }, promises: { values } };
}
