// `verify-signature` and `generate deployment`.
import { type GenerateDeploymentOptions, generateDeployment } from '../app/deploy/generate-deployment.js';
import { type VerifySignatureOptions, verifySignature } from '../app/signatures/verify-signature.js';
import { renderJson } from '../report/json.js';
import { printable } from '../report/summary.js';
import { renderDeployments, renderSignature } from '../report/supply.js';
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

export async function runGenerateDeployment(
  contract: string,
  { json, ...options }: Flags<GenerateDeploymentOptions>,
  host: Host,
): Promise<number> {
  const onWarning = (message: string) => host.stderr.stream.write(`warning: ${printable(message)}\n`);
  const result = await generateDeployment(
    contract,
    { ...options, onWarning, signal: host.signal },
    await host.services(),
  );
  host.stdout.stream.write(json ? renderJson(result) : renderDeployments(result));
  return 0;
}
