import { createCatalog, type Listing, listingOf } from '../core/catalog/catalog.js';
import { isNamedAsTable } from '../core/catalog/naming.js';
import { createRepository, type Repository } from '../core/catalog/repository.js';
import { asFinding, InvalidContractError } from '../core/diagnostics/errors.js';
import { readDocument } from '../core/formats/read-contract.js';
import { isRegistryFile } from '../core/formats/read-registry.js';
import { parseText } from '../core/formats/yaml/parse.js';
import type { Contract } from '../core/model/contract.js';
import type { ContractSource } from '../core/model/document.js';
import { findContracts } from './find-contracts.js';
import { createProjects, type Projects } from './project.js';
import { documentsUnder, readLayout } from './registry/layout.js';
import type { Services } from './services.js';

/** As much of a contract as can be read, however invalid it is. */
export function readLeniently(text: string, file: string, settings?: ContractSource['settings']): Contract | undefined {
  try {
    return readDocument({ ...parseText(text, file).source, settings }).contract;
  } catch (error) {
    if (error instanceof InvalidContractError) return undefined;
    throw error;
  }
}

/** The index of the contracts under a folder, with its registries and the files that could not be read. */
export async function indexTree(
  root: string,
  projects: Projects,
  services: Services,
  signal?: AbortSignal,
): Promise<Repository> {
  const { files } = services;
  const layout = await readLayout(root, await documentsUnder(root, projects, files), files);
  const listings: Listing[] = [];
  const unread: string[] = [];
  const seen = new Set<string>();

  async function take(paths: readonly string[]): Promise<void> {
    for await (const found of findContracts(paths, projects, services, signal)) {
      if (('isSkipped' in found && !isNamedAsTable(found.file)) || isRegistryFile(found.file)) continue;
      seen.add(found.file);
      const contract = 'text' in found ? readLeniently(found.text, found.file, found.settings) : undefined;
      if (contract) listings.push(listingOf(contract, (path) => files.label(files.beside(found.file, path))));
      else unread.push(found.file);
    }
  }

  await take([root]);
  // What a registry lists is a contract, wherever it lies and whatever it looks like.
  for (const file of layout.registered) {
    if (seen.has(file) || (await files.kindOf(file)) !== 'file') continue;
    await take([file]).catch((error: unknown) => {
      asFinding(error);
      unread.push(file);
    });
  }
  return createRepository(createCatalog(listings), layout.registries, layout.placesOf([...seen]), unread);
}

/** Services under which no tree is indexed twice. */
export const keepingIndexes = (services: Services, root = '.'): Services => ({
  ...services,
  tree: { root, indexes: new Map() },
});

/** The index of a folder, made only once where the services keep them. */
export function sharedIndex(root: string, services: Services, signal?: AbortSignal): Promise<Repository> {
  const { files } = services;
  const indexes = services.tree?.indexes;
  const index = indexes?.get(files.label(root)) ?? indexTree(root, createProjects(files), services, signal);
  indexes?.set(files.label(root), index);
  return index;
}
