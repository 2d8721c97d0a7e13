// The index of a tree of contracts. It keeps little of each, so that it can hold many thousands.
import type { Contract } from '../model/contract.js';
import type { ContractSource, Stated } from '../model/document.js';
import type { Input } from '../model/product.js';
import type { Reference } from '../model/reference.js';

export interface ListedDataset {
  /** Its id first, then the other names that it goes by. */
  readonly names: readonly string[];
  readonly version: string | undefined;
  readonly contractId: Stated | undefined;
  readonly columnNames: readonly string[];
}

export interface Listing {
  readonly id: string;
  readonly version: string | undefined;
  readonly owner: string | undefined;
  readonly datasets: readonly ListedDataset[];
  readonly inputs: readonly Input[];
  /** Its foreign keys into other files, which are named as their own listings name them. */
  readonly references: readonly Reference[];
  readonly source: ContractSource;
}

/** One contract's reading of another. Without a dataset it may read any, and without columns, all. */
export interface Use {
  readonly consumer: Listing;
  readonly dataset: string | undefined;
  readonly columns: readonly string[] | undefined;
}

export interface Catalog {
  readonly listings: readonly Listing[];
  /** Several versions of a contract may be there side by side. */
  withId(id: string): readonly Listing[];
  /** The contracts that an input may mean. */
  suppliersOf(input: Input): readonly Listing[];
  usesOf(contract: { readonly id: string; readonly file: string }): readonly Use[];
}

/** `locate` turns a path in the contract into the name of a file. */
export function listingOf(contract: Contract, locate: (path: string) => string): Listing {
  const { id, version, product, source } = contract;
  const references = contract.datasets
    .flatMap(({ rules }) => rules.flatMap(({ demand }) => (demand.is === 'relationship' ? demand.to : [])))
    .flatMap((reference) => (reference.file === undefined ? [] : [{ ...reference, file: locate(reference.file) }]));
  const datasets = contract.datasets.map((dataset) => ({
    names: [...new Set([dataset.id ?? dataset.name, dataset.name, dataset.physicalName])],
    version: dataset.version ?? version,
    contractId: dataset.terms.contractId,
    columnNames: dataset.columns.map(({ physicalName }) => physicalName),
  }));
  return {
    id,
    version,
    owner: product.owner.team ?? product.owner.email,
    datasets,
    inputs: product.inputs,
    references,
    source,
  };
}

function grouped<T>(
  pairs: readonly (readonly [key: string | undefined, value: T])[],
): (key: string | undefined) => readonly T[] {
  const groups = new Map<string | undefined, T[]>();
  for (const [key, value] of pairs) {
    if (!groups.get(key)?.push(value) && key !== undefined) groups.set(key, [value]);
  }
  return (key) => groups.get(key) ?? [];
}

export function createCatalog(listings: readonly Listing[]): Catalog {
  const withId = grouped(listings.map((listing) => [listing.id, listing]));
  const usesById = grouped<Use>(
    listings.flatMap((consumer) =>
      consumer.inputs.flatMap(({ product, contractId, dataset, columns }) =>
        [...new Set([product.value, contractId])].map(
          (id) => [id, { consumer, dataset: dataset?.value, columns }] as const,
        ),
      ),
    ),
  );
  const usesByFile = grouped<Use>(
    listings.flatMap((consumer) =>
      consumer.references.map(
        ({ file, steps: [dataset, ...path] }) => [file, { consumer, dataset, columns: [path.join('.')] }] as const,
      ),
    ),
  );
  return {
    listings,
    withId,
    suppliersOf: ({ product, contractId }) =>
      withId(contractId).length > 0 ? withId(contractId) : withId(product.value),
    usesOf: ({ id, file }) => [...usesById(id), ...usesByFile(file)],
  };
}
