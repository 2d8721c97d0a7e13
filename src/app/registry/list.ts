import { isWithin, type Narrowing } from '../../core/catalog/names.js';
import { compareTables, describePlace } from '../../core/catalog/places.js';
import type { Need, Repository } from '../../core/catalog/repository.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { ListedUpstream, RegistryList } from '../../core/model/tables.js';
import { sharedIndex } from '../index-tree.js';
import type { Services } from '../services.js';
import type { RootOptions } from './layout.js';
import { requireSound } from './read-registry.js';

/** Each option has a flag of the same name on `fluid registry list`. */
export interface ListOptions extends RootOptions, Narrowing {}

/** The index of a root that holds something. */
export async function openRepository({ root = '.', signal }: RootOptions, services: Services): Promise<Repository> {
  const repository = await sharedIndex(root, services, signal);
  if (repository.tables.length + repository.registries.length > 0) return repository;
  throw new FluidError('file-not-found', `There is no contract or registry in ${services.files.label(root)}.`);
}

function upstreamsOf(needs: readonly Need[]): ListedUpstream[] {
  const all = needs.flatMap(({ name, suppliers, isExternal }): ListedUpstream[] =>
    suppliers.length === 0
      ? [{ table: name.value, path: null, domain: null, status: isExternal ? 'external' : 'missing' }]
      : suppliers.map(({ name: { table }, file, domains, standing }) => ({
          table,
          path: file,
          domain: domains[0] ?? null,
          status: standing,
        })),
  );
  return [...new Map(all.map((each) => [each.path ?? each.table, each])).values()];
}

/** The contracts under a root, live or not, each with what it reads. */
export async function listRegistry(options: ListOptions, services: Services): Promise<RegistryList> {
  const { registries, tables, needsOf } = await openRepository(options, services);
  requireSound(registries);
  return {
    registries: registries.map(({ file }) => file),
    contracts: tables
      .filter((table) => isWithin(table, options))
      .sort(compareTables)
      .map((table) => ({
        ...describePlace(table),
        id: table.listing?.id ?? null,
        owner: table.listing?.owner ?? null,
        status: table.standing,
        upstreams: upstreamsOf(needsOf(table)),
      })),
  };
}
