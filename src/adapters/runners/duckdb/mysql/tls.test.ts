import { expect, it } from 'vitest';
import { tlsFor } from './tls.js';

const verified = { rejectUnauthorized: true, verifyIdentity: true };

it.each([
  [{ host: 'db.test' }, verified],
  [{ host: '127.0.0.1.db.test' }, verified],
  [{ host: 'db.test', sslmode: 'required' }, verified],
  [
    { host: 'db.test', sslmode: 'verify_ca' },
    { rejectUnauthorized: true, verifyIdentity: false },
  ],
  [
    { host: 'db.test', sslmode: 'no-verify' },
    { rejectUnauthorized: false, verifyIdentity: false },
  ],
  [{ host: 'db.test', sslmode: 'disabled' }, undefined],
  [{ host: '127.0.0.1' }, undefined],
  [{ host: 'localhost', sslmode: 'require' }, verified],
])('chooses the TLS of MySQL for %j', async (address, expected) => {
  expect(await tlsFor(address)).toEqual(expected);
});

it('refuses a mode that would fall back to clear text', async () => {
  await expect(tlsFor({ host: 'db.test', sslmode: 'preferred' })).rejects.toMatchObject({ code: 'usage' });
});
