// Loads the view route of `fluid serve`, beside the same server's health route, at two sizes of state.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import autocannon from 'autocannon';
import Database from 'libsql';

const FLUID = fileURLToPath(new URL('../dist/fluid.cjs', import.meta.url));
const RUNS_OF_EACH = 100;
const LOAD = { connections: 20, duration: 4 };

/** Copies of the demo's three products. All are promoted by the command, and get copies of the demo's facts and last runs. */
function buildShops(folder, products, env) {
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: folder, env, stdio: 'pipe', maxBuffer: 2 ** 28 });
  run(process.execPath, FLUID, 'demo', '.', '--no-serve');
  const originals = ['orders', 'sales', 'revenue'].map((name) =>
    readFileSync(join(folder, `contracts/${name}.fluid.yaml`), 'utf8'),
  );
  for (let at = 3; at < products; at++)
    writeFileSync(
      join(folder, `contracts/${at}.fluid.yaml`),
      originals[at % 3].replaceAll(' shop.', ` shop${Math.floor(at / 3)}.`),
    );
  run('git', 'add', '.');
  run(
    'git',
    '-c',
    'user.name=bench',
    '-c',
    'user.email=bench@example.com',
    '-c',
    'commit.gpgsign=false',
    'commit',
    '-qm',
    'More',
  );
  run(process.execPath, FLUID, 'promote', 'contracts');

  const state = new Database(join(folder, '.fluid/state.db'));
  const isCopy = `copy.product <> own.product AND own.product = 'shop' || substr(copy.product, instr(copy.product, '.'))`;
  state.exec(`BEGIN IMMEDIATE;
    INSERT INTO fluid_state_facts
    SELECT own.environment, copy.product, own.major, replace(slot, own.revision, copy.revision),
      replace(own.revision, own.revision, copy.revision), found_at, replace(own.record, own.revision, copy.revision)
    FROM fluid_state_facts AS own JOIN fluid_state_promotions AS copy ON ${isCopy};
    CREATE TEMP TABLE last AS SELECT *, max(seq) FROM fluid_state_runs GROUP BY product;
    DELETE FROM fluid_state_runs;
    WITH RECURSIVE hours(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM hours WHERE n < ${RUNS_OF_EACH - 1})
    INSERT INTO fluid_state_runs
    SELECT NULL, own.environment, copy.product, own.major, id || n, build, kind, state, started_at - n * 3600000, month,
      chargeback, used_rows, used_bytes, used_milliseconds, json_set(own.record, '$.rules', json('[]'))
    FROM fluid_state_promotions AS copy JOIN last AS own ON own.product = copy.product OR ${isCopy} CROSS JOIN hours;
    COMMIT; PRAGMA wal_checkpoint(TRUNCATE)`);
  const [{ runs }] = state.prepare('SELECT count(*) AS runs FROM fluid_state_runs').all();
  const ids = state.prepare('SELECT product FROM fluid_state_promotions ORDER BY revision').all();
  state.close();
  if (runs !== products * RUNS_OF_EACH) throw new Error(`The state has ${runs} runs.`);
  // No view may need the data.
  for (const name of readdirSync(folder))
    if (['data', 'raw'].includes(name)) rmSync(join(folder, name), { recursive: true });
  return ids.map(({ product }) => product);
}

async function serve(products, env, stops) {
  const folder = mkdtempSync(join(tmpdir(), 'fluid-bench-'));
  stops.push(() => rmSync(folder, { recursive: true }));
  const ids = buildShops(folder, products, env);
  const args = [FLUID, 'serve', '--port', '0', '--check-every', 'never', '--json'];
  const child = spawn(process.execPath, args, { cwd: folder, env, stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(child, 'close');
  stops.push(() => child.kill() && ended);
  const { url } = JSON.parse((await Promise.race([once(child.stdout, 'data'), ended]))[0]);
  const { total } = await (await fetch(`${url}/api/v0/products?status=healthy`)).json();
  if (total !== products) throw new Error(`${total} of ${products} products are healthy.`);
  return { url, views: ids.map((id) => `/api/v0/products/${id}/contract-view`) };
}

/** Each connection has a share of the paths, so that all are asked for. */
async function rateOf(url, paths, expected) {
  let connection = 0;
  function setupClient(client) {
    const own = connection++;
    const share = paths.filter((_, at) => paths.length === 1 || at % LOAD.connections === own);
    client.setRequests(share.map((path) => ({ method: 'GET', path })));
  }
  const result = await autocannon({ url, ...LOAD, setupClient, verifyBody: (body) => body.includes(expected) });
  if (result.non2xx + result.errors + result.mismatches > 0) throw new Error(`${url}${paths[0]} gave wrong answers.`);
  return result.requests.average;
}

export async function timeViews({ runs, env, isLarge, reportRate }) {
  const stops = [];
  try {
    const some = await serve(1000, env, stops);
    const many = isLarge ? await serve(10_000, env, stops) : undefined;
    const views = (server) => server && rateOf(server.url, server.views, '"current":"healthy"');
    const rounds = [];
    for (let round = 0; round <= runs; round++)
      rounds.push([await rateOf(some.url, ['/healthz'], 'ok'), await views(some), await views(many)]);
    const median = (at) =>
      rounds
        .slice(1)
        .map((round) => round[at])
        .sort((a, b) => a - b)[Math.floor(runs / 2)];
    reportRate('The view, among 1,000 products and 100,000 runs', median(1), 'health route', median(0), 0.25);
    if (many) reportRate('The same, among 10,000 and a million', median(2), '1,000', median(1), 0.8);
  } finally {
    for (const stop of stops.reverse()) await stop();
  }
}
