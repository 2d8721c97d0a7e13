import { cyclesIn } from '../../catalog/cycles.js';
import type { TreeRule } from '../rule.js';

export const productCycle: TreeRule = {
  id: 'product-cycle',
  severity: 'error',
  summary: 'No products consume each other in a circle. One expose may consume another of the same product.',
  *check({ listings, withId }) {
    const edgesOf = (id: string) =>
      withId(id).flatMap((listing) =>
        listing.inputs
          .filter(({ product }) => product.value !== id || listing.datasets.length < 2)
          .map(({ product }) => ({ ...product, listing })),
      );
    const graph = new Map([...new Set(listings.map(({ id }) => id))].map((id) => [id, edgesOf(id)]));
    for (const { edge, route } of cyclesIn(graph))
      yield { listing: edge.listing, at: edge.at, message: `These products consume each other in a circle: ${route}.` };
  },
};
