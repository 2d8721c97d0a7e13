import type { ReadSettings } from '../core/model/server.js';
import type { Storage } from '../core/model/storage.js';
import type { Source } from '../core/sql/source.js';
import type { Sql } from '../core/sql/sql.js';
import type { DataFile } from './files.js';

/** Values arrive as JSON would hold them, with 64-bit and decimal numbers as text. */
export type Row = readonly unknown[];

export interface SourceRequest {
  /** The dataset's logical and physical names, which may name its sheet in a workbook. */
  readonly names: readonly string[];
  /** Whether only a sheet of one of those names will do. */
  readonly needsOwnSheet?: boolean;
  /** The physical names of its columns. They tell which line is the header. */
  readonly columns: readonly string[];
  /** Whether there is no contract yet, so that the data has to show its own header and names. */
  readonly discovers?: boolean;
  readonly files: readonly DataFile[];
  readonly settings: ReadSettings;
  /** The format of a file whose name and first bytes do not show one. */
  readonly fallbackFormat?: string | undefined;
}

/** Rows that the engine keeps until it closes. */
export interface StoredRows {
  readonly relation: Sql;
  readonly count: number;
}

/**
 * A connection that runs SELECT statements where the data is. A statement that is itself at fault
 * rejects with the code `query-failed`; any other code is about the data or the machine.
 */
export interface Engine {
  /** Opens all the data of one command. From then on, no statement can reach any other. */
  open(requests: readonly SourceRequest[]): Promise<Source[]>;
  rows(query: Sql): Promise<Row[]>;
  /** The rows in batches, for a result of any size. */
  stream(query: Sql): AsyncIterable<Row[]>;
  /** The columns that a query would give, without running it. */
  describe(query: Sql): Promise<Storage[]>;
  /** Runs a query once and keeps its rows. `ordinal` names a further column that counts them from 0, in order. */
  store(query: Sql, ordinal?: Sql): Promise<StoredRows>;
  close(): Promise<void>;
}

export interface EngineOptions {
  /** For the whole process, such as `1GB`. The engine spills to disk to stay near it. */
  readonly memoryLimit?: string | undefined;
  /** Told now and then how far the running statement is, from 0 to 1. */
  readonly onProgress?: ((share: number) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
}
