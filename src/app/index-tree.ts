import { type Catalog, createCatalog, type Listing, listingOf } from '../core/catalog/catalog.js';
import { InvalidContractError } from '../core/diagnostics/errors.js';
import { readDocument } from '../core/formats/read-contract.js';
import { parseText } from '../core/formats/yaml/parse.js';
import type { Contract } from '../core/model/contract.js';
import type { ContractSource } from '../core/model/document.js';
import { findContracts } from './find-contracts.js';
import type { Projects } from './project.js';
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

/** The index of the contracts under a folder, and the files of those that could not be read. */
export async function indexTree(
  root: string,
  projects: Projects,
  services: Services,
): Promise<{ catalog: Catalog; unread: string[] }> {
  const { files } = services;
  const listings: Listing[] = [];
  const unread: string[] = [];
  for await (const found of findContracts([root], projects, services)) {
    const contract = 'text' in found ? readLeniently(found.text, found.file, found.settings) : undefined;
    if (contract) listings.push(listingOf(contract, (path) => files.label(files.beside(found.file, path))));
    else if (!('isSkipped' in found)) unread.push(found.file);
  }
  return { catalog: createCatalog(listings), unread };
}
