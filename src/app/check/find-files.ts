import type { FoundFiles } from '../../api/files.js';
import type { ObjectStore } from '../../api/store.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { isOnS3, isRemoteUrl } from '../../core/model/address.js';
import type { Dataset } from '../../core/model/contract.js';
import { pathFor, type Server } from '../../core/model/server.js';
import { listed } from '../../core/model/wording.js';
import { storeAddress } from '../connect/addresses.js';
import { engineForFiles } from '../connect/engine-choice.js';
import type { Services } from '../services.js';
import { onlyCommitted } from './committed-files.js';
import type { CheckOptions } from './request.js';

export interface Found extends FoundFiles {
  readonly store?: ObjectStore | undefined;
}

interface Search {
  readonly path: string;
  /** The files beside which a relative path is sought, in turn. Undefined stands for the working folder. */
  readonly bases: readonly (string | undefined)[];
  readonly format: string | undefined;
  /** What may say how a store is reached. */
  readonly server: Server | undefined;
}

export function noDataAt(label: string, skipped: readonly string[]): FluidError {
  const others =
    skipped.length > 0
      ? ` It holds ${listed(skipped, 3)}; --input-format says how to read files without an extension.`
      : '';
  return new FluidError('file-not-found', `There is no data file at ${label}.${others}`);
}

/** The files at the first reading of a path that has any. */
export async function findFiles(
  dataset: Pick<Dataset, 'name' | 'physicalName'>,
  { path, bases, format, server }: Search,
  options: CheckOptions,
  services: Services,
): Promise<Found> {
  const { files } = services;
  const paths = [...new Set([dataset.physicalName, dataset.name].map((name) => pathFor(path, name)))];
  const [first = path] = paths;
  const isOnCluster = engineForFiles(options).engine !== 'duckdb';
  // A cluster has its own file systems and credentials, so it lists what this machine cannot.
  const forCluster = { files: [{ path: first, label: first, isNamed: true, partitions: new Map() }], skipped: [] };
  if (isOnCluster && isRemoteUrl(path)) return forCluster;

  const address = isOnS3(path) ? await storeAddress(server, options.signal, services) : undefined;
  const store = address && (await services.openStore(address, options.signal));
  let skipped: readonly string[] = [];
  for (const besideFile of store ? [undefined] : bases) {
    for (const each of paths) {
      const found = await (store ?? files).find(each, { format, ...(besideFile !== undefined && { besideFile }) });
      if (found.files.length > 0)
        return { ...(found.recorded ? await onlyCommitted(found, address, options.signal, services) : found), store };
      skipped = [...skipped, ...found.skipped];
    }
  }
  if (isOnCluster && /^(file:)?\//.test(path) && skipped.length === 0) return forCluster;
  if (store) throw noDataAt(first, skipped);
  throw noDataAt(files.label(bases[0] === undefined ? first : files.beside(bases[0], first)), skipped);
}
