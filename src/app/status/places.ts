// Where a check or a load finds a dataset, and whether that is where the promoted contract has it.
import type { Files } from '../../api/files.js';
import type { State } from '../../api/status-store.js';
import { asFinding } from '../../core/diagnostics/errors.js';
import { isRemoteUrl } from '../../core/model/address.js';
import type { Dataset } from '../../core/model/contract.js';
import type { ProductKey } from '../../core/model/run.js';
import { withoutSecrets } from '../../core/model/secrets.js';
import { pathFor, type Server } from '../../core/model/server.js';
import type { Variables } from '../../core/model/variable.js';
import type { Whereabouts } from '../../core/status/evidence.js';
import { knownKindOf, pathOn } from '../connect/server-kind.js';
import { withOwnUrl } from '../connect/server-url.js';
import type { Services } from '../services.js';
import { resolveRegions } from './regions.js';

export type Bindings = readonly (readonly [Dataset, Server | undefined])[];

/** An unset variable or a faulty address is the check's to report. */
function orUnknown<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    asFinding(error);
    return undefined;
  }
}

/** Of its files, its DuckDB database or its Iceberg folder. */
function pathOf({ physicalName }: Dataset, server: Server): string | undefined {
  const kind = knownKindOf(server);
  if (kind !== 'files' && kind !== 'duckdb' && kind !== 'iceberg') return undefined;
  const root = kind === 'files' ? undefined : server.setting(kind === 'duckdb' ? 'database' : 'warehouse');
  const hasOwn = server.path !== undefined || server.setting('location') !== undefined;
  if (kind === 'iceberg' && /^https?:/i.test(server.setting('catalogUrl') ?? server.setting('uri') ?? ''))
    return undefined;
  return pathFor(hasOwn ? pathOn(server) : (root ?? pathOn(server)), physicalName).replace(/^file:\/\/|^(\.\/)+/, '');
}

function placeOf(dataset: Dataset, written: Server, variables: Variables): string {
  const [kind, path, { setting }] = [knownKindOf(written), pathOf(dataset, written), withOwnUrl(written)];
  if (kind === 'files' && path !== undefined) return withoutSecrets(path);
  const usual = kind === 'postgres' ? variables : {};
  const port = setting('port') ?? usual.PGPORT;
  const host = [setting('host') ?? usual.PGHOST, port === '5432' ? undefined : port].filter(Boolean).join(':');
  // Spark keeps its token after a semicolon.
  const url = (setting('catalogUrl') ?? setting('url') ?? setting('uri'))?.replace(/(?<=\/\/).*@|\/?[;?].*/g, '');
  const names = [
    setting('catalog'),
    path === undefined ? (setting('database') ?? usual.PGDATABASE) : undefined,
    setting('schema') ?? setting('namespace'),
    setting('table') ?? dataset.physicalName,
  ];
  return withoutSecrets([path ?? (host || url), names.filter(Boolean).join('.')].filter(Boolean).join('/'));
}

/** By the dataset's name. */
export async function whereaboutsOf(
  bindings: Bindings,
  contractFile: string,
  asServed: boolean | undefined,
  services: Services,
): Promise<Map<string, Whereabouts>> {
  const regions = await resolveRegions(bindings, contractFile, services);
  return new Map(
    bindings.map(([dataset, server]) => {
      const place = server && orUnknown(() => placeOf(dataset, server, services.variables));
      return [dataset.name, { region: regions.get(dataset.name), place, ...(asServed && { isServed: true }) }];
    }),
  );
}

/** Beside the first of these files where there is something, else beside the very first. */
async function startOf(path: string, bases: readonly string[], files: Files): Promise<string> {
  const fixed = path.replace(/[^/]*[*?[{].*$/, '') || '.';
  const candidates = bases.map((base) => files.beside(base, fixed));
  for (const candidate of candidates) if (await files.kindOf(candidate)) return files.realPath(candidate);
  return candidates[0] ?? fixed;
}

/**
 * The datasets whose local paths lead elsewhere from this file than from the promoted one, each with a warning that
 * says so. Where the promoted file's folder is not on this machine, nothing tells them apart.
 */
export async function otherDataOf(
  bindings: Bindings,
  contractFile: string,
  key: ProductKey,
  state: State | undefined,
  { files }: Services,
): Promise<Map<string, string>> {
  const others = new Map<string, string>();
  const promotion = bindings.length > 0 ? (await state?.served(key))?.promotion : undefined;
  if (promotion === undefined) return others;
  const [here, there] = [files.beside(contractFile, '.'), files.beside(promotion.file, '.')];
  if ((await files.kindOf(there)) !== 'folder') return others;
  const isSameFolder = (await files.realPath(here)) === (await files.realPath(there));
  // The root of its repository stands for the working folder of the promoted file.
  const inRoot = files.beside(promotion.file, `${'../'.repeat(promotion.path.split('/').length - 1)}any`);
  for (const [dataset, server] of bindings) {
    const path = server && orUnknown(() => pathOf(dataset, server));
    if (path === undefined || isRemoteUrl(path)) continue;
    const count = server?.searchesWorkingFolder ? 2 : 1;
    const seen = await startOf(path, [contractFile, './any'].slice(0, count), files);
    const served = await startOf(path, [promotion.file, inRoot].slice(0, count), files);
    // From one folder only the working folder can differ, and the promoter's is not known to have been the root.
    if (seen !== served && (!isSameFolder || (await files.kindOf(served))))
      others.set(
        dataset.name,
        `${dataset.name} is at ${files.label(seen)} here, but the promoted contract has it at ${files.label(served)}. That is other data, so it changes no status. If it is what is served, check or apply it with --as-served.`,
      );
  }
  return others;
}
