// A contract's columns in brief, which is what `schemaSignature` signs and a baseline records.
import type { Dataset } from './contract.js';

export interface ColumnOutline {
  readonly name: string;
  readonly type: string;
  readonly isNullable: boolean;
}

export type SchemaOutline = readonly { readonly name: string; readonly columns: readonly ColumnOutline[] }[];

export function outlineColumns({ columns, rules }: Dataset): ColumnOutline[] {
  const required = new Set(rules.flatMap((rule) => (rule.demand.is === 'required' ? rule.columns : [])));
  return columns.map((column) => ({
    name: column.physicalName,
    type: column.typeName ?? column.type.kind,
    isNullable: !required.has(column),
  }));
}

/** A type without the case and spacing that mean nothing. */
export function foldType(type: string): string {
  return type.replace(/\s/g, '').toLowerCase();
}
