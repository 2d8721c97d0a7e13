import type { Login, StoreAddress, TableName } from '../core/model/address.js';
import type { ReadSettings } from '../core/model/server.js';
import type { Storage } from '../core/model/storage.js';
import type { Dialect } from '../core/sql/dialect.js';
import type { Source } from '../core/sql/source.js';
import type { Sql } from '../core/sql/sql.js';
import type { DataFile } from './files.js';
import type { ObjectStore } from './store.js';

/** Booleans arrive as they are, small integers as numbers or text, and all other values as text. */
export type Row = readonly unknown[];

interface DatasetRequest {
  /** The dataset's logical and physical names, which may name its sheet in a workbook. */
  readonly names: readonly string[];
  /** The physical names of its columns. They tell which line is the header. */
  readonly columns: readonly string[];
  /** Whether there is no contract yet, so that the data has to show its own header and names. */
  readonly discovers?: boolean;
  readonly settings: ReadSettings;
}

export interface FilesRequest extends DatasetRequest {
  readonly kind: 'files';
  /** For an engine on other machines, one of them may be a folder or a glob that only that engine can list. */
  readonly files: readonly DataFile[];
  /** What holds the files whose paths are `s3://` addresses. */
  readonly store?: ObjectStore | undefined;
  /** Whether only a sheet of one of the dataset's names will do. */
  readonly needsOwnSheet?: boolean;
  /** The format of a file whose name and first bytes do not show one. */
  readonly fallbackFormat?: string | undefined;
}

export interface TableRequest extends DatasetRequest {
  readonly kind: 'table';
  /** The ways to read its name. The first that names a table counts, as it is spelled or else in another case. */
  readonly candidates: readonly [TableName, ...TableName[]];
  /** The columns that are declared as arrays of single values, for an engine whose types do not tell an array's depth. */
  readonly flatLists?: readonly string[];
  /** What holds the table, where the engine is the embedded one and holds none itself. */
  readonly holder?: TableHolder | undefined;
}

export type TableHolder =
  | { readonly kind: 'duckdb'; readonly path: string; readonly label: string }
  /** `location` is a table's folder or metadata file: an absolute path, or an `s3://` address in `store`. */
  | {
      readonly kind: 'iceberg-files';
      readonly location: string;
      readonly label: string;
      readonly store?: ObjectStore | undefined;
      /** The table's metadata as JSON, where the caller has it. None is then sought at `location`. */
      readonly metadata?: string | undefined;
    }
  | {
      readonly kind: 'iceberg-catalog';
      readonly url: string;
      readonly warehouse: string | undefined;
      /** A bearer token, or an OAuth client's id and secret as user and password. */
      readonly login: Login;
      /** Where a client's id and secret buy a token, and for what, if not as the REST protocol has it. */
      readonly oauth: { readonly url: string | undefined; readonly scope: string | undefined };
      /** Where the table's files are read, unless the catalog hands out its own credentials. */
      readonly store: StoreAddress;
    };

export type SourceRequest = FilesRequest | TableRequest;

/** A table that the engine looked for and does not have. */
export interface MissingTable {
  /** Its name, as reports give it. */
  readonly missing: string;
}

/**
 * A connection that runs SELECT statements where the data is. A statement that is itself at fault rejects with a
 * `QueryError`, and leaves the connection usable. Any other code is about the data, the server or the machine.
 */
export interface Engine {
  readonly dialect: Dialect;
  /** Opens all the data of one command, once. The embedded engine can reach no other from then on. */
  open(requests: readonly SourceRequest[]): Promise<(Source | MissingTable)[]>;
  rows(query: Sql): Promise<Row[]>;
  /** The rows in batches, for a result of any size. */
  stream(query: Sql): AsyncIterable<Row[]>;
  /** The columns that a query would give, without running it. */
  describe(query: Sql): Promise<Storage[]>;
  /** Never rejects. */
  close(): Promise<void>;
}

export async function allRows(stream: AsyncIterable<Row[]>): Promise<Row[]> {
  const batches: Row[][] = [];
  for await (const batch of stream) batches.push(batch);
  return batches.flat();
}

/** Rows that the engine keeps until it closes. */
export interface StoredRows {
  readonly relation: Sql;
  readonly count: number;
}

/** An engine with room of its own. A server's engine has none, since it is only read. */
export interface StoringEngine extends Engine {
  /** Runs a query once and keeps its rows. `ordinal` names a further column that counts them from 0, in order. */
  store(query: Sql, ordinal?: Sql): Promise<StoredRows>;
}

export function canStore(engine: Engine): engine is StoringEngine {
  return 'store' in engine;
}

export interface EngineOptions {
  /** For the whole process, such as `1GB`. The embedded engine spills to disk to stay near it. */
  readonly memoryLimit?: string | undefined;
  /** Told now and then how far the running statement is, from 0 to 1. */
  readonly onProgress?: ((share: number) => void) | undefined;
  /** Cancels the running statement, on the server too. The call then rejects with the code `interrupted`. */
  readonly signal?: AbortSignal | undefined;
}
