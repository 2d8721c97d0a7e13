import { describe, expect, it } from 'vitest';
import { createGuard } from './guard.js';

// The guard only judges addresses. Nothing here looks up a name or opens a connection.
const answering =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
const noLookup = () => Promise.reject(new Error('An address needs no lookup.'));
const refused = { code: 'access-denied' };

const INNER = `127.0.0.1 127.255.0.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 169.254.7.7 100.64.0.1
  192.0.0.9 198.18.0.1 224.0.0.1 255.255.255.255 168.63.129.16 :: ::1 fe80::1 fc00::1 fd12::1 fec0::1 ff02::1
  ::ffff:127.0.0.1 ::ffff:a00:1 ::7f00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1`.split(/\s+/);
const OUTER = ['172.32.0.1', '100.128.0.1', '2a00::1', '::ffff:172.32.0.1', '64:ff9b::ac20:1'];

describe('the guard of webhooks', () => {
  it.each(INNER)('refuses %s, written out or behind a name', async (address) => {
    await expect(createGuard(undefined, noLookup)(address)).rejects.toMatchObject(refused);
    await expect(createGuard('', answering(address))('hooks.test')).rejects.toMatchObject(refused);
  });

  it.each(OUTER)('passes %s', async (address) => {
    expect(await createGuard(undefined, noLookup)(address)).toMatchObject([{ address }]);
    expect(await createGuard(undefined, answering(address))('hooks.test')).toMatchObject([{ address }]);
  });

  it('refuses a name of which one address among several is private', async () => {
    await expect(createGuard('', answering(OUTER[0], '10.0.0.1'))('hooks.test')).rejects.toMatchObject(refused);
  });

  it('passes the names, addresses and ranges that the operator lists, and no others', async () => {
    const guard = (address) => createGuard('Chat.test, 10.1.0.0/16,192.168.0.7 fd00::/64', answering(address));
    for (const address of ['10.1.9.9', '::ffff:10.1.9.9', '192.168.0.7', 'fd00::5'])
      expect(await guard(address)('hooks.test')).toHaveLength(1);
    expect(await guard('127.0.0.1')('chat.test')).toHaveLength(1);
    for (const address of ['10.2.0.1', '192.168.0.8', 'fd01::5', '127.0.0.1'])
      await expect(guard(address)('other.chat.test')).rejects.toMatchObject(refused);
  });
});
