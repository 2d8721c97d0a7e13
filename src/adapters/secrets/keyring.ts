import { createCipheriv, createHash, createHmac, randomBytes } from 'node:crypto';
import type { Keyring } from '../../api/keyring.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Variables } from '../../core/model/variable.js';

const CIPHERS = new Map([
  [16, 'aes-128-gcm'],
  [24, 'aes-192-gcm'],
  [32, 'aes-256-gcm'],
] as const);

/** A variable that is unset gets a random key, which lasts as long as the keyring. */
export function createKeyring(variables: Variables): Keyring {
  const madeUp = new Map<string, string>();
  return {
    maskOf({ is, variable }, column) {
      const key = variables[variable] || madeUp.get(variable) || randomBytes(32).toString('base64');
      madeUp.set(variable, key);
      if (is === 'hash') return (value) => createHash('sha256').update(key).update(value).digest('hex');
      if (is === 'tokenize') return (value) => createHmac('sha256', key).update(value).digest('hex');
      const bytes = Buffer.from(key, 'base64');
      const [, algorithm] = [...CIPHERS].find(([length]) => length === bytes.length) ?? [];
      if (algorithm === undefined)
        throw new FluidError('secret-unavailable', `${variable} must be the base64 of a key of 16, 24 or 32 bytes.`);
      return (value) => {
        const nonce = randomBytes(12);
        const cipher = createCipheriv(algorithm, bytes, nonce).setAAD(Buffer.from(column));
        const sealed = Buffer.concat([nonce, cipher.update(value), cipher.final(), cipher.getAuthTag()]);
        return `aesgcm:v1:${sealed.toString('base64').replaceAll('+', '-').replaceAll('/', '_')}`;
      };
    },
  };
}
