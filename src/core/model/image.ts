// Container images, and what is known of who signed them.
import { FluidError } from '../diagnostics/errors.js';

const PART = '[a-z\\d]+(?:(?:\\.|__?|-+)[a-z\\d]+)*';
const REGISTRY = '(?:[A-Za-z\\d][A-Za-z\\d.-]*|\\[[\\da-f:]+\\])(?::\\d+)?';
const REFERENCE = new RegExp(
  `^((?:${REGISTRY}/)?${PART}(?:/${PART})*)(?::\\w[\\w.-]{0,127})?(?:@(sha256:[\\da-f]{64}))?$`,
);

export const PROVENANCE_DEMANDS = ['required', 'optional', 'disabled'] as const;

export type ProvenanceDemand = (typeof PROVENANCE_DEMANDS)[number];

export interface Provenance {
  /** Such as `https://slsa.dev/provenance/v1`. */
  readonly predicateType: string;
  /** Who it says built the image. */
  readonly builder: string | null;
}

export interface SignatureResult {
  /** As it was asked for. */
  readonly image: string;
  readonly verified: boolean;
  /** What to run: the image by its digest. Null unless it is verified. */
  readonly pinned: string | null;
  /** Null if there is none by this key, or none was looked for. */
  readonly provenance: Provenance | null;
  readonly transparencyLog: 'checked' | 'ignored';
  /** Why it is not verified. */
  readonly reason: string | null;
}

export function parseImage(written: string): { readonly repository: string; readonly digest: string | undefined } {
  const [, repository, digest] = REFERENCE.exec(written) ?? [];
  if (repository === undefined)
    throw new FluidError(
      'usage',
      `${JSON.stringify(written.replace(/[^/]*@(?!sha256:)/, '***@'))} is not the name of an image, such as ghcr.io/shop/source:1.2.`,
    );
  return { repository, digest };
}
