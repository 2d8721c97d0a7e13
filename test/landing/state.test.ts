import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import Connection from 'libsql';
import { describe, expect, test } from 'vitest';
import { ledgerSuite } from '../conformance/ledger-suite.js';
import { lockSuite } from '../conformance/lock-suite.js';
import { stateSuite } from '../conformance/state-suite.js';
import { statusSuite } from '../conformance/status-suite.js';
import { access, KEY, openLedger, openStore, run } from '../support/state-records.js';
import { workspace } from '../support/workspace.js';

const newAddress = (files = {}) => ({ folder: join(workspace(files), '.fluid') });
const connect = ({ folder }) => new Connection(join(folder, 'state.db'), { timeout: 10_000 });

describe('the store', () => stateSuite(newAddress, (address, sql) => connect(address).prepare(sql).pluck().all()[0]));
describe('the lock', () => lockSuite(newAddress));
describe('the ledger', () => ledgerSuite(newAddress));
describe('promotions and facts', () => statusSuite(newAddress));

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

  test.each(['.', 'state.db'])('a ledger takes no record once %s is deleted, and a new one does', async (name) => {
    const address = newAddress();
    const entries = [access('2026-06-01', { tokens: 5 })];
    const ledger = await openLedger(address);
    await ledger.recordAccess(entries);
    rmSync(join(address.folder, name), { recursive: true });
    await expect(ledger.recordAccess(entries)).rejects.toMatchObject({ code: 'write-conflict' });
    await ledger.close();
    await (await openLedger(address)).recordAccess([access('2026-06-02')]);
    expect(await (await openLedger(address)).audit({ since: new Date('2026-06-02') })).toHaveLength(1);
  });

  test('a ledger takes no record once its log is deleted', async () => {
    const address = newAddress();
    const ledger = await openLedger(address);
    rmSync(join(address.folder, 'state.db-wal'));
    await expect(ledger.recordAccess([access('2026-06-01')])).rejects.toMatchObject({ code: 'write-conflict' });
  });

  test('a ledger takes no record once another file stands in its place', async () => {
    const address = newAddress();
    const ledger = await openLedger(address);
    rmSync(address.folder, { recursive: true });
    await openLedger(address);
    await expect(ledger.recordAccess([access('2026-06-01')])).rejects.toMatchObject({ code: 'write-conflict' });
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
