// Applies a script's statements in order, as a database would.
import type { Draft } from '../../../model/draft.js';
import { define, lookUp, remove } from '../catalog.js';
import type { Ledger } from '../ledger.js';
import { labelOf, type TableRule } from '../table.js';
import { tableDrafts } from '../table-drafts.js';
import { keyColumns } from './clauses.js';
import { enumOf, readDefinition, readFields } from './columns.js';
import { Cursor, isName, wordOf } from './cursor.js';
import { guessDialect } from './dialect.js';
import { parseExpression } from './expression.js';
import type { Schema } from './schema.js';
import { statementsOf } from './statements.js';
import { readAlterTable, readCreateTable, siteOf } from './table-statements.js';

const MODIFIERS = [
  ...['OR REPLACE', 'OR ALTER', 'OR REFRESH', 'GLOBAL', 'LOCAL', 'TEMP', 'TEMPORARY', 'UNLOGGED', 'TRANSIENT'],
  ...['VOLATILE', 'EXTERNAL', 'FOREIGN', 'HYBRID', 'ICEBERG', 'DYNAMIC', 'STREAMING', 'CLUSTERED', 'NONCLUSTERED'],
];
/** What can limit or change rows is named one by one. Other statements are named by their kind. */
const NAMED = /^(TRIGGER|RULE|POLICY|VIEW|FUNCTION|PROC(EDURE)?)$/;

export function readSql(text: string, ledger: Ledger): Draft {
  const script = { text, file: ledger.file, dialect: guessDialect(text) };
  const schema: Schema = { tables: new Map(), types: new Map(), ledger };
  for (const tokens of statementsOf(script)) {
    if (apply(new Cursor(script, tokens), schema)) continue;
    const words = tokens.slice(0, 12).map(wordOf);
    const [verb = ''] = words;
    const cursor = new Cursor(script, tokens.slice(1));
    const named = verb === 'CREATE' ? words.findIndex((word) => NAMED.test(word)) : -1;
    cursor.skip(...MODIFIERS);
    if (named > 0) {
      const name = new Cursor(script, tokens.slice(named + 1));
      name.take('IF NOT EXISTS');
      ledger.list('dropped', ledger.file, `CREATE ${words[named]} is dropped`, name.path().join('.'));
    } else if (verb === 'ALTER' && cursor.sees('TABLE', 'TYPE', 'DOMAIN') && !words.includes('OWNER'))
      ledger.drop(ledger.file, `"${new Cursor(script, tokens).quote()}" is not applied.`);
    else {
      const kind = /^(CREATE|ALTER|DROP)$/.test(verb) ? `${verb} ${wordOf(cursor.peek())}`.trim() : verb;
      ledger.list(
        'dropped',
        ledger.file,
        'Other statements are dropped',
        kind || (tokens[0]?.value ?? '').slice(0, 20),
      );
    }
  }
  return { datasets: tableDrafts(schema.tables, script.dialect, ledger) };
}

/** False for a statement that is not read. */
function apply(cursor: Cursor, schema: Schema): boolean {
  if (cursor.take('ALTER TABLE')) return readAlterTable(cursor, schema);
  if (cursor.take('ALTER TYPE')) return addEnumValue(cursor, schema);
  if (cursor.take('COMMENT ON')) return readComment(cursor, schema);
  if (cursor.take('EXEC', 'EXECUTE')) return readExtendedProperty(cursor, schema);
  if (cursor.take('DROP TABLE IF EXISTS', 'DROP TABLE')) {
    for (const name of cursor.list()) remove(schema.tables, name.path());
    return true;
  }
  if (!cursor.take('CREATE')) return false;
  cursor.skip(...MODIFIERS);
  const kind = cursor.take('TABLE', 'TYPE', 'DOMAIN', 'UNIQUE');
  if (kind === 'TABLE') readCreateTable(cursor, schema);
  else if (kind === 'UNIQUE') readUniqueIndex(cursor, schema);
  else if (kind) return readNamedType(cursor, schema);
  return kind !== undefined;
}

function readNamedType(cursor: Cursor, schema: Schema): boolean {
  cursor.take('IF NOT EXISTS');
  const path = cursor.path();
  const isLinked = cursor.take('AS', 'FROM');
  if (cursor.sees('RANGE', 'TABLE') || cursor.isDone || (!isLinked && !isName(cursor.peek()))) return false;
  const rules: TableRule[] = [];
  const site = { schema, subject: path.join('.'), path, rules, depth: 0 };
  const enumerated = cursor.take('ENUM') ? enumOf(cursor.group()) : undefined;
  const values = enumerated?.promises?.values;
  // DuckDB can take the values from a query.
  if (values?.length === 0 && /\bselect\b/i.test(cursor.quote())) return false;
  const fields = cursor.group();
  const { type, typeName, promises, children } =
    enumerated ?? (fields ? readFields(fields, site) : readDefinition(cursor, 'VALUE', site));
  define(schema.types, { path, typed: { type, typeName, promises, children }, values, rules });
  return true;
}

function addEnumValue(cursor: Cursor, { types }: Schema): boolean {
  const values = lookUp(types, cursor.path())?.values;
  const value = cursor.take('ADD VALUE IF NOT EXISTS', 'ADD VALUE') && cursor.text();
  return value !== undefined && values?.push(value) !== undefined;
}

function readUniqueIndex(cursor: Cursor, schema: Schema): void {
  while (!cursor.isDone && !cursor.take('ON ONLY', 'ON')) cursor.next();
  const table = lookUp(schema.tables, cursor.path());
  if (cursor.take('USING')) cursor.next();
  const columns = table && keyColumns(cursor.group(), siteOf(table, schema));
  let countsNulls = cursor.script.dialect === 'sqlserver';
  while (!cursor.isDone && !cursor.sees('WHERE')) {
    if (cursor.take('NULLS NOT DISTINCT')) countsNulls = true;
    else cursor.next();
  }
  // An index that leaves out only the nulls says what `unique` says.
  const filter = cursor.take('WHERE') && parseExpression(cursor);
  const [tested] = filter && filter.is === 'apply' && filter.name === 'IS NOT NULL' ? filter.operands : [];
  if (table && columns && (!filter || (tested?.is === 'column' && columns.includes(tested.name))))
    table.rules.push({ is: 'unique', columns, countsNulls: countsNulls && !filter });
  else
    schema.ledger.drop(
      table ? labelOf(table) : schema.ledger.file,
      `"${cursor.quote()}" is dropped: it is not on plain columns of all the rows of a table in this file.`,
    );
}

function readComment(cursor: Cursor, schema: Schema): boolean {
  const kind = cursor.take('TABLE', 'COLUMN');
  const path = cursor.path();
  const column = kind === 'COLUMN' ? path.pop() : undefined;
  return !!kind && !!cursor.take('IS') && describe(schema, path, column, cursor.text());
}

/** SQL Server's comment: the property's name and value, then a kind and a name for the schema, table and column. */
function readExtendedProperty(cursor: Cursor, schema: Schema): boolean {
  if (cursor.path().at(-1)?.toLowerCase() !== 'sp_addextendedproperty') return false;
  const [property, text, , owner = '', , table = '', kind = 'COLUMN', column] = cursor.list().map((argument) => {
    if (wordOf(argument.peek()).startsWith('@')) argument.next();
    argument.take('=');
    return argument.name();
  });
  return property === 'MS_Description' && /^column$/i.test(kind) && describe(schema, [owner, table], column, text);
}

function describe({ tables }: Schema, path: readonly string[], name?: string, description?: string): boolean {
  const table = lookUp(tables, path);
  const column = table && name !== undefined ? table.columns.find(name) : undefined;
  if (column) table?.columns.set(column.name, { ...column, description });
  else if (table && name === undefined) table.description = description;
  else return false;
  return true;
}
