import type { TableName } from '../core/model/address.js';
import type { Layout } from '../core/model/recipe.js';
import type { SiteColumn } from '../core/runs/in-place.js';
import type { Sql } from '../core/sql/sql.js';
import type { Engine } from './engine.js';
import type { Draft, TableTarget } from './sink.js';

export type SiteTarget = Extract<TableTarget, { kind: 'postgres' | 'spark' }>;

/** Rows that a site holds until it closes. */
export interface Kept {
  /** By this, the site's engine opens them. */
  readonly table: TableName;
  readonly count: number;
}

/** All the rows of a table, in place of those that it has. */
export interface Replacement {
  readonly candidates: TableTarget['candidates'];
  readonly label: string;
  readonly layout: Layout;
  /** The id of the last commit that the run has seen there. After another, the draft fails with `write-conflict`. */
  readonly base: string | undefined;
  readonly columns: readonly SiteColumn[];
  /** The relation that the values are taken from. */
  readonly from: Sql;
  readonly key: readonly string[];
}

/** A server on which a build's SQL runs and lands, so that no row comes to this machine. It has one draft at a time. */
export interface Site {
  readonly engine: Engine;
  /** Runs a query once, and keeps its rows where no reader of the product looks. */
  keep(query: Sql): Promise<Kept>;
  /** From here on, queries can read a table by this bare name. */
  alias(name: string, table: TableName): Promise<void>;
  stage(replacement: Replacement): Promise<Pick<Draft, 'publish' | 'discard'>>;
  /** Never rejects. */
  close(): Promise<void>;
}
