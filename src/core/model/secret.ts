// References to secrets, and the fields of a secret that is a JSON object.

import { FluidError } from '../diagnostics/errors.js';
import { isMapping } from './document.js';
import { parseWithNumbersAsText } from './exact-json.js';

/** Each scheme, with how its references are written. */
const SHAPES = {
  env: 'env://NAME',
  vault: 'vault://mount/path',
  aws: 'aws://name or aws://ARN',
  gcp: 'gcp://name, gcp://project/name or gcp://projects/project/secrets/name',
  azure: 'azure://name, azure://vault/name or azure://vault.vault.azure.net/secrets/name',
};

export type SecretScheme = keyof typeof SHAPES;

export interface SecretReference {
  readonly scheme: SecretScheme;
  /** What the store knows the secret by. */
  readonly name: string;
  readonly version: string | undefined;
  readonly field: string | undefined;
}

const REFERENCE = /^([^?#\p{Cc}]+)(?:\?version=([\w-]+))?(?:#([^\p{Cc}]+))?$/u;

function isScheme(word: string): word is SecretScheme {
  return Object.hasOwn(SHAPES, word);
}

export function schemeOf(written: string): SecretScheme | undefined {
  const word = /^\s*(\w+):\/\//.exec(written)?.[1]?.toLowerCase() ?? '';
  return isScheme(word) ? word : undefined;
}

/** The message repeats nothing of the reference, which may be a secret that was pasted in its place. */
export function malformedReference(scheme: SecretScheme): FluidError {
  return new FluidError(
    'invalid-secret-reference',
    `The secretRef cannot be read. Write it as ${SHAPES[scheme]}, with #field after it to pick a field.`,
  );
}

export function readReference(written: string): SecretReference {
  const scheme = schemeOf(written);
  if (scheme === undefined) {
    throw new FluidError(
      'invalid-secret-reference',
      'A secretRef must start with env://, vault://, aws://, gcp:// or azure://. If this one is the secret itself, move it to one of those and change it.',
    );
  }
  const [, name, version, field] = REFERENCE.exec(written.slice(written.indexOf('://') + 3).trim()) ?? [];
  if (name === undefined) throw malformedReference(scheme);
  return { scheme, name, version, field };
}

/** Undefined for text that is not JSON. Numbers come as text, since a password of digits must keep every one. */
export function parseSecretJson(text: string): unknown {
  try {
    JSON.parse(text);
  } catch {
    // The parser's message quotes the text.
    return undefined;
  }
  return parseWithNumbersAsText(text, (number) => number);
}

/** The fields that have a value, each as text. Undefined for a secret that is not a JSON object. */
export function fieldsOf(secret: string): Map<string, string> | undefined {
  const parsed = parseSecretJson(secret);
  if (!isMapping(parsed)) return undefined;
  const stated = Object.entries(parsed).filter(([, value]) => value !== null && value !== '');
  return new Map(stated.map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]));
}
