// Where a table's files are, and how its rows are read.
import { writeFile } from 'node:fs/promises';
import { printExactly, withoutMisjudgedPartitions } from '../../../api/iceberg-json.js';
import type { Shelf } from '../../../api/shelf.js';
import type { SinkContext } from '../../../api/sink.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import { explainingFile } from '../../../core/diagnostics/system-errors.js';
import { isOnS3 } from '../../../core/model/address.js';
import type { Source } from '../../../core/sql/source.js';
import { name, type Sql, sql, text } from '../../../core/sql/sql.js';
import type { Field, Metadata } from './metadata.js';

export interface Place {
  readonly table: Metadata;
  readonly shelf: Shelf;
}

/** A location as a shelf names it. */
export const pathOf = (location: string): string => location.replace(/^file:\/+/, '/');

/** The location under which new data files or manifests go. */
export function folderFor(kind: 'data' | 'metadata', { location, properties }: Metadata, label: string): string {
  const folder = properties?.[`write.${kind}.path`] ?? `${location.replace(/\/+$/, '')}/${kind}`;
  if (isOnS3(location) ? isOnS3(folder) : pathOf(folder).startsWith('/')) return folder.replace(/\/+$/, '');
  throw new FluidError(
    'unsupported-source',
    `${label} keeps its ${kind} at ${folder}. A table can be written only if all of it is on this machine, or all of it on S3.`,
  );
}

/** The rows of the current snapshot, which need not be one that the catalog has. */
export async function openRows({ table, shelf }: Place, { bench, label, declared }: SinkContext): Promise<Source> {
  const { location } = table;
  const holder = { kind: 'iceberg-files', location, label, store: shelf.store, metadata: printExactly(table) } as const;
  const [source] = await bench.open([
    { kind: 'table', names: [label], columns: declared, settings: {}, candidates: [{ table: label }], holder },
  ]);
  if (source === undefined || 'missing' in source) throw new TypeError(`The engine passed over ${label}.`);
  return source;
}

export const cellOf = ({ id }: Field): Sql => name(`_fluid_f${id}`);

/** The same rows with `filename`. Their columns are called as `cellOf` has it, since one of that name would hide it. */
export async function rowsByFile(place: Place, context: SinkContext): Promise<Sql> {
  await openRows(place, context);
  const schemas = place.table.schemas.map((schema) => ({
    ...schema,
    fields: schema.fields.map((field) => ({ ...field, name: `_fluid_f${field.id}` })),
  }));
  const path = `${context.bench.scratchPath()}.metadata.json`;
  const metadata = withoutMisjudgedPartitions(printExactly({ ...place.table, schemas }));
  await explainingFile('write', 'a temporary file', writeFile(path, metadata.text));
  return sql`iceberg_scan(${text(path)})`;
}
