import { writeFile } from 'node:fs/promises';
import type { MissingTable, TableHolder, TableRequest } from '../../../../api/engine.js';
import { withoutMisjudgedPartitions } from '../../../../api/iceberg-json.js';
import type { ObjectStore, OpenStore } from '../../../../api/store.js';
import { FluidError, hasCode } from '../../../../core/diagnostics/errors.js';
import { explainingFile } from '../../../../core/diagnostics/system-errors.js';
import { isOnS3, spellTable } from '../../../../core/model/address.js';
import type { Source } from '../../../../core/sql/source.js';
import { attachedTable } from '../attached-table.js';
import { loadExtension } from '../extensions.js';
import { globFor, pathList, quoteText, type ReaderContext } from '../readers/reader.js';
import { parseMetadata, type TableMetadata } from './metadata.js';
import { openCatalog } from './rest-catalog.js';
import { readTableAt } from './table-folder.js';

type Holder = Exclude<TableHolder, { kind: 'duckdb' }>;

interface IcebergContext extends ReaderContext {
  readonly extensionFolder: string;
  readonly openStore: OpenStore;
}

interface Found {
  readonly label: string;
  readonly metadata: TableMetadata;
  readonly store: ObjectStore | undefined;
  readonly doubts: readonly string[];
}

/** One spelling for the several that writers have for a place. */
const placeOf = (location: string): string =>
  location
    .replace(/^file:\/*/, '/')
    .replace(/^s3[an]:/, 's3:')
    .replace(/\/+$/, '');

async function find(request: TableRequest, holder: Holder, context: IcebergContext): Promise<Found | MissingTable> {
  if (holder.kind === 'iceberg-files') {
    const { location, label, store } = holder;
    if (holder.metadata !== undefined)
      return { label, metadata: parseMetadata(holder.metadata, label), store, doubts: [] };
    const table = await readTableAt(location, store);
    if (table === undefined) return { missing: label };
    const { metadata, doubt } = table;
    const isElsewhere = !`${placeOf(location)}/`.startsWith(`${placeOf(metadata.location)}/`);
    const elsewhere = `The table's metadata places it at ${metadata.location}, so its files were read there.`;
    return { label, metadata, store, doubts: [...(doubt ? [doubt] : []), ...(isElsewhere ? [elsewhere] : [])] };
  }
  const table = await openCatalog(holder, context.signal).find(request.candidates);
  if (table === undefined)
    return { missing: spellTable(request.candidates.find(({ schema }) => schema) ?? request.candidates[0]) };
  const label = spellTable(table.name);
  // DuckDB's JSON keeps a 64-bit id whole.
  const [[text] = []] = await context.connection.rows(`SELECT json_extract(${quoteText(table.text)}, '$.metadata')`);
  const metadata = parseMetadata(String(text), `What the catalog has for ${label}`);
  const store = isOnS3(metadata.location) ? await context.openStore(table.store, context.signal) : undefined;
  return { label, metadata, store, doubts: [] };
}

/** The files of the current snapshot, each let through before DuckDB reads it to find the next. */
async function reachFiles({ label, metadata, store }: Found, path: string, context: IcebergContext): Promise<string[]> {
  const { connection } = context;
  async function reach(paths: readonly string[]): Promise<readonly string[]> {
    for (const each of paths) {
      if (store && isOnS3(each)) (await context.relay()).allow(store, each);
      else if (store || /^(?!file:)[a-z][a-z0-9+.-]+:\//i.test(each))
        throw new FluidError(
          'unsupported-source',
          `${label} has a file at ${each}. A table can be read only if all of it is on this machine, or all of it on S3.`,
        );
    }
    return paths;
  }
  const column = async (query: string): Promise<string[]> =>
    (await connection.rows(query)).map(([cell]) => String(cell));

  const lists = await reach([...metadata.manifestLists, ...metadata.manifests]);
  if (lists.length === 0) return [];
  const manifests = await reach(
    metadata.manifestLists.length > 0
      ? await column(`SELECT manifest_path FROM read_avro(${pathList(metadata.manifestLists)})`)
      : [],
  );
  const files = await reach(
    await column(`SELECT DISTINCT file_path FROM iceberg_metadata(${quoteText(path)}) WHERE status <> 'DELETED'`),
  );
  return [...lists, ...manifests, ...files];
}

/** A table at the snapshot that is current now, with the paths that DuckDB must be allowed to open for it. */
export async function openIceberg(
  request: TableRequest,
  holder: Holder,
  context: IcebergContext,
): Promise<{ readonly source: Source | MissingTable; readonly paths: readonly string[] }> {
  const { connection, scratch } = context;
  await loadExtension('iceberg', 'Reading an Iceberg table', context.extensionFolder, connection);
  const found = await find(request, holder, context);
  if ('missing' in found) return { source: found, paths: [] };
  const { label, metadata, doubts } = found;

  // Every query of the check reads this copy, so all see one snapshot whatever is committed meanwhile.
  const { text, standIns } = withoutMisjudgedPartitions(metadata.text);
  const path = `${scratch.newPath()}.metadata.json`;
  await explainingFile('write', 'a temporary file', writeFile(path, text));
  const paths = await reachFiles(found, path, context).catch((cause: unknown) => {
    if (!hasCode(cause, 'query-failed', 'unreadable-file')) throw cause;
    throw new FluidError('unreadable-file', `The Iceberg table ${label} cannot be read. ${cause.message}`, { cause });
  });
  const scan = `iceberg_scan(${quoteText(path)})`;
  const from = standIns.length > 0 ? `(SELECT * EXCLUDE (${standIns.join(', ')}) FROM ${scan})` : scan;
  const table = { from, label, format: 'iceberg' };
  const warnings = doubts.map((message) => ({ code: 'engine', dataset: request.names[0] ?? null, message }) as const);
  return {
    source: { ...(await attachedTable(table, request.columns, connection)), warnings: () => warnings },
    paths: paths.flatMap((each) => [each, globFor(each)]),
  };
}
