import type { Readable } from 'node:stream';
import type { DataFile } from '../../../../api/files.js';
import { FluidError } from '../../../../core/diagnostics/errors.js';
import type { FileFormat } from '../../../../core/model/file-format.js';
import type { Warning } from '../../../../core/model/results.js';
import type { Storage } from '../../../../core/model/storage.js';
import { duckdbDialect } from '../../../../core/sql/duckdb/dialect.js';
import { globFor } from '../../../../core/sql/duckdb/glob.js';
import type { Connection } from '../connection.js';
import type { Relay } from '../relay.js';
import type { Scratch } from '../scratch.js';

export { globFor };

export const { quoteName, quoteText } = duckdbDialect;

/** The longest CSV row or JSON record. */
export const MAX_ROW_BYTES = 16 * 2 ** 20;

export interface ReaderContext {
  readonly connection: Connection;
  readonly scratch: Scratch;
  /** Opens on first use, and needs httpfs. */
  relay(): Promise<Relay>;
  readonly stdin: () => Readable;
  readonly signal: AbortSignal | undefined;
}

/** A file that can be read more than once: unpacked and, if text, in UTF-8. A sheet has become CSV. */
export interface StagedFile extends DataFile {
  /** Its place among the dataset's files. */
  readonly index: number;
  readonly format: FileFormat;
  /** The sheet that was chosen from several. */
  readonly sheet?: string | undefined;
  readonly warnings: readonly ReaderWarning[];
}

export type ReaderWarning = Omit<Warning, 'dataset'>;

/** Files of one layout, read by one table function. The strings are DuckDB's SQL. */
export interface Part {
  readonly files: readonly StagedFile[];
  readonly from: string;
  /** A row's index in `files`. */
  readonly fileIndex: string;
  readonly row?: string | undefined;
  readonly malformed?: string;
  /** A JSON record as it was delivered. */
  readonly document?: string;
  readonly columns: readonly PartColumn[];
  readonly hasHeader: boolean;
  readonly delimiter?: string | undefined;
}

export interface PartColumn {
  readonly name: string;
  readonly sql: string;
  /** JSON with its own `null`. */
  readonly stored?: string | undefined;
  readonly storage: Storage;
}

/** The files of one format. */
export interface Reader {
  parts(): Part[];
  warnings(): ReaderWarning[];
  /** Rewrites the files that are still read as delivered. False when there are none. */
  mend?(): Promise<boolean>;
}

export function pathList(paths: readonly string[]): string {
  return `[${paths.map((path) => quoteText(globFor(path))).join(', ')}]`;
}

/** A JSON column in which JSON's own `null` is null, as it is in a JSON file. */
export function withoutJsonNull(column: string): string {
  return `CAST(nullif(trim(${quoteName(column)}, e' \\t\\r\\n'), 'null') AS JSON)`;
}

export function rowTooLong(label: string, line: number): FluidError {
  return new FluidError(
    'limit-exceeded',
    `Line ${line} of ${label} is longer than ${MAX_ROW_BYTES / 2 ** 20} MB, the limit for one row.`,
  );
}
