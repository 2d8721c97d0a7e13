import type { ColumnDraft } from '../../../model/draft.js';
import type { Catalog } from '../catalog.js';
import type { Ledger } from '../ledger.js';
import type { Table, TableRule } from '../table.js';

/** What a type says about a column. */
export type Typed = Pick<ColumnDraft, 'type' | 'typeName' | 'promises' | 'children'>;

/** An enum, a composite type, a domain or an alias. */
export interface NamedType {
  readonly path: readonly string[];
  readonly typed: Typed;
  /** An enum's values, which its columns share so that a later `ADD VALUE` reaches them. */
  readonly values?: string[] | undefined;
  /** A domain's checks, in which the column is called `VALUE`. */
  readonly rules: readonly TableRule[];
}

/** What the statements so far have defined. */
export interface Schema {
  readonly tables: Catalog<Table>;
  readonly types: Catalog<NamedType>;
  readonly ledger: Ledger;
}

/** Where a column or a constraint is being read. */
export interface Site {
  readonly schema: Schema;
  /** The table, or the column that this one is nested in. */
  readonly subject: string;
  /** The table's qualified name. */
  readonly path: readonly string[];
  /** Takes the constraints that are found. */
  readonly rules: TableRule[];
  readonly depth: number;
}
