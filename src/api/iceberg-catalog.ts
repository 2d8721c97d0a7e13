import type { StoreAddress, TableName } from '../core/model/address.js';

export interface LoadedTable {
  readonly name: { readonly schema: string; readonly table: string };
  /** The reply's JSON, which has the table under `metadata`. */
  readonly text: string;
  /** Where its files are, with the keys that the catalog handed out. */
  readonly store: StoreAddress;
}

/**
 * An Iceberg REST catalog. Requests are JSON as text, since snapshot ids are too long for JavaScript's numbers. Each
 * call logs in anew, since a run may outlast a token.
 */
export interface IcebergCatalog {
  /** The first of the candidates that the catalog has: as it is spelled, or else in another case. */
  find(candidates: readonly TableName[]): Promise<LoadedTable | undefined>;
  /** Creates the namespace, and has the catalog work out a table that exists only once it is committed. */
  stage(name: LoadedTable['name'], request: string): Promise<LoadedTable>;
  /**
   * Gives the reply's JSON. After the codes `write-conflict`, `write-failed` and `access-denied`, this request has
   * changed nothing. After any other it may have, or may yet.
   */
  commit(name: LoadedTable['name'], request: string): Promise<string>;
}
