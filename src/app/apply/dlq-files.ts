// The files of the DLQ. One counts only once a commit names it.
import type { Shelf } from '../../api/shelf.js';
import type { KeptDlqFile } from '../../api/state.js';
import type { Workbench } from '../../api/workbench.js';
import { cellText } from '../../core/checks/values/value.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { isOnS3, isRemoteUrl } from '../../core/model/address.js';
import type { DlqFile } from '../../core/model/commit.js';
import type { Dataset } from '../../core/model/contract.js';
import { groupBy } from '../../core/model/group-by.js';
import { cast, join, NULL, name, type Sql, sql, text } from '../../core/sql/sql.js';
import { storeAddress } from '../connect/addresses.js';
import { namedFile } from './delivery.js';
import { type Attempt, acquiringOf, type Job, type StatefulJob } from './job.js';

const COPY_OPTIONS = { ndjson: sql`FORMAT json`, json: sql`FORMAT json, ARRAY true`, parquet: sql`FORMAT parquet` };

const draftOf = (location: string): string => `${location}.tmp`;

/** A DLQ on S3 is reached as its expose is. */
async function shelfFor(
  { services, options }: Pick<Job, 'services' | 'options'>,
  location: string,
  dataset: Dataset | undefined,
): Promise<Shelf> {
  const address = isOnS3(location) ? await storeAddress(dataset?.binding, options.signal, services) : undefined;
  return services.openShelf(address, options.signal);
}

export function dlqFolder({ contract, services }: Job, stated: string | undefined, stateFolder: string): string {
  if (stated === undefined) return `${stateFolder}/dlq`;
  if (isOnS3(stated)) return stated.replace(/^s3[an]:/i, 's3:').replace(/\/+$/, '');
  if (isRemoteUrl(stated))
    throw new FluidError(
      'unsupported-source',
      `The DLQ can be kept here or on S3, but not at ${stated.split(':')[0]}:// addresses.`,
    );
  return services.files.beside(contract.source.file, stated.replace(/^file:\/\//, ''));
}

export async function writeDlqFile(
  attempt: Attempt,
  dataset: Dataset,
  commitId: string,
  file: Omit<DlqFile, 'location'>,
  query: Sql,
): Promise<DlqFile> {
  const { bench, journal, state, key, services } = attempt;
  const { format = 'ndjson', location: stated } = acquiringOf(attempt.recipe)?.dlq ?? {};
  const number = commitId.slice(journal.id.length);
  const stem = `${file.holds === 'resolved' ? '_resolved-' : ''}${encodeURIComponent(file.stream)}${number === '-1' ? '' : `~${number.slice(1)}`}`;
  const location = `${dlqFolder(attempt, stated, attempt.stateFolder)}/${journal.id}/${stem}.${format}`;
  await state.announceDlqFile(key, {
    ...file,
    location,
    expose: dataset.name,
    run: journal.id,
    createdAt: services.now().toISOString(),
  });
  const shelf = await shelfFor(attempt, location, dataset);
  const local = await shelf.draftPath(draftOf(location), bench.scratchPath());
  await bench.rows(sql`COPY (${query}) TO ${text(local)} (${COPY_OPTIONS[format]}, USE_TMP_FILE false)`);
  await shelf.put(local, location);
  return { ...file, location };
}

/** Removes the files whose commits never came. The last commit must have been saved first. */
export async function removeUncommitted(attempt: Attempt, dataset: Dataset): Promise<void> {
  const { state, key } = attempt;
  const strays = (await state.dlqFiles(key)).filter(
    ({ expose, status }) => expose === dataset.name && status === 'announced',
  );
  for (const { location } of strays) {
    const shelf = await shelfFor(attempt, location, dataset);
    const folder = location.slice(0, location.lastIndexOf('/'));
    await shelf.abandon?.(folder, (way) => `${folder}/${way}` === location);
    await shelf.remove([location, draftOf(location)]);
  }
  if (strays.length > 0)
    await state.forgetDlqFiles(
      key,
      strays.map(({ location }) => location),
    );
}

/** Some keys of these files' rows, as text. A file that is gone has no rows, and `onGone` is told. */
export async function readDlqFiles(
  job: Pick<StatefulJob, 'services' | 'options'> & { readonly bench: Workbench },
  dataset: Dataset | undefined,
  files: readonly KeptDlqFile[],
  keys: readonly string[],
  onGone: (location: string) => void,
): Promise<Sql> {
  const selects = [sql`SELECT ${join(keys.map((key) => sql`${cast(NULL, 'text')} AS ${name(key)}`))} WHERE FALSE`];
  for (const alike of groupBy(files, ({ location }) => `${isOnS3(location)}${location.split('.').at(-1)}`).values()) {
    const shelf = await shelfFor(job, alike[0].location, dataset);
    const there = [];
    for (const { location } of alike) {
      if (await shelf.stat(location)) there.push(namedFile(location, location));
      else onGone(location);
    }
    if (there.length === 0) continue;
    const [source] = await job.bench.open([
      { kind: 'files', names: ['dlq'], columns: keys, files: there, store: shelf.store, settings: {} },
    ]);
    if (source === undefined || 'missing' in source) throw new TypeError('The files of the DLQ were not opened.');
    const cells = keys.map((key) => source.columns.find((column) => column.name === key));
    selects.push(sql`SELECT ${join(cells.map((cell) => (cell ? cellText(cell) : NULL)))} FROM ${source.relation}`);
  }
  return sql`(${join(selects, ' UNION ALL ')})`;
}
