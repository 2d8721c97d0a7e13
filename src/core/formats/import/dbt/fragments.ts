// The pieces of SQL and of Jinja that stand in a properties file.
import { FluidError } from '../../../diagnostics/errors.js';
import type { Entry } from '../../entry.js';
import type { Ledger } from '../ledger.js';
import { Cursor, isName } from '../sql/cursor.js';
import type { Dialect } from '../sql/dialect.js';
import { type Expression, parseExpression } from '../sql/expression.js';
import { tokensOf } from '../sql/statements.js';
import type { Table } from '../table.js';
import { Template } from './jinja.js';

/** A model, or one of its columns. */
export interface Subject {
  readonly table: Table;
  readonly column: string | undefined;
  readonly label: string;
  readonly dialect: Dialect;
  readonly ledger: Ledger;
}

/** Undefined for text that is not whole SQL, which spoils only the test that holds it. */
export function cursorOver(text: string, { dialect, ledger }: Subject): Cursor | undefined {
  const script = { text, dialect, file: ledger.file };
  try {
    return new Cursor(script, tokensOf(script));
  } catch (error) {
    if (error instanceof FluidError) return undefined;
    throw error;
  }
}

export function expressionIn(text: string, subject: Subject): Expression {
  const cursor = cursorOver(text, subject);
  return cursor ? parseExpression(cursor) : { is: 'unknown' };
}

/** The name in `total` or `"Total"`; undefined for an expression. */
export function nameIn(text: string, subject: Subject): string | undefined {
  const cursor = cursorOver(text, subject);
  return isName(cursor?.peek()) && !cursor?.peek(1) ? cursor?.name() : undefined;
}

/** A properties file need not list every column, so one that only a test names is declared by it. */
export function declare(table: Table, name: string): string {
  const column = table.columns.find(name) ?? { name, type: { kind: 'any' } };
  table.columns.set(column.name, column);
  return column.name;
}

/** The columns that the texts name; undefined where one is an expression. */
export function columnsIn(texts: readonly string[], subject: Subject): string[] | undefined {
  const names = texts.flatMap((text) => subject.table.columns.find(text)?.name ?? nameIn(text, subject) ?? []);
  return names.length > 0 && names.length === texts.length
    ? names.map((name) => declare(subject.table, name))
    : undefined;
}

/** The table of `ref('orders')`, `ref('package', 'orders', v=2)` or `source('shop', 'orders')`. */
export function tableIn(entry: Entry): string[] | undefined {
  const text = entry.value instanceof Template ? entry.value.text : (entry.text() ?? '');
  const [, call, first = '', second] =
    /\b(ref|source)\s*\(\s*['"]([^'"]+)['"](?:\s*,\s*['"]([^'"]+)['"])?/.exec(text) ?? [];
  if (call === undefined) return undefined;
  return call === 'source' && second ? [first, second] : [second ?? first];
}
