// A binding's layout as Iceberg's partition spec and sort order. Where it states none, a table keeps its own.
import { FluidError } from '../../../core/diagnostics/errors.js';
import type { Layout } from '../../../core/model/recipe.js';
import {
  type Field,
  type Metadata,
  orderOf,
  type SortOrder,
  type Spec,
  schemaOf,
  specOf,
  type Transformed,
} from './metadata.js';
import { fieldsNamed, wayTo } from './schema.js';
import { applies } from './transforms.js';

const RESERVED = /^(format-version|uuid|snapshot-count|(current|default)-[a-z-]+|fluid\..*|encryption\..*)$/;
const MAX_SIZE = 2 ** 31 - 1;

export function cannotHonour(key: string, label: string, why: string): FluidError {
  return new FluidError('unsupported-source', `The ${key} of ${label} cannot be honoured: ${why}.`);
}

/** Refuses what no table could honour. */
export function vetLayout({ fileFormat, formatVersion, partitions, properties }: Layout, label: string): void {
  const formats = { fileFormat, 'property write.format.default': properties['write.format.default'] };
  for (const [key, format] of Object.entries(formats))
    if (format !== undefined && format.toLowerCase() !== 'parquet')
      throw cannotHonour(key, label, `only Parquet is written, not ${format}`);
  if (formatVersion !== undefined && formatVersion !== 1 && formatVersion !== 2)
    throw cannotHonour('writeVersion', label, 'only versions 1 and 2 are written');
  const reserved = Object.keys(properties).find((key) => RESERVED.test(key));
  if (reserved !== undefined) {
    const why = reserved === 'format-version' ? 'state it as writeVersion' : 'a contract may not set it';
    throw cannotHonour(`property ${reserved}`, label, why);
  }
  for (const [index, { name, transform, size = 0 }] of partitions.entries()) {
    if (partitions.findIndex((other) => other.name === name) < index)
      throw cannotHonour('partitionSpec', label, `two of its fields are called ${name}`);
    const key = transform === 'bucket' ? 'numBuckets' : transform === 'truncate' ? 'width' : undefined;
    if (key && !(Number.isInteger(size) && size > 0 && size <= MAX_SIZE))
      throw cannotHonour('partitionSpec', label, `${name} needs a ${key} from 1 to ${MAX_SIZE}`);
  }
}

/** The table's own, by the ids of `fields`. What was made from a column that is gone goes too. */
function kept<Own extends Transformed>(own: readonly Own[], table: Metadata, fields: readonly Field[]): Own[] {
  return own.flatMap((each) => {
    if (wayTo(each['source-id'], fields).length > 0) return [each];
    const [column, ...inner] = wayTo(each['source-id'], schemaOf(table).fields);
    const successor = inner.length === 0 ? fields.find(({ name }) => name === column?.name) : undefined;
    return successor ? [{ ...each, 'source-id': successor.id }] : [];
  });
}

function sourceId(column: string, fields: readonly Field[], key: string, label: string): number {
  const [field] = fieldsNamed([column], fields);
  if (field === undefined) throw cannotHonour(key, label, `there is no column ${column}`);
  return field.id;
}

function vetTransforms(all: readonly Transformed[], fields: readonly Field[], key: string, label: string): void {
  for (const { 'source-id': id, transform } of all) {
    const { name, type = '' } = wayTo(id, fields).at(-1) ?? {};
    // Rows are grouped by equality, under which -0 is 0, while Iceberg tells them apart.
    const isFloat = key === 'partitionSpec' && transform === 'identity' && (type === 'float' || type === 'double');
    if (isFloat || !applies(transform, type)) {
      const what = typeof type === 'string' ? type : type.type;
      throw cannotHonour(key, label, `${transform} does not apply to ${name}, which is of the type ${what}`);
    }
  }
}

export function partitionFields(
  layout: Layout,
  table: Metadata,
  fields: readonly Field[],
  label: string,
): Spec['fields'] {
  const own = specOf(table).fields;
  const stated = layout.partitions.map(({ name, column, transform, size }) => ({
    name,
    transform: transform === 'bucket' || transform === 'truncate' ? `${transform}[${size}]` : transform,
    'source-id': sourceId(column, fields, 'partitionSpec', label),
  }));
  const isAlike = (one: Transformed, other: Transformed): boolean =>
    one['source-id'] === other['source-id'] && one.transform === other.transform;
  const known = [...own, ...table['partition-specs'].flatMap((spec) => spec.fields)];
  let lastId = table['last-partition-id'];
  const wanted = (stated.length > 0 ? stated : kept(own, table, fields)).map((field, index, all) => {
    const namesake = fields.find(({ name }) => name === field.name);
    if (namesake && !isAlike(field, { 'source-id': namesake.id, transform: 'identity' }) && field.transform !== 'void')
      throw cannotHonour('partitionSpec', label, `its field ${field.name} has the name of a column. Give it another`);
    if (all.findIndex((other) => isAlike(field, other)) < index)
      throw cannotHonour('partitionSpec', label, `${field.name} repeats another of its fields`);
    return { ...field, 'field-id': known.find((other) => isAlike(field, other))?.['field-id'] ?? ++lastId };
  });
  vetTransforms(wanted, fields, 'partitionSpec', label);
  // Avro names these types, and pyiceberg would define the name twice, which no other reader accepts.
  const named = wanted
    .filter(({ transform }) => /^(identity|truncate|void)/.test(transform))
    .map((field) => `${wayTo(field['source-id'], fields).at(-1)?.type}`.replace(' ', ''))
    .filter((type) => /^(decimal|uuid)/.test(type));
  const twice = named.find((type, index) => named.indexOf(type) < index);
  if (twice) throw cannotHonour('partitionSpec', label, `two of its fields would hold values of the type ${twice}`);
  if (table['format-version'] === 1 && own.some((field, index) => field['field-id'] !== wanted[index]?.['field-id']))
    throw cannotHonour('partitionSpec', label, 'a table of version 1 can only gain fields. State writeVersion: 2');
  return wanted;
}

export function sortFields(
  layout: Layout,
  table: Metadata,
  fields: readonly Field[],
  label: string,
): SortOrder['fields'] {
  const stated = layout.sortOrder.map(({ column, descends, nullsFirst }) => ({
    transform: 'identity',
    'source-id': sourceId(column, fields, 'sortOrder', label),
    direction: descends ? 'desc' : 'asc',
    'null-order': nullsFirst ? 'nulls-first' : 'nulls-last',
  }));
  const wanted = stated.length > 0 ? stated : kept(orderOf(table).fields, table, fields);
  vetTransforms(wanted, fields, 'sortOrder', label);
  return wanted;
}
