// What a contract says of the life of its product, and of each dataset.
import type { Contract, Dataset } from '../model/contract.js';
import type { Offer } from '../model/offer.js';
import type { Cause, ProductStatus } from '../model/status.js';

/** The product's own word or, where all of its datasets have one and the same, that. */
export function lifecycleOf({ product, datasets }: Contract): string | undefined {
  const [shared, other] = new Set(datasets.map(({ terms }) => terms.state));
  const ofAll = other === undefined && datasets.every(({ terms }) => terms.state) ? shared : undefined;
  const own = product.status?.toLowerCase();
  return own === undefined || own === 'active' ? (ofAll ?? own) : own;
}

/** What is retired of a product and some of its datasets, by name. */
export function retiredOf(contract: Contract, datasets: readonly Dataset[]): string[] {
  const own = datasets.filter(({ terms }) => terms.state === 'retired').map(({ name }) => `${name} of ${contract.id}`);
  return own.length === 0 && lifecycleOf(contract) === 'retired' ? [contract.id] : own;
}

/** A product's status as it holds for one dataset, which may be retired among live ones. */
export function statusOfOffer(
  { contract, dataset }: Offer,
  status: ProductStatus | undefined,
): ProductStatus | undefined {
  const [retired] = retiredOf(contract, [dataset]);
  if (status === undefined || retired === undefined) return status;
  const { replacement } = dataset.terms;
  if (status.current === 'retired') return { ...status, ...(replacement !== undefined && { replacement }) };
  const cause: Cause = {
    status: 'retired',
    code: 'lifecycle',
    message: `${retired} is retired.`,
    dataset: dataset.name,
  };
  return {
    current: 'retired',
    reason: cause.message,
    causes: [cause, ...(status.causes ?? [])],
    ...(replacement !== undefined && { replacement }),
  };
}
