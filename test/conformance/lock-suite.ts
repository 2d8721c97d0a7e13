// What the single-flight lock must do on every database.
import { fork } from 'node:child_process';
import { on, once } from 'node:events';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { KEY, openStore } from '../support/state-records.js';
import { workspace } from '../support/workspace.js';

const request = (onContended = 'abort', more = {}) => ({
  scope: 'product',
  build: 'b',
  run: 'first',
  onContended,
  waitMilliseconds: 60_000,
  ...more,
});
const lease = (seconds) => ({ FLUID_LOCK_LEASE_SECONDS: `${seconds}` });
const HELD = { code: 'lock-held' };

let program: string | undefined;

/** Starts test/support/state-process.ts, which waits to be told to go. */
export async function start(address, job = {}) {
  program ??= buildSync({
    entryPoints: ['test/support/state-process.ts'],
    bundle: true,
    platform: 'node',
    packages: 'external',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__filename' },
    write: false,
  }).outputFiles[0].text;
  const task = { address, key: KEY, request: request(), variables: lease(3600), ...job };
  const child = fork(join(workspace({ 'p.cjs': program }), 'p.cjs'), [JSON.stringify(task)], {
    execArgv: [],
    env: { NODE_PATH: resolve('node_modules') },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const messages = on(child, 'message');
  const hear = async () => (await messages.next()).value[0];
  await hear();
  return { child, hear, go: () => child.send('go') && hear() };
}

export function lockSuite(newAddress) {
  const two = async (variables = {}) => {
    const address = newAddress();
    return [await openStore(address, { variables }), await openStore(address, { variables })];
  };

  test('a second run is told who holds the lock, and gets a higher token once it is free', async () => {
    const [one, other] = await two();
    const first = await one.lock(KEY, request());
    await expect(other.lock(KEY, request())).rejects.toMatchObject({
      ...HELD,
      message: expect.stringContaining(`first (process ${process.pid} `),
    });
    await first.release();
    await expect(first.guard(async () => 1)).rejects.toMatchObject({ code: 'lock-lost' });
    expect((await other.lock(KEY, request())).token).toBeGreaterThan(first.token);
  });

  test('builds exclude the product and it them, but neither each other nor another key', async () => {
    const [one, other] = await two();
    const ofBuild = (build) => request('abort', { scope: 'build', build });
    const builds = [await one.lock(KEY, ofBuild('product')), await other.lock(KEY, ofBuild('b'))];
    await expect(one.lock(KEY, ofBuild('b'))).rejects.toMatchObject(HELD);
    await expect(one.lock(KEY, request())).rejects.toMatchObject(HELD);
    for (const more of [{ environment: 'prod' }, { major: 1 }]) await one.lock({ ...KEY, ...more }, request());
    await one.lock(KEY, request('replace'));
    for (const lock of builds) await expect(lock.guard(async () => 1)).rejects.toMatchObject({ code: 'lock-lost' });
    await expect(other.lock(KEY, ofBuild('c'))).rejects.toMatchObject(HELD);
  });

  test('a queued run waits for the holder, its time limit or its signal', async () => {
    const [one, other] = await two();
    const first = await one.lock(KEY, request());
    await expect(other.lock(KEY, request('queue', { waitMilliseconds: 30 }))).rejects.toMatchObject(HELD);
    await expect(other.lock(KEY, request('queue', { signal: AbortSignal.timeout(30) }))).rejects.toMatchObject({
      code: 'interrupted',
    });
    const events = [];
    const queued = other.lock(KEY, request('queue')).then(() => events.push('taken'));
    await setTimeout(30);
    events.push('released');
    await Promise.all([first.release(), queued]);
    expect(events).toEqual(['released', 'taken']);
  });

  test("a replaced holder hears of it, and cannot free its successor's lock", async () => {
    const [one, other] = await two(lease(0.1));
    const first = await one.lock(KEY, request());
    const loss = once(first.signal, 'abort');
    const second = await other.lock(KEY, request('replace'));
    await loss;
    expect(first.signal.reason.code).toBe('lock-lost');
    await first.release();
    expect(await second.guard(async () => 'published')).toBe('published');
  });

  test('nobody takes a lock while its holder publishes, past its lease too, and other products go on', async () => {
    const [one, other] = await two(lease(0.1));
    const first = await one.lock(KEY, request());
    await first.guard(async () => {
      await expect(other.lock(KEY, request('replace', { waitMilliseconds: 200 }))).rejects.toMatchObject(HELD);
      await expect(other.lock(KEY, request())).rejects.toMatchObject(HELD);
      const unrelated = await other.lock({ ...KEY, product: 'q' }, request());
      expect(await unrelated.guard(async () => 'published')).toBe('published');
    });
    await expect(first.guard(() => Promise.reject(new Error('mine')))).rejects.toThrow('mine');
    await other.lock(KEY, request('replace'));
  });

  test('a holder that is killed frees the lock at once', async () => {
    const address = newAddress();
    const { child, go } = await start(address);
    expect(await go()).toBe('holding');
    const store = await openStore(address);
    await expect(store.lock(KEY, request())).rejects.toMatchObject(HELD);
    child.kill('SIGKILL');
    await once(child, 'exit');
    await store.lock(KEY, request());
  });

  test('a holder that is stopped as it publishes keeps the lock until it dies', async () => {
    const address = newAddress();
    const { child, go } = await start(address, { act: 'publish' });
    expect(await go()).toBe('publishing');
    child.kill('SIGSTOP');
    const store = await openStore(address, { variables: lease(0.1) });
    await expect(store.lock(KEY, request('replace', { waitMilliseconds: 0 }))).rejects.toMatchObject(HELD);
    child.kill('SIGKILL');
    await store.lock(KEY, request('queue'));
  });

  test('a holder that is stopped loses the lock with its lease, and cannot publish when it wakes', async () => {
    const address = newAddress();
    const { child, go, hear } = await start(address, { variables: lease(0.3) });
    expect(await go()).toBe('holding');
    child.send('stop');
    await (await openStore(address)).lock(KEY, request('queue'));
    const waking = setInterval(() => child.kill('SIGCONT'), 20);
    expect(await hear().finally(() => clearInterval(waking))).toBe('lock-lost');
  });

  test('several processes create the store at once, and take turns', async () => {
    const address = newAddress();
    const all = await Promise.all([1, 2, 3, 4].map(() => start(address, { act: 'count', request: request('queue') })));
    expect(await Promise.all(all.map(({ go }) => go()))).toEqual(all.map(() => 'counted'));
    expect((await (await openStore(address)).products('counted')).map(({ major }) => major)).toEqual([3, 2, 1, 0]);
  });
}
