// `verify-signature`.
import { type VerifySignatureOptions, verifySignature } from '../app/signatures/verify-signature.js';
import { renderJson } from '../report/json.js';
import { renderSignature } from '../report/supply.js';
import type { Host } from './host.js';

type Flags<Options> = Options & { readonly json?: boolean };

export async function runVerifySignature(
  image: string,
  { json, ...options }: Flags<VerifySignatureOptions>,
  host: Host,
): Promise<number> {
  const result = await verifySignature(image, { ...options, signal: host.signal }, await host.services());
  host.stdout.stream.write(json ? renderJson(result) : renderSignature(result, options.slsaProvenance));
  return result.verified ? 0 : 1;
}
