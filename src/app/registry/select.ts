import { isLive } from '../../core/catalog/lineage.js';
import { isWithin, type Narrowing } from '../../core/catalog/names.js';
import { compareTables } from '../../core/catalog/places.js';
import type { Repository, Table } from '../../core/catalog/repository.js';
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { sharedIndex } from '../index-tree.js';
import type { Services } from '../services.js';
import { changedFiles, rootAround } from './changed.js';
import type { RootOptions } from './layout.js';
import { openRepository } from './list.js';
import { requireSound } from './read-registry.js';

export interface SelectOptions extends RootOptions, Narrowing {
  /** Only the contracts that differ from this Git revision, and those that depend on them. */
  readonly changedSince?: string | undefined;
}

function refuseEmpty(live: readonly Table[], { domain, layer }: Narrowing): never {
  const inDomain = live.filter((table) => isWithin(table, { domain }));
  const [name, known] =
    inDomain.length === 0
      ? [domain, live.flatMap(({ domains }) => domains.slice(0, 1))]
      : [layer, inDomain.flatMap((table) => table.layer ?? [])];
  const wanted = [domain && ` of the domain ${domain}`, layer && ` in the layer ${layer}`].filter(Boolean).join('');
  throw new FluidError(
    'unknown-name',
    `There is no live contract${wanted}. ${suggest(name ?? '', [...new Set(known)])}`,
  );
}

/** The live tables that the options pick. Only `changedSince` may leave none. */
export async function select(
  options: SelectOptions,
  services: Services,
): Promise<{ repository: Repository; selected: Table[] }> {
  const { root = '.', changedSince, signal } = options;
  const repository = await openRepository(options, services);
  requireSound(repository.registries);
  const live = repository.tables.filter(isLive);
  let selected = live.filter((table) => isWithin(table, options)).sort(compareTables);
  if (selected.length === 0) refuseEmpty(live, options);
  if (changedSince !== undefined) {
    const top = await rootAround(root, services.files);
    const changed = await changedFiles(await sharedIndex(top, services, signal), top, changedSince, services);
    selected = selected.filter(({ file }) => changed.has(file));
  }
  return { repository, selected };
}
