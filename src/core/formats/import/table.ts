// A table while it is read. SQL and dbt may state a rule before what it names, so rules wait until the end.
import type { ColumnDraft } from '../../model/draft.js';
import type { Expression } from './sql/expression.js';

export type TableRule = { readonly name?: string | undefined } & (
  | { readonly is: 'key'; readonly columns: readonly string[] }
  | { readonly is: 'unique'; readonly columns: readonly string[]; readonly countsNulls?: boolean }
  | {
      readonly is: 'reference';
      readonly columns: readonly string[];
      readonly table: readonly string[];
      /** Empty for the parent's primary key. */
      readonly to: readonly string[];
    }
  | { readonly is: 'check'; readonly expression: Expression; readonly text: string }
);

export interface Table {
  /** Its name, after those of its database and schema where they are written. */
  readonly path: readonly string[];
  readonly columns: Map<string, ColumnDraft>;
  rules: TableRule[];
  physicalName?: string | undefined;
  description?: string | undefined;
  tags?: readonly string[] | undefined;
}

export const createTable = (path: readonly string[]): Table => ({ path, columns: new Map(), rules: [] });

export const labelOf = ({ path }: Table): string => path.join('.');

/** The column of that name, else of that name in another case. */
export function columnOf({ columns }: Table, name: string): ColumnDraft | undefined {
  const folded = name.toLowerCase();
  return columns.get(name) ?? [...columns.values()].find((column) => column.name.toLowerCase() === folded);
}

/** Things with qualified names, by the last part of the name in lower case. */
export type Catalog<T> = Map<string, T[]>;

interface Qualified {
  readonly path: readonly string[];
}

const keyOf = (path: readonly string[]): string => path.at(-1)?.toLowerCase() ?? '';

export function namesakes<T>(catalog: Catalog<T>, path: readonly string[]): T[] {
  return catalog.get(keyOf(path)) ?? [];
}

/** Puts `next` in the place of whatever has this very name. */
export function replace<T extends Qualified>(catalog: Catalog<T>, path: readonly string[], ...next: T[]): void {
  const others = namesakes(catalog, path).filter((each) => each.path.join('.') !== path.join('.'));
  catalog.set(keyOf(path), [...others, ...next]);
}

/** What a name stands for when it is written in `from`; undefined where nothing or several things fit. */
export function lookUp<T extends Qualified>(
  catalog: Catalog<T>,
  path: readonly string[],
  from: readonly string[] = [],
): T | undefined {
  const agrees = (a: readonly string[], b: readonly string[]): boolean =>
    a.toReversed().every((part, index) => part.toLowerCase() === (b.at(-1 - index) ?? part).toLowerCase());
  const fitting = namesakes(catalog, path).filter((each) => agrees(each.path, path));
  if (fitting.length < 2) return fitting[0];
  const meant = [[...from.slice(0, -path.length), ...path], path, ['public', ...path], ['dbo', ...path]];
  return meant.flatMap((each) => fitting.filter((found) => found.path.join('.') === each.join('.')))[0];
}
