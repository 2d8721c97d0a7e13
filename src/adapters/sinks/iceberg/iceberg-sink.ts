import type { TableRequest } from '../../../api/engine.js';
import type { IcebergCatalog, LoadedTable } from '../../../api/iceberg-catalog.js';
import type { Shelf } from '../../../api/shelf.js';
import type { Change, Draft, Holding, Sink, SinkContext } from '../../../api/sink.js';
import { writeConflict } from '../../../api/stored-commit.js';
import { FluidError, hasCode } from '../../../core/diagnostics/errors.js';
import { isOnS3, type StoreAddress } from '../../../core/model/address.js';
import type { Commit, LandedColumn } from '../../../core/model/commit.js';
import { duckdbType } from '../../../core/sql/duckdb/types.js';
import { sql } from '../../../core/sql/sql.js';
import { alter, creation, tableRequest } from './alteration.js';
import { stageDraft } from './draft.js';
import { vetLayout } from './layout.js';
import { figureOf, type Metadata, metadataIn, schemaOf, snapshotOf } from './metadata.js';
import { openRows, type Place } from './place.js';
import type { Python } from './pyiceberg.js';
import { commitOf } from './record.js';
import { fieldsNamed } from './schema.js';
import { storageOf, typeFor } from './types.js';

interface Outside extends Python {
  readonly catalog: IcebergCatalog;
  openShelf(address: StoreAddress | undefined, signal: AbortSignal | undefined): Promise<Shelf>;
}

type Found = Place & Pick<LoadedTable, 'name'>;

/** Iceberg has no small integers and no JSON, so the record says what a column is for as long as the table agrees. */
function columnsOf(table: Metadata, commit: Commit | undefined, declared: readonly string[]): LandedColumn[] {
  const { fields } = schemaOf(table);
  const recorded = commit?.columns ?? [];
  const ofRecord = fieldsNamed(
    recorded.map(({ name }) => name),
    fields,
  );
  const ofContract = fieldsNamed(declared, fields);
  return fields.map((field) => {
    const name = declared[ofContract.indexOf(field)] ?? field.name;
    const storage = storageOf(field.type, name);
    const landed = recorded[ofRecord.indexOf(field)];
    const asHeld =
      landed &&
      storageOf(
        typeFor(landed.storage, name, () => 0),
        name,
      );
    return landed && asHeld && duckdbType(asHeld) === duckdbType(storage) ? { ...landed, name } : { name, storage };
  });
}

async function hasRows(place: Place, context: SinkContext): Promise<boolean> {
  const snapshot = snapshotOf(place.table);
  const records = snapshot ? figureOf(snapshot, 'total-records') : 0;
  if (snapshot === undefined || records === 0) return false;
  if (records > 0 && figureOf(snapshot, 'total-delete-files') === 0) return true;
  const { relation } = await openRows(place, context);
  return (await context.bench.rows(sql`SELECT 1 FROM ${relation} LIMIT 1`)).length > 0;
}

/** A table of a REST catalog. Each change is one snapshot, and one request to the catalog. */
export function openIcebergSink(candidates: TableRequest['candidates'], context: SinkContext, outside: Outside): Sink {
  const { bench, label, signal } = context;
  const { catalog } = outside;
  vetLayout(context.layout, label);
  let seen: { readonly found: Found | undefined } | undefined;

  async function placed({ name, text, store }: LoadedTable): Promise<Found> {
    const table = metadataIn(text, label);
    if (table['format-version'] > 2 || table.properties?.['encryption.key-id'] !== undefined)
      throw new FluidError(
        'unsupported-source',
        `${label} is encrypted or of a version after 2, so it cannot be written.`,
      );
    return { name, table, shelf: await outside.openShelf(isOnS3(table.location) ? store : undefined, signal) };
  }

  async function look(): Promise<Found | undefined> {
    const loaded = await catalog.find(candidates);
    seen = { found: loaded && (await placed(loaded)) };
    return seen.found;
  }

  const lastSeen = async (): Promise<Found | undefined> => (seen ? seen.found : look());

  async function workedOut(change: Change): Promise<Found> {
    const { schema = '', table } = candidates.findLast((each) => each.schema !== undefined) ?? candidates[0];
    const staging = catalog.stage({ schema, table }, tableRequest(table, change, context));
    return placed(
      await staging.catch((error: unknown) =>
        Promise.reject(hasCode(error, 'write-conflict') ? writeConflict(label) : error),
      ),
    );
  }

  /** Keys that the catalog handed out may have expired while the source was read. */
  async function withNewKeys(found: Found): Promise<Found> {
    const loaded = found.shelf.store && (await catalog.find([found.name]));
    return loaded ? { ...found, shelf: await outside.openShelf(loaded.store, signal) } : found;
  }

  return {
    async inspect(): Promise<Holding> {
      const found = await look();
      if (found === undefined) return { exists: false, hasRows: false, commit: undefined };
      const commit = commitOf(found.table, label);
      const columns = columnsOf(found.table, commit, context.declared);
      return { exists: true, hasRows: await hasRows(found, context), commit, columns };
    },

    // DuckDB passes over the files that a query's conditions rule out, by the bounds in the manifests.
    async held() {
      const found = await lastSeen();
      return found && (await hasRows(found, context)) ? openRows(await withNewKeys(found), context) : undefined;
    },

    async stage(change): Promise<Draft> {
      await bench.load('iceberg', 'Writing an Iceberg table');
      const found = await lastSeen();
      const base = await (found ? withNewKeys(found) : workedOut(change));
      const alteration = found ? alter(base.table, change, context) : creation(base.table, context);
      const onPublished = (table: Metadata): void => {
        seen = { found: { ...base, table } };
      };
      return stageDraft(change, { ...outside, name: base.name, base, alteration, onPublished }, context);
    },

    // It holds no connection and no process.
    close: async () => undefined,
  };
}
