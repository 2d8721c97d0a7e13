import type { Pointer } from '../diagnostics/position.js';
import type { Stated } from './document.js';
import type { Server } from './server.js';

/** Reference data, which a contract's SQL calls by this name. */
export interface Link {
  readonly name: string;
  /** A table is known by the id of its contract, whatever catalog and schema stand before that. */
  readonly to:
    | { readonly is: 'table'; readonly contract: string; readonly written: string }
    | { readonly is: 'files'; readonly path: string; readonly server: Server };
  /** Undefined for all. */
  readonly columns: readonly string[] | undefined;
  /** A predicate, and a query that calls the filtered rows by the link's name or `source`. */
  readonly filter: string | undefined;
  readonly query: string | undefined;
  /** The columns that lookups and rules take from it. */
  readonly mentions?: readonly Stated[] | undefined;
  /** A hint to Spark that it is small. */
  readonly broadcasts: boolean;
  readonly at: Pointer;
}
