// The index of a tree of contracts. It keeps little of each, so that it can hold many thousands.
import type { Pointer } from '../diagnostics/position.js';
import type { Column, Contract, Dataset } from '../model/contract.js';
import type { ContractSource, Stated } from '../model/document.js';
import { inputOf, type Link, type Reading, targetOf } from '../model/link.js';
import { type Input, layering, type Product } from '../model/product.js';
import type { Reference } from '../model/reference.js';
import type { Server } from '../model/server.js';
import { hasVariable } from '../model/variable.js';
import { type Locate, type Output, outputsOf, type PathRead, pathsReadBy } from './data-places.js';

export interface ListedDataset {
  /** Its id first, then the other names that it goes by. */
  readonly names: readonly string[];
  readonly version: string | undefined;
  readonly contractId: Stated | undefined;
  readonly columns: readonly Column[];
}

export interface ListedInput extends Input {
  /** The link that makes it reference data, which rows are looked up in. */
  readonly lookupAt?: Pointer | undefined;
}

export interface Listing extends Pick<Product, 'name' | 'domain' | 'status' | 'classification'> {
  readonly id: string;
  readonly version: string | undefined;
  readonly owner: string | undefined;
  /** In lower case. Where only the product's type implies it, it stands there. */
  readonly layer: Stated | undefined;
  readonly datasets: readonly ListedDataset[];
  /** Its servers and bindings. */
  readonly servers: readonly Server[];
  readonly inputs: readonly ListedInput[];
  readonly outputs: readonly Output[];
  readonly pathsRead: readonly PathRead[];
  /** Its foreign keys into other files, which are named as their own listings name them. */
  readonly references: readonly (Reference & { readonly at: Pointer })[];
  /** Its foreign keys into contracts that it calls by id or table. */
  readonly namedReferences: readonly { readonly readings: readonly Reading[]; readonly at: Pointer }[];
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

/** ODCS classifies only columns. */
const classificationOf = ({ terms, columns }: Dataset): string | undefined =>
  terms.policy?.classification ?? columns.find(({ classification }) => classification)?.classification;

function withLink(input: Input, links: readonly Link[], inputs: readonly Input[]): ListedInput {
  const states = ({ at }: Link, { product }: Input): boolean => String(at) === String(product.at);
  const link = links.find((each) => states(each, input));
  if (link === undefined) {
    // A link to the table that is also the source has no input of its own.
    const folded = links.find(
      (each) =>
        inputOf(each, links)[0]?.product.value === input.product.value && !inputs.some((other) => states(each, other)),
    );
    return folded ? { ...input, lookupAt: folded.at } : input;
  }
  const other = links.find(
    (each) => each !== link && inputOf(each, links).some(({ product }) => product.value === input.product.value),
  );
  const readsMore = (other ?? link.filter ?? link.query) !== undefined;
  return { ...input, lookupAt: link.at, columns: readsMore ? undefined : link.columns };
}

/** `locate` turns a path in the contract into the name of a file. */
export function listingOf(contract: Contract, locate: Locate): Listing {
  const { id, version, product, source } = contract;
  const keys = contract.datasets
    .flatMap(({ rules }) => rules)
    .flatMap(({ demand, at }) =>
      demand.is === 'relationship' ? demand.to.map((to) => ({ to, at, target: targetOf(contract, to) })) : [],
    );
  const references = keys.flatMap(({ to, at, target }) =>
    target.is !== 'file' || /^https?:/i.test(target.file) || hasVariable(target.file)
      ? []
      : [{ ...to, at, file: locate(target.file) }],
  );
  const datasets = contract.datasets.map((dataset) => ({
    names: [...new Set([dataset.id ?? dataset.name, dataset.name, dataset.physicalName])],
    version: dataset.version ?? version,
    contractId: dataset.terms.contractId,
    columns: dataset.columns,
  }));
  const { layer } = layering(product);
  return {
    id,
    version,
    name: product.name,
    domain: product.domain,
    status: product.status,
    classification: product.classification ?? contract.datasets.map(classificationOf).find(Boolean),
    layer: layer ? { value: layer.toLowerCase(), at: (product.layer ?? product.productType)?.at ?? [] } : undefined,
    owner: product.owner.team ?? product.owner.email,
    datasets,
    servers: [...contract.servers, ...contract.datasets.flatMap(({ binding }) => binding ?? [])],
    inputs: product.inputs.map((input) => withLink(input, contract.links ?? [], product.inputs)),
    outputs: outputsOf(contract, locate),
    pathsRead: pathsReadBy(contract, locate),
    references,
    namedReferences: keys.flatMap(({ target, at }) =>
      target.is === 'named' ? [{ readings: target.readings, at }] : [],
    ),
    source,
  };
}

export function grouped<T>(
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
