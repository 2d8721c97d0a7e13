import type { Contract, Dataset } from '../../core/model/contract.js';

/** What is retired of a product and some of its exposes, by name. */
export function retiredOf({ id, product }: Contract, datasets: readonly Dataset[]): string[] {
  if (product.status === 'retired') return [id];
  return datasets.filter(({ terms }) => terms.state === 'retired').map(({ name }) => `${name} of ${id}`);
}
