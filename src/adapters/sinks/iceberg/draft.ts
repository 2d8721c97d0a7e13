import type { IcebergCatalog, LoadedTable } from '../../../api/iceberg-catalog.js';
import { printExactly } from '../../../api/iceberg-json.js';
import type { Change, Draft, SinkContext } from '../../../api/sink.js';
import { writeConflict } from '../../../api/stored-commit.js';
import { FluidError, hasCode } from '../../../core/diagnostics/errors.js';
import { sql } from '../../../core/sql/sql.js';
import type { Alteration } from './alteration.js';
import { writeDataFiles } from './data-files.js';
import { DraftFiles } from './draft-files.js';
import { type Metadata, metadataIn, newSnapshotId, schemaOf, snapshotAt } from './metadata.js';
import { newRows } from './new-rows.js';
import { openRows, type Place } from './place.js';
import { type Python, writeSnapshot } from './pyiceberg.js';
import { publication } from './record.js';

const COMMIT_ATTEMPTS = 3;

export interface Drafting extends Python {
  readonly catalog: IcebergCatalog;
  readonly name: LoadedTable['name'];
  /** The table as it was inspected or, for a new one, as the catalog has worked it out. */
  readonly base: Place;
  readonly alteration: Alteration;
  onPublished(table: Metadata): void;
}

/**
 * A request can be repeated, since its requirements hold only once. After a reply that was lost, the table shows
 * whether it got through. `onRefused` is called once it is certain that it never will.
 */
async function commit(
  { catalog, name }: Drafting,
  request: string,
  snapshot: bigint,
  label: string,
  onRefused: () => void,
): Promise<Metadata> {
  for (let attempt = 1; ; attempt++) {
    try {
      return metadataIn(await catalog.commit(name, request), label);
    } catch (error) {
      if (!hasCode(error, 'write-conflict', 'write-failed', 'access-denied', 'connection-failed')) throw error;
      const isConflict = error.code === 'write-conflict';
      // A proxy may have sent the request twice, so even a conflict may be one with this very commit.
      const found = await catalog
        .find([name])
        .catch((other: unknown) => (isConflict ? Promise.reject(other) : undefined));
      const table = found && metadataIn(found.text, label);
      if (table && snapshotAt(table, snapshot)) return table;
      if (isConflict || (error.code !== 'connection-failed' && attempt === 1)) {
        onRefused();
        throw isConflict ? writeConflict(label) : error;
      }
      if (attempt === COMMIT_ATTEMPTS)
        throw new FluidError(error.code, `${error.message} The commit may have got through; the next run finds out.`);
    }
  }
}

/** Writes a snapshot's files, of which the catalog knows nothing until it is published. */
export async function stageDraft(change: Change, drafting: Drafting, context: SinkContext): Promise<Draft> {
  const { base, alteration } = drafting;
  const { table } = alteration;
  const id = newSnapshotId();
  const files = new DraftFiles({ ...base, table }, change.id, id, context);
  let isOfNoUse = true;
  let committed: Metadata | undefined;
  async function discard(): Promise<void> {
    await Promise.allSettled([files.clearScratch(), committed ? files.settle(committed) : isOfNoUse && files.remove()]);
  }

  const { rows, carried, removed } = await newRows(change, schemaOf(table).fields, base, context);
  try {
    const folders = await files.begin();
    const data = await writeDataFiles(rows, table, folders.data.folder, context);
    if (carried) await context.bench.rows(sql`DROP TABLE ${carried.relation}`);
    const job = { table, snapshot: id, ...folders, files: data.files, removed };
    const written = await writeSnapshot(job, (location) => files.fetch(location), drafting, context.signal);
    await files.store(folders.data, written.data);
    await files.store(folders.metadata, written.manifests);
    const { snapshot } = written;
    const count = data.count - (carried?.count ?? 0);
    const drafted = { ...table, snapshots: [snapshot], 'current-snapshot-id': id, refs: {} };
    return {
      count,
      // Rows that are only carried over have been counted before.
      bytes: count === 0 ? 0 : Math.round((written.bytes * count) / data.count),
      merged: async () => ({ engine: context.bench, source: await openRows({ ...base, table: drafted }, context) }),
      async publish(record) {
        const updates = [...alteration.updates, ...publication(snapshot, record, table.refs?.main)];
        const request = printExactly({ requirements: alteration.requirements, updates });
        isOfNoUse = false;
        committed = await commit(drafting, request, id, context.label, () => {
          isOfNoUse = true;
        });
        drafting.onPublished(committed);
      },
      discard,
    };
  } catch (error) {
    await discard();
    throw error;
  }
}
