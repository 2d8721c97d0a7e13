// From a product's id, or the path of its contract, to what the state store knows of it.
import { DOCUMENT_NAME } from '../../api/files.js';
import type { StateAddress, StateStore, StoredProduct } from '../../api/state.js';
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { listed } from '../../core/model/wording.js';
import { loadContract } from '../load-contract.js';
import type { Services } from '../services.js';
import { environmentOf, productKey, readState, type StateOptions, stateAddress } from '../state.js';

export interface FoundProduct {
  readonly address: StateAddress;
  readonly product: StoredProduct;
}

interface Wanted {
  readonly address: StateAddress;
  readonly id: string;
  /** Where a contract was named. */
  readonly contract?: { readonly file: string; readonly major: number };
}

export async function isContractPath(target: string, { files }: Services): Promise<boolean> {
  return DOCUMENT_NAME.test(target) && (/[/\\]/.test(target) || (await files.kindOf(target)) === 'file');
}

export async function readTarget(target: string, options: StateOptions, services: Services): Promise<Wanted> {
  const { files } = services;
  if (!(await isContractPath(target, services)))
    return { address: await stateAddress(undefined, options, services), id: target };
  const { product, major } = productKey(await loadContract(target, options.env, services), options.env);
  const contract = { file: files.beside('.', target), major };
  return { address: await stateAddress(target, options, services), id: product, contract };
}

function unknown({ address, id }: Wanted, known: readonly StoredProduct[], { files }: Services): FluidError {
  const place = address.url === undefined ? files.label(address.folder) : 'the store at FLUID_STATE_URL';
  const others = known.filter(({ product }) => product === id);
  const elsewhere = others.map(({ environment, major }) => `${environment} (major version ${major})`);
  const advice =
    others.length > 0
      ? `It has state only in: ${listed(elsewhere)}. Pick an environment with --env.`
      : known.length > 0
        ? suggest(id, [...new Set(known.map(({ product }) => product))])
        : 'Nothing has been recorded there. Name another folder with --state-root.';
  return new FluidError('unknown-product', `No run or check of "${id}" is recorded in ${place}. ${advice}`);
}

/** The stored path may be another machine's. */
function asNamed(product: StoredProduct, { contract }: Wanted): StoredProduct {
  return contract?.major === product.major ? { ...product, contractFile: contract.file } : product;
}

async function withMatches<T>(
  wanted: Wanted,
  matches: (product: StoredProduct) => boolean,
  services: Services,
  work: (state: StateStore, products: [StoredProduct, ...StoredProduct[]]) => Promise<T>,
): Promise<T> {
  return readState(wanted.address, services, async (state) => {
    const [first, ...rest] = (await state?.products(wanted.id))?.filter(matches) ?? [];
    if (state === undefined || first === undefined) throw unknown(wanted, (await state?.products()) ?? [], services);
    return work(state, [first, ...rest]);
  });
}

/** Runs work with one product's store. An id stands for its highest major version, and a contract for its own. */
export async function withProduct<T>(
  target: string,
  options: StateOptions,
  services: Services,
  work: (state: StateStore, found: FoundProduct) => Promise<T>,
): Promise<T> {
  const wanted = await readTarget(target, options, services);
  const { address, contract } = wanted;
  const matches = ({ environment, major }: StoredProduct): boolean =>
    environment === environmentOf(options.env) && major === (contract?.major ?? major);
  return withMatches(wanted, matches, services, (state, [product]) =>
    work(state, { address, product: asNamed(product, wanted) }),
  );
}

/** `target` is a product's id or a contract's path. Rejects with the code `unknown-product`. */
export function findProduct(target: string, options: StateOptions, services: Services): Promise<FoundProduct> {
  return withProduct(target, options, services, async (_, found) => found);
}

/**
 * Runs work with every major version of a product or, without a target, of all. Without `env`, with every environment
 * too. Undefined where there is neither a target nor a store.
 */
export async function withProducts<T>(
  target: string | undefined,
  options: StateOptions,
  services: Services,
  work: (state: StateStore, products: readonly StoredProduct[], address: StateAddress) => Promise<T>,
): Promise<T | undefined> {
  const matches = ({ environment }: StoredProduct): boolean => environment === (options.env ?? environment);
  if (target !== undefined) {
    const wanted = await readTarget(target, options, services);
    return withMatches(wanted, matches, services, (state, products) =>
      work(
        state,
        products.map((product) => asNamed(product, wanted)),
        wanted.address,
      ),
    );
  }
  const address = await stateAddress(undefined, options, services);
  return readState(
    address,
    services,
    async (state) => state && work(state, (await state.products()).filter(matches), address),
  );
}
