import { FluidError } from '../../diagnostics/errors.js';
import { choose, type Sql, sql } from '../../sql/sql.js';
import type { PreLandHook } from '../hook.js';
import { replacePersonal } from './personal-data.js';

const BLOCK_BYTES = 64;

function requireTokenKey(key: string | undefined): string {
  if (key) return key;
  throw new FluidError(
    'load-refused',
    'tokenize_pii needs a key, and nothing lands in clear without one. Set FLUID_PII_TOKENIZATION_KEY.',
  );
}

/**
 * Replaces the declared personal columns with their HMAC-SHA256, in hex. After `dlp_scan`, it also replaces what that
 * finds within other texts. `sha256` gives hex.
 */
export function createTokenizer(sha256: (data: Uint8Array) => string): PreLandHook {
  const digest = (...parts: readonly Uint8Array[]): Buffer => Buffer.from(sha256(Buffer.concat(parts)), 'hex');
  return {
    name: 'tokenize_pii',
    async prepare({ variables, before, after, secret }) {
      const written = Buffer.from(requireTokenKey(variables.FLUID_PII_TOKENIZATION_KEY));
      const key = written.length > BLOCK_BYTES ? digest(written) : written;
      const pad = (byte: number): Uint8Array =>
        Uint8Array.from({ length: BLOCK_BYTES }, (_, at) => (key[at] ?? 0) ^ byte);
      const [inner, outer] = [await secret(pad(0x36)), await secret(pad(0x5c))];
      const token = (text: Sql): Sql => sql`sha256(${outer} || unhex(sha256(${inner} || encode(${text}))))`;
      const keyId = digest(pad(0x5c), digest(pad(0x36), Buffer.from('key id'))).toString('hex', 0, 4);
      return {
        version: before.includes('dlp_scan') ? `${keyId} within texts` : keyId,
        rewrite({ isPersonal }, text) {
          if (isPersonal) return token(text);
          return before.includes('dlp_scan') ? replacePersonal(text, token) : undefined;
        },
        rewriteRejected({ isPersonal, holdsText }, text, isMistyped) {
          if (isPersonal) return token(text);
          const scrubbed = replacePersonal(text, token);
          // A value of the wrong type is often another column's.
          return holdsText && [...before, ...after].includes('dlp_scan')
            ? scrubbed
            : choose([[isMistyped, scrubbed]], text);
        },
      };
    },
  };
}
