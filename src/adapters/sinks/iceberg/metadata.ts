// A table's metadata, in the spelling of Iceberg's specification. Keys that are not named here are carried along.
import { randomBytes } from 'node:crypto';
import { parseExactly } from '../../../api/iceberg-json.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import { isMapping } from '../../../core/model/document.js';

/** A bigint from 16 digits on, so that equal ids have one type. */
export type SnapshotId = number | bigint;

export type IcebergType =
  | string
  | { readonly type: 'struct'; readonly fields: readonly Field[] }
  | {
      readonly type: 'list';
      readonly 'element-id': number;
      readonly element: IcebergType;
      readonly 'element-required': boolean;
    }
  | {
      readonly type: 'map';
      readonly 'key-id': number;
      readonly key: IcebergType;
      readonly 'value-id': number;
      readonly value: IcebergType;
      readonly 'value-required': boolean;
    };

export interface Field {
  readonly id: number;
  readonly name: string;
  readonly required: boolean;
  readonly type: IcebergType;
}

export interface Schema {
  readonly type: 'struct';
  readonly 'schema-id': number;
  readonly fields: readonly Field[];
  readonly 'identifier-field-ids'?: readonly number[];
}

export interface Transformed {
  readonly 'source-id': number;
  readonly transform: string;
}

export interface Spec {
  readonly 'spec-id': number;
  readonly fields: readonly (Transformed & { readonly name: string; readonly 'field-id': number })[];
}

export interface SortOrder {
  readonly 'order-id': number;
  readonly fields: readonly (Transformed & { readonly direction: string; readonly 'null-order': string })[];
}

export interface Snapshot {
  readonly 'snapshot-id': SnapshotId;
  readonly 'parent-snapshot-id'?: SnapshotId | null;
  readonly 'timestamp-ms': number;
  readonly summary?: Readonly<Record<string, string>>;
}

export interface Metadata {
  readonly 'format-version': number;
  readonly 'table-uuid': string;
  readonly location: string;
  readonly schemas: readonly Schema[];
  readonly 'current-schema-id': number;
  readonly 'last-column-id': number;
  readonly 'partition-specs': readonly Spec[];
  readonly 'default-spec-id': number;
  readonly 'last-partition-id': number;
  readonly 'sort-orders': readonly SortOrder[];
  readonly 'default-sort-order-id': number;
  readonly properties?: Readonly<Record<string, string>>;
  readonly 'current-snapshot-id'?: SnapshotId | null;
  readonly snapshots?: readonly Snapshot[];
  readonly refs?: Readonly<Record<string, object>>;
}

export function newSnapshotId(): bigint {
  return (randomBytes(8).readBigUInt64BE() >> 2n) | (1n << 62n);
}

/** The table in a catalog's reply. */
export function metadataIn(reply: string, label: string): Metadata {
  const parsed = parseExactly(reply);
  const table = isMapping(parsed) && isMapping(parsed.metadata) ? parsed.metadata : {};
  const isWhole =
    ['schemas', 'partition-specs', 'sort-orders'].every((key) => Array.isArray(table[key])) &&
    ['format-version', 'last-column-id', 'last-partition-id'].every((key) => typeof table[key] === 'number') &&
    ['table-uuid', 'location'].every((key) => typeof table[key] === 'string');
  if (isWhole) return table as unknown as Metadata;
  throw new FluidError('unreadable-file', `What the catalog has for ${label} is not the metadata of an Iceberg table.`);
}

function current<Part>(part: Part | undefined, what: string, { location }: Metadata): Part {
  if (part !== undefined) return part;
  throw new FluidError('unreadable-file', `The table at ${location} does not describe its current ${what}.`);
}

export function schemaOf(table: Metadata): Schema {
  const id = table['current-schema-id'];
  return current(
    table.schemas.find((each) => each['schema-id'] === id),
    'schema',
    table,
  );
}

export function specOf(table: Metadata): Spec {
  const id = table['default-spec-id'];
  return current(
    table['partition-specs'].find((each) => each['spec-id'] === id),
    'partition spec',
    table,
  );
}

export function orderOf(table: Metadata): SortOrder {
  const id = table['default-sort-order-id'];
  return table['sort-orders'].find((each) => each['order-id'] === id) ?? { 'order-id': 0, fields: [] };
}

export function snapshotAt(table: Metadata, id: SnapshotId | null | undefined): Snapshot | undefined {
  return table.snapshots?.find((each) => each['snapshot-id'] === id);
}

/** Undefined in a table that nothing has been written to. */
export function snapshotOf(table: Metadata): Snapshot | undefined {
  const id = table['current-snapshot-id'] ?? -1;
  return id === -1 ? undefined : current(snapshotAt(table, id), 'snapshot', table);
}

/** A number of a snapshot's summary. Writers leave out what they did not add or take away; a lacking total is NaN. */
export function figureOf({ summary }: Snapshot, key: string): number {
  return Number(summary?.[key] ?? (/^total-(records|data-files)$/.test(key) ? Number.NaN : 0));
}
