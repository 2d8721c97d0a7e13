// A promoted revision as this machine serves it: with its variables, and from its own checkout.
import { asFinding, FluidError } from '../../core/diagnostics/errors.js';
import { readOffers } from '../../core/formats/offers/read-offers.js';
import { readContract } from '../../core/formats/read-contract.js';
import type { Promotion } from '../../core/model/promotion.js';
import type { Services } from '../services.js';
import type { GatewayOptions } from './gateway-types.js';
import type { Loaded } from './offerings.js';

/** The place from which its paths start. No file need be there. */
export function fileOf({ file, path }: Promotion, { checkout }: GatewayOptions, { files }: Services): string {
  return files.label(checkout === undefined ? file : `${checkout}/${path}`);
}

/** A slip in it would make all local data look gone. */
export async function requireCheckout({ checkout }: GatewayOptions, { files }: Services): Promise<void> {
  if (checkout !== undefined && (await files.kindOf(checkout)) !== 'folder')
    throw new FluidError('file-not-found', `--checkout names ${files.label(checkout)}, which is no folder.`);
}

export function loadRevision(
  { revision, text, settings }: Promotion,
  file: string,
  { env, exposeId }: GatewayOptions,
  { variables }: Services,
): Loaded {
  const head = { file, version: revision, text };
  try {
    const offers = readOffers(readContract(text, file, { variables, env, settings }), variables);
    return { ...head, offers: offers.filter(({ dataset }) => (exposeId ?? dataset.name) === dataset.name) };
  } catch (caught) {
    return { ...head, offers: [], error: asFinding(caught) };
  }
}
