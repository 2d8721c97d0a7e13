import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import Connection from 'libsql';
import { describe, expect, test } from 'vitest';
import { lockSuite } from '../conformance/lock-suite.js';
import { stateSuite } from '../conformance/state-suite.js';
import { KEY, openStore, run } from '../support/state-records.js';
import { workspace } from '../support/workspace.js';

const newAddress = (files = {}) => ({ folder: join(workspace(files), '.fluid') });
const connect = ({ folder }) => new Connection(join(folder, 'state.db'), { timeout: 10_000 });

describe('the store', () => stateSuite(newAddress, (address, sql) => connect(address).prepare(sql).pluck().all()[0]));
describe('the lock', () => lockSuite(newAddress));

describe('the file', () => {
  test('only a .fluid folder that we create is kept out of Git', async () => {
    const [made, given] = [newAddress(), { folder: workspace() }];
    await openStore(made, { creates: false });
    expect(existsSync(made.folder)).toBe(false);
    await Promise.all([openStore(made), openStore(given)]);
    expect(readFileSync(join(made.folder, '.gitignore'), 'utf8')).toBe('*\n');
    expect(readdirSync(given.folder)).not.toContain('.gitignore');
  });

  test('a write waits for a busy file without blocking the process, and is kept', async () => {
    const address = newAddress();
    const store = await openStore(address);
    const rival = connect(address);
    rival.exec('BEGIN IMMEDIATE');
    await Promise.all([store.saveRun(KEY, run('a', '2026-06-01')), setTimeout(30).then(() => rival.exec('COMMIT'))]);
    await store.saveRun(KEY, run('b', '2026-06-01'));
    expect(await (await openStore(address)).countRuns(KEY)).toBe(2);
  });

  test('one that is no database is named, and left alone', async () => {
    const text = 'no database '.repeat(500);
    const address = newAddress({ '.fluid/state.db': text });
    await expect(openStore(address)).rejects.toMatchObject({ code: 'unreadable-file' });
    expect(readFileSync(join(address.folder, 'state.db'), 'utf8')).toBe(text);
  });

  test.each([{ '.fluid': 'a file' }, { '.fluid/state.db/in': 'a folder' }])('%j is in the way', async (files) => {
    await expect(openStore(newAddress(files))).rejects.toMatchObject({ code: 'unwritable-file' });
  });

  test('a lease that is no number, and an address that is not PostgreSQL, are refused', async () => {
    const store = await openStore(newAddress(), { variables: { FLUID_LOCK_LEASE_SECONDS: 'soon' } });
    await expect(store.lock(KEY, {})).rejects.toMatchObject({ code: 'usage' });
    await expect(openStore({ ...newAddress(), url: 'state.db' })).rejects.toMatchObject({ code: 'usage' });
  });
});
