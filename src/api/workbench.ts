import type { LandedColumn } from '../core/model/commit.js';
import type { Source } from '../core/sql/source.js';
import type { Sql } from '../core/sql/sql.js';
import type { StoringEngine } from './engine.js';

/** A way out of a query for the few rows that it sets aside, so that one pass can fill two places. */
export interface Tap {
  /** An expression that keeps a line of JSON, and is true. */
  keep(json: Sql): Sql;
  /** The path of the file of lines, once the query has ended. */
  finish(): Promise<string>;
}

/** A database file that the workbench has open. */
export interface Attachment {
  readonly catalog: string;
  /** Lets other processes have the file again, once all who attached it have let go. Never rejects. */
  release(): Promise<void>;
}

/**
 * The embedded DuckDB in which rows are staged. It has the operator's rights: `rows` runs any one statement, and `open`
 * may be called again and again.
 */
export interface Workbench extends StoringEngine {
  /** A new path in a private folder, which goes when the workbench closes. */
  scratchPath(): string;
  /** The names and types that a query would give, without running it. */
  columnsOf(query: Sql): Promise<LandedColumn[]>;
  /** A table, view or bracketed query as a source. `declared` are the contract's names, which find their columns in any case. */
  sourceOf(relation: Sql, label: string, declared: readonly string[]): Promise<Source>;
  /** An expression for bytes that must not stand in the text of a statement, since errors quote it. */
  secret(bytes: Uint8Array): Promise<Sql>;
  tap(): Tap;
  /** Attaches a DuckDB file that exists, outside any transaction. It waits a while for a process that has it locked. */
  attach(file: { readonly path: string; readonly label: string; readonly writes: boolean }): Promise<Attachment>;
  /** Loads one of DuckDB's extensions for some work, which is named as in "Writing Iceberg tables". Nothing is downloaded. */
  load(extension: string, work: string): Promise<void>;
}
