import { expect, onTestFinished, test, vi } from 'vitest';
import { logIn } from './rest-session.js';

/** The error's code, and where requests would have gone. None leaves the process. */
async function loggingIn(url, login, oauth = {}) {
  const fetch = vi.spyOn(globalThis, 'fetch').mockImplementation(async () => Response.json({ access_token: 'given' }));
  onTestFinished(() => fetch.mockRestore());
  const code = await logIn({ url, login, oauth }, undefined).then(
    () => null,
    (error) => error.code,
  );
  return [code, fetch.mock.calls.map(([address]) => new URL(address).origin)];
}

const [PLAIN, SECURE, HERE] = ['http://catalog.invalid', 'https://catalog.invalid', 'http://127.0.0.1:8181'];
const CLIENT = { user: 'me', password: 'hush' };

test.each([
  ['a token in clear', PLAIN, { token: 'hush' }, {}, ['usage', []]],
  ["a client's secret in clear", PLAIN, CLIENT, {}, ['usage', []]],
  ['a secret in clear to the issuer', SECURE, CLIENT, { url: PLAIN }, ['usage', []]],
  ["the issuer's token in clear", PLAIN, CLIENT, { url: SECURE }, ['usage', [SECURE]]],
  ['a token by TLS', SECURE, { token: 'hush' }, {}, [null, [SECURE]]],
  ['a token to this machine', HERE, { token: 'hush' }, {}, [null, [HERE]]],
  ['no secret', PLAIN, {}, {}, [null, [PLAIN]]],
])('a secret leaves this machine only by TLS: %s', async (_, url, login, oauth, outcome) => {
  expect(await loggingIn(url, login, oauth)).toEqual(outcome);
});
