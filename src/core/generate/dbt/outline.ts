// A dbt project before it is written. Every path in it is absolute, or starts at the project's folder.
import type { Dataset } from '../../model/contract.js';
import type { ReadSettings } from '../../model/server.js';

export interface InFiles {
  readonly is: 'files';
  /** A file or a glob. */
  readonly path: string;
  readonly format: 'csv' | 'json' | 'parquet';
  readonly settings: ReadSettings;
}

export interface InDuckDb {
  readonly is: 'table';
  readonly path: string;
  readonly schema: string;
  readonly table: string;
}

export type Place = InFiles | InDuckDb;

/** Data that the project reads and does not make. */
export interface Source {
  readonly is: 'source';
  /** The id of the product that has it. */
  readonly product: string;
  readonly dataset: Dataset;
  readonly place: Place;
  /** Whether a run holds it to its rules before the SQL reads it. */
  readonly isTested: boolean;
}

export interface Model {
  readonly is: 'model';
  readonly name: string;
  /** What its SQL can name, in order: other nodes, and the queries of its earlier statements. */
  readonly tables: readonly (readonly [name: string, rows: Source | Model | string])[];
  readonly query: string;
  /** Models that come first though it does not name them: it may read their files. */
  readonly after?: readonly Model[] | undefined;
  /** The expose that it is. Without a place, it stays in the project's own database. */
  readonly expose?: { readonly dataset: Dataset; readonly place: Place | undefined } | undefined;
}

/** A variable of the environment, which the SQL has as `variableMark(index)`. */
export interface Variable {
  readonly name: string;
  readonly fallback: string | undefined;
}

export interface Outline {
  readonly models: readonly Model[];
  readonly variables: readonly Variable[];
}

export function sourcesOf({ models }: Outline): Source[] {
  const read = models.flatMap(({ tables }) => tables.map(([, rows]) => rows));
  return [...new Set(read.flatMap((rows) => (typeof rows !== 'string' && rows.is === 'source' ? [rows] : [])))];
}
