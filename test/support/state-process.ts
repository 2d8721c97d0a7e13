// A process that uses a state store as a run would, so that tests can stop and kill it.
import { setTimeout } from 'node:timers/promises';
import { createServices } from '../../src/wiring.js';

const { address, key, request, variables, act, entries } = JSON.parse(process.argv[2]);
const say = (word) => new Promise((sent) => process.send(word, sent));
const hear = () => new Promise((heard) => process.once('message', heard));
const failure = (error) => error.code ?? error.stack;

/** How many calls it gets through before the day is spent. */
async function spend() {
  const ledger = await createServices({ cwd: '/', variables }).openLedger(address, { creates: true });
  let admitted = 0;
  while (admitted < 1000 && (await ledger.recordAccess(entries)) === undefined) admitted += await setTimeout(1, 1);
  return admitted;
}

async function main() {
  const starting = hear();
  await say('ready');
  await starting;
  if (act === 'spend') return spend();
  const store = await createServices({ cwd: '/', variables }).openState(address, { creates: true });
  const lock = await store.lock(key, request);
  if (act === 'count') {
    const major = (await store.products('counted')).length;
    await store.saveProduct({ ...key, product: 'counted', major });
    await lock.release();
    return store.close().then(() => 'counted');
  }
  if (act === 'publish') await lock.guard(() => Promise.all([hear(), say('publishing')]));
  const next = hear();
  await say('holding');
  await next;
  // It stops itself, and between two transactions: one that is stopped within one holds SQLite's only write lock.
  await store.products();
  process.kill(process.pid, 'SIGSTOP');
  return lock.guard(async () => 'published');
}

void main()
  .catch(failure)
  .then(say)
  .then(() => process.exit());
