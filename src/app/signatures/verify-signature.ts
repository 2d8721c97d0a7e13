// Whether an image was signed by a key, and built as its provenance says.
import type { Tools } from '../../api/tools.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { PROVENANCE_DEMANDS, type ProvenanceDemand, parseImage, type SignatureResult } from '../../core/model/image.js';
import { schemeOf } from '../../core/model/secret.js';
import type { Services } from '../services.js';
import { withTools } from '../tools/tools.js';
import { type Cosign, provenanceOf, signedDigest } from './cosign.js';

/** Without a root, cosign fetches Sigstore's, even where a key and no log leave it nothing to use one for. */
const EMPTY_ROOT = JSON.stringify({ mediaType: 'application/vnd.dev.sigstore.trustedroot+json;version=0.1' });

export interface VerifySignatureOptions {
  /** A file, PEM text, a secret's reference, or an address that cosign knows. By default, `FLUID_COSIGN_KEY`. */
  readonly publicKey?: string | undefined;
  /** By default, `optional`. */
  readonly slsaProvenance?: ProvenanceDemand | undefined;
  /** Accepts a signature that is in no transparency log. By default, `FLUID_COSIGN_IGNORE_TLOG`. */
  readonly ignoreTlog?: boolean | undefined;
  /** The trusted root of a private Sigstore. By default, `FLUID_COSIGN_TRUSTED_ROOT`. */
  readonly trustedRoot?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

async function keyFor(written: string, tools: Tools, { files }: Services): Promise<string> {
  const text = schemeOf(written) ? await tools.secret(written) : written.includes('-----BEGIN') ? written : undefined;
  if (text?.includes('PRIVATE KEY'))
    throw new FluidError('usage', 'The public key is a private one. Give its public half, and replace the pair.');
  if (text !== undefined) return tools.privateFile('cosign.pub', text);
  if (/^http:/i.test(written)) throw new FluidError('usage', 'A public key is not fetched without TLS. Use https://.');
  if (!isKeyFile(written)) return written;
  const path = files.beside('.', written.replace(/^file:\/\//, ''));
  if ((await files.kindOf(path)) !== 'file')
    throw new FluidError('file-not-found', `There is no public key at ${files.label(path)}.`);
  return path;
}

export function isKeyFile(written: string): boolean {
  return !/^(?!file:)[a-z\d]+:\/\/|^pkcs11:|-----BEGIN/i.test(written);
}

async function cosignFor(options: VerifySignatureOptions, tools: Tools, services: Services) {
  const { variables, files } = services;
  const {
    publicKey = variables.FLUID_COSIGN_KEY,
    trustedRoot = variables.FLUID_COSIGN_TRUSTED_ROOT,
    ignoreTlog = /^(1|true)$/i.test(variables.FLUID_COSIGN_IGNORE_TLOG ?? ''),
  } = options;
  if (!publicKey)
    throw new FluidError('usage', 'Name the key that signed the image, by --public-key or FLUID_COSIGN_KEY.');
  if (trustedRoot && (await files.kindOf(trustedRoot)) !== 'file')
    throw new FluidError('file-not-found', `There is no trusted root at ${trustedRoot}.`);
  const root = trustedRoot
    ? files.beside('.', trustedRoot)
    : ignoreTlog && (await tools.privateFile('root.json', EMPTY_ROOT));
  const flags = [
    `--key=${await keyFor(publicKey, tools, services)}`,
    // Said either way, since cosign would also take these from its own variables.
    `--insecure-ignore-tlog=${ignoreTlog}`,
    '--private-infrastructure=false',
    '--check-claims=true',
    ...(root ? [`--trusted-root=${root}`] : []),
  ];
  return { tools, flags, ignoreTlog } satisfies Cosign & { ignoreTlog: boolean };
}

export async function verifyWith(
  tools: Tools,
  image: string,
  options: VerifySignatureOptions,
  services: Services,
): Promise<SignatureResult> {
  const { repository } = parseImage(image);
  const { slsaProvenance = 'optional' } = options;
  if (!PROVENANCE_DEMANDS.includes(slsaProvenance))
    throw new FluidError('usage', 'slsaProvenance is required, optional or disabled.');
  const cosign = await cosignFor(options, tools, services);
  const transparencyLog = cosign.ignoreTlog ? 'ignored' : 'checked';
  const refused = { image, verified: false, pinned: null, provenance: null, transparencyLog } as const;
  const signed = await signedDigest(cosign, image);
  if ('reason' in signed) return { ...refused, reason: signed.reason };
  // From here on the tag is not asked for again, since it may move.
  const provenance = slsaProvenance === 'disabled' ? null : await provenanceOf(cosign, repository, signed.digest);
  if (slsaProvenance === 'required' && provenance === null)
    return { ...refused, reason: 'It is signed, but has no SLSA provenance by this key.' };
  return { ...refused, verified: true, pinned: `${repository}@${signed.digest}`, provenance, reason: null };
}

export function verifySignature(
  image: string,
  options: VerifySignatureOptions,
  services: Services,
): Promise<SignatureResult> {
  const place = { folder: services.files.beside('.', '.'), signal: options.signal };
  return withTools(place, services, (tools) => verifyWith(tools, image, options, services));
}
