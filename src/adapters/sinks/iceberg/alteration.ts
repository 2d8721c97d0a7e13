// What a commit changes in a table beside its rows, as the updates and requirements of the REST protocol.
import { isDeepStrictEqual } from 'node:util';
import { printExactly } from '../../../api/iceberg-json.js';
import type { Change, SinkContext } from '../../../api/sink.js';
import { cannotHonour, partitionFields, sortFields } from './layout.js';
import { type Metadata, orderOf, type Schema, schemaOf, snapshotOf, specOf } from './metadata.js';
import { fitFields, idsIn } from './schema.js';

export interface Alteration {
  /** The table as it will be, still at its old snapshot. */
  readonly table: Metadata;
  readonly requirements: readonly object[];
  readonly updates: readonly object[];
}

type Context = Pick<SinkContext, 'layout' | 'label'>;

/** Stands for the schema, spec or order that the same request adds. */
const JUST_ADDED = -1;

const BLANK: Metadata = {
  'format-version': 2,
  'table-uuid': '',
  location: '',
  schemas: [{ type: 'struct', 'schema-id': 0, fields: [] }],
  'current-schema-id': 0,
  'last-column-id': 0,
  'partition-specs': [{ 'spec-id': 0, fields: [] }],
  'default-spec-id': 0,
  'last-partition-id': 999,
  'sort-orders': [],
  'default-sort-order-id': 0,
};

const nextAfter = (ids: readonly number[]): number => Math.max(0, ...ids) + 1;

function withSchema({ table, requirements, updates }: Alteration, { columns, kind }: Change): Alteration {
  const own = schemaOf(table);
  let lastId = table['last-column-id'];
  const fields = fitFields(own.fields, columns, { replaces: kind === 'replace', newId: () => ++lastId });
  if (isDeepStrictEqual(fields, own.fields)) return { table, requirements, updates };
  const ids = idsIn(fields);
  const key = own['identifier-field-ids']?.every((id) => ids.includes(id)) ? own['identifier-field-ids'] : [];
  // A catalog gives a schema that it has seen before its old id, which the new snapshot must then name.
  const known = table.schemas.find((each) =>
    isDeepStrictEqual([each.fields, each['identifier-field-ids'] ?? []], [fields, key]),
  );
  const id = known?.['schema-id'] ?? nextAfter(table.schemas.map((each) => each['schema-id']));
  const added: Schema[] = known ? [] : [{ type: 'struct', 'schema-id': id, fields, 'identifier-field-ids': key }];
  const lastColumnId = known ? table['last-column-id'] : lastId;
  return {
    table: { ...table, schemas: [...table.schemas, ...added], 'current-schema-id': id, 'last-column-id': lastColumnId },
    requirements: [
      ...requirements,
      { type: 'assert-last-assigned-field-id', 'last-assigned-field-id': table['last-column-id'] },
    ],
    updates: [
      ...updates,
      ...added.map((schema) => ({ action: 'add-schema', schema, 'last-column-id': lastColumnId })),
      { action: 'set-current-schema', 'schema-id': known ? id : JUST_ADDED },
    ],
  };
}

function withSpec(altered: Alteration, fields: ReturnType<typeof partitionFields>): Alteration {
  const { table, requirements, updates } = altered;
  if (isDeepStrictEqual(fields, specOf(table).fields)) return altered;
  const specs = table['partition-specs'];
  const known = specs.find((each) => isDeepStrictEqual(each.fields, fields));
  const id = known?.['spec-id'] ?? nextAfter(specs.map((each) => each['spec-id']));
  const added = known ? [] : [{ 'spec-id': id, fields }];
  const lastId = Math.max(table['last-partition-id'], ...fields.map((field) => field['field-id']));
  return {
    table: { ...table, 'partition-specs': [...specs, ...added], 'default-spec-id': id, 'last-partition-id': lastId },
    requirements: [
      ...requirements,
      { type: 'assert-last-assigned-partition-id', 'last-assigned-partition-id': table['last-partition-id'] },
    ],
    updates: [
      ...updates,
      ...added.map((spec) => ({ action: 'add-spec', spec })),
      { action: 'set-default-spec', 'spec-id': known ? id : JUST_ADDED },
    ],
  };
}

function withOrder(altered: Alteration, fields: ReturnType<typeof sortFields>): Alteration {
  const { table, requirements, updates } = altered;
  if (isDeepStrictEqual(fields, orderOf(table).fields)) return altered;
  const orders = table['sort-orders'];
  const known = orders.find((each) => isDeepStrictEqual(each.fields, fields));
  const id = known?.['order-id'] ?? (fields.length === 0 ? 0 : nextAfter(orders.map((each) => each['order-id'])));
  const added = known ? [] : [{ 'order-id': id, fields }];
  return {
    table: { ...table, 'sort-orders': [...orders, ...added], 'default-sort-order-id': id },
    requirements: [
      ...requirements,
      { type: 'assert-default-sort-order-id', 'default-sort-order-id': table['default-sort-order-id'] },
    ],
    updates: [
      ...updates,
      ...added.map((order) => ({ action: 'add-sort-order', 'sort-order': order })),
      { action: 'set-default-sort-order', 'sort-order-id': known ? id : JUST_ADDED },
    ],
  };
}

/** For a table that exists. The commit holds only if its snapshot, schema and spec are still these. */
export function alter(held: Metadata, change: Change, { layout, label }: Context): Alteration {
  const version = layout.formatVersion ?? held['format-version'];
  if (version < held['format-version'])
    throw cannotHonour('writeVersion', label, `the table has version ${held['format-version']}, and none can go back`);
  const properties = Object.entries(layout.properties).filter(([key, value]) => held.properties?.[key] !== value);
  const before = { ...held, 'format-version': version, properties: { ...held.properties, ...layout.properties } };
  const start = {
    table: before,
    requirements: [
      { type: 'assert-table-uuid', uuid: held['table-uuid'] },
      { type: 'assert-ref-snapshot-id', ref: 'main', 'snapshot-id': snapshotOf(held)?.['snapshot-id'] ?? null },
      { type: 'assert-current-schema-id', 'current-schema-id': held['current-schema-id'] },
      { type: 'assert-default-spec-id', 'default-spec-id': held['default-spec-id'] },
    ],
    updates: [
      ...(version > held['format-version'] ? [{ action: 'upgrade-format-version', 'format-version': version }] : []),
      ...(properties.length > 0 ? [{ action: 'set-properties', updates: Object.fromEntries(properties) }] : []),
    ],
  };
  const widened = withSchema(start, change);
  const { fields } = schemaOf(widened.table);
  return withOrder(
    withSpec(widened, partitionFields(layout, before, fields, label)),
    sortFields(layout, before, fields, label),
  );
}

/** The request that has a catalog work out a new table. */
export function tableRequest(name: string, change: Change, context: Context): string {
  const version = context.layout.formatVersion ?? BLANK['format-version'];
  const { table } = alter({ ...BLANK, 'format-version': version }, change, context);
  return printExactly({
    name,
    'stage-create': true,
    schema: { ...schemaOf(table), 'schema-id': 0 },
    'partition-spec': { ...specOf(table), 'spec-id': 0 },
    'write-order': orderOf(table),
    properties: { ...table.properties, 'format-version': `${version}` },
  });
}

/** For a table that a catalog has worked out. It comes to exist with its first snapshot. */
export function creation(table: Metadata, { layout, label }: Context): Alteration {
  const version = table['format-version'];
  if (version !== (layout.formatVersion ?? version))
    throw cannotHonour('writeVersion', label, `the catalog would make a table of version ${version}`);
  return {
    table,
    requirements: [{ type: 'assert-create' }],
    updates: [
      { action: 'assign-uuid', uuid: table['table-uuid'] },
      { action: 'upgrade-format-version', 'format-version': version },
      { action: 'add-schema', schema: schemaOf(table), 'last-column-id': table['last-column-id'] },
      { action: 'set-current-schema', 'schema-id': JUST_ADDED },
      { action: 'add-spec', spec: specOf(table) },
      { action: 'set-default-spec', 'spec-id': JUST_ADDED },
      { action: 'add-sort-order', 'sort-order': orderOf(table) },
      { action: 'set-default-sort-order', 'sort-order-id': JUST_ADDED },
      { action: 'set-location', location: table.location },
      { action: 'set-properties', updates: table.properties ?? {} },
    ],
  };
}
