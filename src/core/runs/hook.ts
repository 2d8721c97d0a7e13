import type { Variables } from '../model/variable.js';
import type { Sql } from '../sql/sql.js';

export interface HookColumn {
  readonly name: string;
  /** Whether it lands as text, or as JSON or a nested value. Only those can be rewritten on the way to the sink. */
  readonly holdsText: boolean;
  /** Whether the contract declares it as personal data. */
  readonly isPersonal: boolean;
}

export interface HookContext {
  readonly product: string;
  readonly expose: string;
  /** The names of the hooks that come before this one, and after it. */
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly variables: Variables;
  /** An expression for bytes that must not stand in the text of a statement. */
  secret(bytes: Uint8Array): Promise<Sql>;
}

/** Rows that a hook counts, or sends to the DLQ. */
export interface Mark {
  /** A word for what was found. The rule's id is `hook.column.kind`. */
  readonly kind: string;
  readonly when: Sql;
  readonly rejects: boolean;
  /** As it reads after the column's name: `holds an email address`. */
  readonly problem: string;
}

/** What a hook does to each value, as expressions in DuckDB's SQL. `text` is the value as the hooks before left it. */
export interface HookEffect {
  marks?(column: HookColumn, text: Sql): readonly Mark[];
  /** The text that lands in its place; undefined to leave it. */
  rewrite?(column: HookColumn, text: Sql): Sql | undefined;
  /** The text that the DLQ keeps, for a column of any type. Without this, `rewrite` serves. */
  rewriteRejected?(column: HookColumn, text: Sql, isMistyped: Sql): Sql | undefined;
  /** Changes when equal values would be rewritten otherwise, as under another key. Such rows are not added to earlier ones. */
  readonly version?: string | undefined;
}

/** Sees every row before it lands. Rows stay in the engine, so a hook gives SQL and is not called row by row. */
export interface PreLandHook {
  readonly name: string;
  /** Called before anything is read. Throw a `FluidError` to refuse the run. */
  prepare(context: HookContext): HookEffect | Promise<HookEffect>;
}
