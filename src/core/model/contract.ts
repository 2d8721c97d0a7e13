import type { Finding } from '../diagnostics/finding.js';
import type { Pointer, Position } from '../diagnostics/position.js';
import type { ColumnType } from './column-type.js';
import type { Rule } from './rule.js';
import type { Server } from './server.js';

/** A contract in any format, as everything outside `formats` sees it. */
export interface Contract {
  readonly id: string;
  readonly version: string | undefined;
  readonly format: { readonly name: 'odcs' | 'fluid'; readonly version: string };
  readonly datasets: readonly Dataset[];
  readonly servers: readonly Server[];
  /** Rules about the product as a whole, which name no dataset. */
  readonly rules: readonly Rule[];
  readonly warnings: readonly Finding[];
  readonly source: ContractSource;
}

/**
 * The document as it was written. An element's `at` points into it, which is how the keys that the
 * model does not interpret, the comments and the unresolved variables stay within reach.
 */
export interface ContractSource {
  readonly file: string;
  readonly text: string;
  locate(pointer: Pointer): Position;
}

interface Element {
  readonly name: string;
  /** The name in the data. */
  readonly physicalName: string;
  /** The id by which references may name it. */
  readonly id?: string | undefined;
  readonly at: Pointer;
}

export interface Dataset extends Element {
  readonly columns: readonly Column[];
  readonly rules: readonly Rule[];
  /** Where this dataset lives, in formats that say so dataset by dataset. */
  readonly binding?: Server | undefined;
}

export interface Column extends Element {
  /** The logical name, dotted when nested: `boxes.grams`. */
  readonly label: string;
  /** How it sits in its parent. A top-level column is a field of its row. */
  readonly role: 'field' | 'item' | 'key' | 'value';
  readonly type: ColumnType;
  /** A second type that values must fit, where the physical type is of another kind than the logical. */
  readonly storedAs?: ColumnType | undefined;
  readonly sensitive: boolean;
  readonly children: readonly Column[];
}

/** The columns and everything nested in them, parents first. */
export function allColumns(columns: readonly Column[]): Column[] {
  return columns.flatMap((column) => [column, ...allColumns(column.children)]);
}

/** Whether showing a value of this column could show something sensitive. */
export function holdsSensitive(column: Column): boolean {
  return column.sensitive || column.children.some(holdsSensitive);
}
