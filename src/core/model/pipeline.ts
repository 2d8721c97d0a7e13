// What a load does to its rows between their source and their table.
import type { Link } from './link.js';
import type { Rule } from './rule.js';

export type Literal = string | number | boolean | null;

/** Its SQL is DuckDB's, and calls the rows so far `source`. */
export type Operation =
  /** With `readsOrder`, `source` has a column `rowid` too. */
  | { readonly is: 'query'; readonly sql: string; readonly readsOrder?: boolean }
  | { readonly is: 'filter'; readonly sql: string }
  /** Each takes the place of the column of its name, or comes last. */
  | { readonly is: 'set'; readonly columns: readonly (readonly [name: string, sql: string])[] }
  | { readonly is: 'rename'; readonly names: readonly (readonly [from: string, to: string])[] }
  | { readonly is: 'select' | 'drop'; readonly columns: readonly string[] }
  /** Of the rows of one key, the first in this order stays, and of those the first that came. Without a key, all columns are one. */
  | {
      readonly is: 'deduplicate';
      readonly key: readonly string[];
      readonly by: readonly string[];
      readonly descends: boolean;
    }
  | { readonly is: 'explode'; readonly column: string; readonly output: string }
  | Lookup;

export interface Lookup {
  readonly is: 'lookup';
  readonly link: string;
  readonly on: string;
  readonly key: string;
  readonly fields: readonly {
    readonly name: string;
    readonly value: string;
    readonly otherwise: Literal | undefined;
  }[];
  readonly dropsOrphans: boolean;
  /** Whether each key of the reference that no row has gives a row of its own. */
  readonly addsUnused: boolean;
}

export interface Transformation {
  /** As in `transformations[2].lookup`. */
  readonly key: string;
  readonly operation: Operation;
  /** What a row must be like for the operation not to turn a value into null. One that is not is rejected. */
  readonly guards: readonly Rule[];
}

/** A slowly changing dimension of type 2. Each name is a column's. */
export interface Versioning {
  readonly key: readonly string[];
  /** Without it, a change is of the time of its run. */
  readonly changedAt: string | undefined;
  /** Undefined for all but the key and those named here. */
  readonly tracked: readonly string[] | undefined;
  readonly from: string;
  readonly to: string;
  readonly isCurrent: string;
  readonly number: string | undefined;
  readonly surrogate: { readonly column: string; readonly isUuid: boolean } | undefined;
  /** The values for since always, and for still. */
  readonly dawn: string;
  readonly dusk: string | null;
}

export interface Pipeline {
  /** The table of another contract. Without one, the build's source names files. */
  readonly table: Link | undefined;
  /** What a run passes over: the files that an earlier one read, or the rows up to the highest value of a column. */
  readonly skips: { readonly is: 'files' } | { readonly is: 'rows'; readonly column: string } | undefined;
  readonly whenEmpty: 'skip' | 'fail' | undefined;
  /** The other names by which SQL calls the rows so far. */
  readonly aliases: readonly string[];
  readonly before: readonly Transformation[];
  readonly after: readonly Transformation[];
  /** The row predicates that are judged between those two, and after both. The dataset's rules of the same ids stand back. */
  readonly rulesBefore: readonly Rule[];
  readonly rulesAfter: readonly Rule[];
  readonly undeclared: 'keep' | 'drop' | 'warn' | 'reject';
  readonly needsAllColumns: boolean;
  /** Whether the contract says how rows join its table. */
  readonly isStrategyStated: boolean;
  /** The column that says that a row is a delete, and the one that orders the changes of a key. */
  readonly changes:
    | { readonly column: string; readonly deletes: readonly string[]; readonly order: string | undefined }
    | undefined;
  readonly versioning: Versioning | undefined;
}

/** Whether the rows that land are other than the source's own. */
export function needsSteps({ before, after, changes, versioning, skips }: Pipeline): boolean {
  return before.length + after.length > 0 || (changes ?? versioning) !== undefined || skips?.is === 'rows';
}

/** Undefined where it may give any column another value. */
export function columnsWrittenBy({ operation }: Transformation): readonly string[] | undefined {
  switch (operation.is) {
    case 'query':
      return undefined;
    case 'set':
      return operation.columns.map(([name]) => name);
    case 'rename':
      return operation.names.flat();
    case 'explode':
      return [operation.output];
    case 'lookup':
      return operation.fields.map(({ name }) => name);
    default:
      return [];
  }
}
