import { readFile } from 'node:fs/promises';
import type { SslOptions } from 'mysql2';
import { suggest } from '../../../../core/diagnostics/closest.js';
import { FluidError } from '../../../../core/diagnostics/errors.js';
import { explainingFile } from '../../../../core/diagnostics/system-errors.js';
import { type DatabaseAddress, isLoopback } from '../../../../core/model/address.js';

const MODES = ['disable', 'require', 'verify-ca', 'verify-full', 'no-verify'];

/** MySQL's own words for them. */
const SYNONYMS = new Map([
  ['disabled', 'disable'],
  ['required', 'require'],
  ['verify_ca', 'verify-ca'],
  ['verify_identity', 'verify-full'],
]);

/** Unlike in MySQL's clients, TLS is the default for another machine, and verifies unless the mode is `no-verify`. */
export async function tlsFor(address: DatabaseAddress): Promise<SslOptions | undefined> {
  const { host = 'localhost', sslmode, sslrootcert, sslcert, sslkey } = address;
  const staysHere = (isLoopback(host) || host.startsWith('/')) && !sslrootcert && !sslcert;
  const mode = SYNONYMS.get(sslmode ?? '') ?? sslmode ?? (staysHere ? 'disable' : 'require');
  if (!MODES.includes(mode))
    throw new FluidError('usage', `"${mode}" is not an sslmode of MySQL. ${suggest(mode, MODES)}`);
  if (mode === 'disable') return undefined;
  const file = (path: string): Promise<Buffer> => explainingFile('read', path, readFile(path));
  return {
    ...(sslrootcert && { ca: await file(sslrootcert) }),
    ...(sslcert && { cert: await file(sslcert) }),
    ...(sslkey && { key: await file(sslkey) }),
    rejectUnauthorized: mode !== 'no-verify',
    verifyIdentity: mode === 'require' || mode === 'verify-full',
  };
}
