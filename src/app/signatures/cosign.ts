// Asks cosign what a key has signed, and reads its answers.
import type { EndedProgram, Tools } from '../../api/tools.js';
import { isMapping } from '../../core/model/document.js';
import { type Provenance, parseImage } from '../../core/model/image.js';

/** The kinds of a signature, in a bundle and before bundles. `cosign verify` also passes for any attestation alone. */
const SIGNATURE_TYPES = ['https://sigstore.dev/cosign/sign/v1', 'cosign container image signature'];
const PROVENANCE_TYPES = ['https://slsa.dev/provenance/v1', 'https://slsa.dev/provenance/v0.2'];
const [UNSIGNED, NO_SUCH_TAG, NO_MATCH] = [10, 11, 12];
/** For a bundle, a no has the exit code of any other failure. */
const SAYS_NO = /no matching (?:attestations|signatures)|none of the attestations matched|no signatures found/;

export interface Cosign {
  readonly tools: Tools;
  /** Those that say which key, log and root to trust. */
  readonly flags: readonly string[];
}

function dig(holder: unknown, ...keys: string[]): unknown {
  return keys.reduce((each, key) => (isMapping(each) ? each[key] : undefined), holder);
}

function parsed(text: string, ended: EndedProgram): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw ended.failure('printed something that is not JSON.');
  }
}

/** What it printed, or else its words for a no. Any other failure throws. */
async function ask({ tools, flags }: Cosign, args: string[], image: string) {
  const ended = await tools.runToEnd({
    command: tools.variable('FLUID_COSIGN') ?? 'cosign',
    args: [...args, ...flags, '--output=json', image],
    label: 'cosign',
    remedy:
      'Install cosign 3 (https://docs.sigstore.dev/cosign/system_config/installation), or name it in FLUID_COSIGN.',
    goodExits: [0, 1, UNSIGNED, NO_SUCH_TAG, NO_MATCH],
    silenceMilliseconds: 200_000,
  });
  const lines = ended.output.split('\n').filter((line) => line.trim() !== '');
  if (ended.exitCode === 0) return { ended, answers: lines.flatMap((line) => parsed(line, ended)) };
  const { message } = ended.failure('');
  if (ended.exitCode === NO_SUCH_TAG) throw ended.failure(`found no image ${image}.`, 'unknown-name');
  if (/loading public key/.test(message)) throw ended.failure('cannot read the public key.', 'unreadable-file');
  if (ended.exitCode === 1 && !SAYS_NO.test(message)) throw ended.failure(`could not examine ${image}.`);
  return { ended, answers: [], no: /Error: (.*)/.exec(message)?.[1] ?? `exit code ${ended.exitCode}` };
}

/** The digest that the key has signed, which a tag stood for just now, or else why there is none. */
export async function signedDigest(cosign: Cosign, image: string): Promise<{ digest: string } | { reason: string }> {
  const { ended, answers, no } = await ask(cosign, ['verify'], image);
  if (ended.exitCode === UNSIGNED) return { reason: 'It has no signature.' };
  if (no !== undefined) return { reason: `No signature of it holds for this key (${no}).` };
  const digests = new Set(answers.map((answer) => dig(answer, 'critical', 'image', 'docker-manifest-digest')));
  const [digest] = digests;
  const isAsked = digest === (parseImage(image).digest ?? digest);
  if (digests.size !== 1 || typeof digest !== 'string' || !/^sha256:[\da-f]{64}$/.test(digest) || !isAsked)
    throw ended.failure(`did not say which digest of ${image} it verified.`);
  const isSigned = answers.some((answer) => SIGNATURE_TYPES.some((type) => type === dig(answer, 'critical', 'type')));
  return isSigned ? { digest } : { reason: 'This key has attested to it, but has not signed it.' };
}

/** The SLSA provenance that the key has signed for this very digest. */
export async function provenanceOf(cosign: Cosign, repository: string, digest: string): Promise<Provenance | null> {
  for (const predicateType of PROVENANCE_TYPES) {
    const args = ['verify-attestation', `--type=${predicateType}`];
    const { ended, answers } = await ask(cosign, args, `${repository}@${digest}`);
    for (const envelope of answers) {
      const statement = parsed(Buffer.from(String(dig(envelope, 'payload')), 'base64').toString(), ended);
      const subjects = [dig(statement, 'subject')].flat().map((each) => `sha256:${dig(each, 'digest', 'sha256')}`);
      if (dig(statement, 'predicateType') !== predicateType || !subjects.includes(digest)) continue;
      const predicate = dig(statement, 'predicate');
      const builder = dig(dig(predicate, 'runDetails') ?? predicate, 'builder', 'id');
      return { predicateType, builder: typeof builder === 'string' ? builder : null };
    }
  }
  return null;
}
