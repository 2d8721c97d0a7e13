import type { TableName } from '../model/address.js';
import type { Warning } from '../model/results.js';
import type { ReadSettings } from '../model/server.js';
import type { Storage } from '../model/storage.js';
import type { Sql } from './sql.js';

/** A dataset's rows as they were delivered, in a form that an engine can query. */
export interface Source {
  readonly relation: Sql;
  readonly columns: readonly SourceColumn[];
  readonly files: readonly { readonly path: string; readonly format: string }[];
  /** A row's index in `files`. */
  readonly file: Sql;
  /** A row's index in its file. Text has none until it has been read from the start. */
  readonly row?: Sql | undefined;
  /** Whether a row has no place that a later query could find it by, as in a table. Each query then stands alone. */
  readonly isUnordered?: boolean;
  /** A table's name, and what its catalog says of it, where that was asked for by `discovers`. */
  readonly table?: TableName & {
    readonly description?: string | undefined;
    readonly key?: readonly string[] | undefined;
  };
  /** In an unordered source of files: the path of a row's file, and how reports name such a path. */
  readonly path?: { readonly sql: Sql; label(path: string): string };
  /** For a row that could not be read, a `MalformedRow` as JSON; null for any other. */
  readonly malformed?: Sql | undefined;
  /** A JSON record's own text. In its cells, numbers that a double could change have been put in quotes. */
  readonly document?: Sql | undefined;
  /** Whether the columns are known without a row. In JSON, no rows means no columns to miss. */
  readonly hasHeader: boolean;
  /** The delimiter and the sheet that were read, where all files that have one agree on it. */
  readonly layout?: Pick<ReadSettings, 'delimiter' | 'sheet'>;
  /** What the reader has passed over so far. Complete once the relation has been scanned. */
  warnings(): readonly Warning[];
}

/** What a database's catalog promises of a column, beside its type. */
export interface Declared {
  /** Undefined in a view, which cannot say. */
  readonly required?: boolean | undefined;
  readonly maxLength?: number | undefined;
  readonly values?: readonly string[] | undefined;
  readonly description?: string | undefined;
}

export interface SourceColumn {
  /** The contract's physical name where it declares the column, else the name in the data. */
  readonly name: string;
  readonly sql: Sql;
  readonly storage: Storage;
  /** In a table: the column in the engine's own type, which SQL that was written for that engine expects. */
  readonly native?: Sql;
  /** In Parquet files: a column of JSON as it is stored. `sql` has null for JSON's own `null`. */
  readonly stored?: Sql;
  /** Where files hold it in several ways, and so it has become text: each of those. */
  readonly storages?: readonly Storage[];
  readonly declared?: Declared | undefined;
  /** Whether it comes from folder names such as `date=2026-06-28`. */
  readonly isPartition: boolean;
  /** Whether one of the files has a header that lacks it. */
  readonly isPartial?: boolean;
}
