import { whyUnserved } from '../../core/policy/decide.js';
import { statusOfOffer } from '../../core/status/lifecycle.js';
import type { Services } from '../services.js';
import { bindingOf } from './describe.js';
import type { GatewayOptions, ListedExpose } from './gateway-types.js';
import { readServed } from './served.js';

/** Every expose of the contracts, served or not. */
export async function listExposes(
  paths: readonly string[],
  options: GatewayOptions,
  services: Services,
): Promise<ListedExpose[]> {
  const { offers, statusOf } = await readServed(paths, options, services);
  return offers.map((offer) => {
    const { contract, dataset, semantics, access } = offer;
    const denial = whyUnserved(offer);
    return {
      productId: contract.id,
      exposeId: dataset.name,
      title: offer.title ?? null,
      kind: dataset.kind ?? null,
      contractPath: contract.source.file,
      ...bindingOf(offer),
      hasSemantics: semantics.measures.length + semantics.dimensions.length > 0,
      hasMcp: access.isServed,
      isServed: denial === undefined,
      status: statusOfOffer(offer, statusOf(offer, services.now()))?.current ?? null,
      reason: denial?.message ?? null,
    };
  });
}
