import type { Login, PostgresAddress, SparkAddress } from '../core/model/address.js';
import type { Commit, LandedColumn } from '../core/model/commit.js';
import type { Layout } from '../core/model/recipe.js';
import type { ReadSettings } from '../core/model/server.js';
import type { Source } from '../core/sql/source.js';
import type { Sql } from '../core/sql/sql.js';
import type { Engine, TableHolder, TableRequest } from './engine.js';
import type { Workbench } from './workbench.js';

/** What a sink holds now. */
export interface Holding {
  /** Whether the file, folder or table is there. */
  readonly exists: boolean;
  readonly hasRows: boolean;
  /** The last commit. Undefined where there is no data, or where others wrote or replaced it. */
  readonly commit: Commit | undefined;
  /** Whether its rows are in files that others put there, which a replace would delete. */
  readonly isForeign?: boolean | undefined;
  /** A table's own columns. Files leave it to the commit. */
  readonly columns?: readonly LandedColumn[] | undefined;
}

/** The rows that are wanted. A sink may give more than these, up to all. */
export type Wanted =
  | { readonly is: 'all' }
  /** Those whose column is at least this: an ISO 8601 time in UTC, a number or a text. */
  | { readonly is: 'since'; readonly column: LandedColumn; readonly value: string }
  /** Those whose values in these columns are a row of `keys`, a relation on the workbench with just these columns. */
  | { readonly is: 'keyed'; readonly columns: readonly LandedColumn[]; readonly keys: Sql };

/** One atomic change to an expose. Its relations are on the workbench. */
export interface Change {
  /** Unique, and fit for the name of a file or table. */
  readonly id: string;
  /** `merge` takes out the rows with the keys of `removes`, and then appends. */
  readonly kind: 'replace' | 'append' | 'merge';
  /** Those of `rows`, in order. Beside what is held, they may have more columns and wider types, and may lack some. */
  readonly columns: readonly LandedColumn[];
  readonly rows: Sql;
  /** Undefined only for a sink that `readsOnce`. */
  readonly count: number | undefined;
  /** The primary key; empty where there is none. */
  readonly key: readonly string[];
  /** In a merge: a relation of the key's columns, with the keys that are held and are replaced or deleted. */
  readonly removes?: { readonly keys: Sql; readonly count: number } | undefined;
  /** The cursor's column and the highest value of it in `rows`, by which a sink can later pass over whole files. */
  readonly high?: { readonly column: string; readonly value: string } | undefined;
  /** Held rows as a relation of `columns`, for a sink that rewrites them. It throws on a value that does not fit.
   * `only` picks some of them, and adds one expression over `held`, with its alias. */
  typed(held: Source, only?: { readonly columns: readonly string[]; readonly also: Sql }): Sql;
}

/** A change that is written and that no reader sees yet. */
export interface Draft {
  /** The rows of the change that were written. */
  readonly count: number;
  readonly bytes: number;
  /** All that readers would see, on an engine that can query it. It is asked for only if a rule needs it. */
  merged(): Promise<{ readonly engine: Engine; readonly source: Source; readonly settings?: ReadSettings }>;
  /** Slow work that must come before `publish`, such as an upload. It is done while others can still take the lock. */
  prepare?(): Promise<void>;
  /**
   * Makes the data and the record visible as one, durably. It rejects with the code `write-conflict`, and changes
   * nothing, if another commit has come since this sink last inspected or published.
   */
  publish(commit: Commit): Promise<void>;
  /** Never rejects. After `publish`, it takes away only what is of no more use. */
  discard(): Promise<void>;
}

/** Where one expose lands. It has one draft at a time. */
export interface Sink {
  /** Whether `stage` reads `rows` exactly once, so that they may stream from the source. */
  readonly readsOnce?: boolean | undefined;
  /** Finishes a publication that a dead run had committed to. It is called under the lock, before `inspect`. */
  recover?(): Promise<void>;
  /** Changes nothing. It refuses a commit of a later format. */
  inspect(): Promise<Holding>;
  /** Published rows, on the workbench; undefined if there are none. */
  held(wanted: Wanted): Promise<Source | undefined>;
  /** Creates and alters what it must, as part of the draft. It clears away what dead runs have left. */
  stage(change: Change): Promise<Draft>;
  /** Never rejects. */
  close(): Promise<void>;
}

export interface SinkContext {
  readonly bench: Workbench;
  /** The place, as reports name it. It holds no secret. */
  readonly label: string;
  /** The contract's physical names of the columns. */
  readonly declared: readonly string[];
  readonly layout: Layout;
  readonly signal: AbortSignal | undefined;
}

/** An expose's `binding`. */
export interface SinkBinding {
  readonly expose: string;
  readonly platform: string;
  readonly format: string | undefined;
  /** The build's `sink.format`. Refuse one that cannot be honoured. */
  readonly sinkFormat: string | undefined;
  /** A key of its `location` or `properties`, with variables resolved. An unset one throws. */
  setting(key: string): string | undefined;
  /** An absolute path, from the contract's folder. */
  resolvePath(written: string): string;
}

/** Opens sinks for the bindings that no built-in one writes. */
export interface SinkAdapter {
  /** It serves the bindings that have this as their `properties.engine`, `format` or `platform`. */
  readonly name: string;
  /** The place as OpenLineage names it, such as `{ namespace: 'mysql://host', name: 'db.t' }`. It contacts nothing. */
  describe(binding: SinkBinding): { readonly namespace: string; readonly name: string };
  /** `login` reads the binding's `secretRef`, user and password. */
  open(binding: SinkBinding & { login(): Promise<Login> }, context: SinkContext): Sink | Promise<Sink>;
}

export interface FileTarget {
  readonly kind: 'files';
  /** An absolute path or an `s3://` address, with no slash at its end. */
  readonly location: string;
  readonly isFolder: boolean;
  readonly format: 'parquet' | 'csv' | 'json';
  readonly settings: ReadSettings;
}

/** Of the `candidates`, a sink takes the first that names a table, and else creates the last. */
export type TableTarget = { readonly candidates: TableRequest['candidates'] } & (
  | { readonly kind: 'duckdb'; readonly path: string }
  | { readonly kind: 'postgres'; readonly address: PostgresAddress }
  | { readonly kind: 'spark'; readonly address: SparkAddress }
  | { readonly kind: 'iceberg'; readonly catalog: Extract<TableHolder, { kind: 'iceberg-catalog' }> }
);
