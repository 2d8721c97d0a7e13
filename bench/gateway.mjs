// Times the gateway from a client's side: its start, a metric over 5M orders, and 50 clients at once.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { orders } from './setup.mjs';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const OURS = [process.execPath, here('../dist/fluid.cjs')];
const CLIENT = { name: 'bench', version: '1' };
const capabilities = { experimental: { fluid: { model: 'model-a', useCase: 'analysis' } } };
const REVENUE = { name: 'query', arguments: { metric: 'revenue', dimensions: ['country'] } };
const [CLIENTS, CALLS] = [50, 10];
/** The gateway keeps no answer about a file that has only just changed. */
const SETTLE_MILLISECONDS = 50;

function start([program, ...args], surroundings, ...flags) {
  const child = spawn(program, [...args, 'mcp', 'output-port', 'serve', 'mcp.fluid.yaml', ...flags], surroundings);
  const ended = once(child, 'close');
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  const died = ended.then(() => Promise.reject(new Error(`${program} ended:\n${log}`)));
  died.catch(() => {});
  // The reference does not end on a signal while it waits for its input.
  function stop() {
    child.stdin.end();
    child.kill();
    return ended;
  }
  return { child, stop, orDeath: (work) => Promise.race([work, died]) };
}

/** A bare client, so that the time is the server's. It resolves with the answer to tools/list. */
async function overStdio(command, surroundings) {
  const { child, stop, orDeath } = start(command, surroundings);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let id = 0;
  async function request(method, params) {
    send({ id: ++id, method, params });
    const { value } = await orDeath(lines.next());
    return JSON.parse(value ?? 'null')?.result ?? Promise.reject(new Error(`${method} gave ${value}`));
  }
  await request('initialize', { protocolVersion: '2025-11-25', capabilities, clientInfo: CLIENT });
  send({ method: 'notifications/initialized' });
  await request('tools/list', {});
  return {
    stop,
    revenue: (more) => request('tools/call', { ...REVENUE, arguments: { ...REVENUE.arguments, ...more } }),
  };
}

async function timed(work) {
  const begun = performance.now();
  const result = await work();
  return { seconds: (performance.now() - begun) / 1000, result };
}

/** The jobs take turns, after one round to warm the caches. `before` and `after` are not timed. */
async function medians(jobs, runs) {
  const entries = Object.entries(jobs).filter(([, job]) => job);
  const times = entries.map(() => []);
  for (let round = 0; round <= runs; round++) {
    for (const [index, [, { before, work, after }]] of entries.entries()) {
      await before?.();
      const { seconds, result } = await timed(work);
      await after?.(result);
      if (round > 0) times[index].push(seconds);
    }
  }
  const median = (index) => times[index].sort((a, b) => a - b)[Math.floor(runs / 2)];
  return Object.fromEntries(entries.map(([name], index) => [name, { seconds: median(index) }]));
}

async function timeCrowd(surroundings, verify) {
  const { child, stop, orDeath } = start(OURS, surroundings, '--transport', 'http', '--port', '0');
  const url = await orDeath(
    new Promise((resolve) =>
      createInterface(child.stderr).on('line', (line) => /http:\S+\/mcp/.exec(line)?.forEach(resolve)),
    ),
  );
  const clients = Array.from({ length: CLIENTS }, () => new Client(CLIENT, { capabilities }));
  const ask = async (client, count) => {
    for (let call = 0; call < count; call++) verify(await client.callTool(REVENUE));
  };
  try {
    await Promise.all(clients.map((client) => client.connect(new StreamableHTTPClientTransport(new URL(url)))));
    const alone = { work: () => ask(clients[0], CLIENTS * CALLS) };
    return await medians({ alone, crowd: { work: () => Promise.all(clients.map((each) => ask(each, CALLS))) } }, 3);
  } finally {
    await Promise.all(clients.map((client) => client.close()));
    await stop();
  }
}

export async function timeGateway({ runs, env, referenceProgram, report }) {
  const cwd = mkdtempSync(join(tmpdir(), 'fluid-bench-'));
  const data = join(cwd, 'data/orders.parquet');
  mkdirSync(join(cwd, 'data'));
  copyFileSync(join(await orders(5e6), 'data/orders.parquet'), data);
  // DuckDB trusts none of its caches, the baseline's included, for a file that is seconds old.
  utimesSync(data, 0, Date.now() / 1000 - 3600);
  copyFileSync(here('mcp.fluid.yaml'), join(cwd, 'mcp.fluid.yaml'));
  const surroundings = { cwd, env: { ...env, FLUID_MCP_RATE_LIMIT: '0' } };
  // Otherwise the reference writes its audit in the home folder.
  const theirs = { cwd, env: { ...surroundings.env, FLUID_AUDIT_ROOT: join(cwd, 'audit') } };
  const startOurs = () => overStdio(OURS, surroundings);
  const startTheirs = referenceProgram && (() => overStdio([referenceProgram], theirs));
  const servers = [];

  try {
    const starting = (work) => work && { work, after: ({ stop }) => stop() };
    const node = { work: () => spawnSync(process.execPath, ['-e', '0'], { env }) };
    const ready = await medians({ node, ours: starting(startOurs), theirs: starting(startTheirs) }, runs);
    report('Gateway ready', ready.ours, '`node -e 0`', ready.node, 6, ready.theirs);

    const connection = await (await DuckDBInstance.create(':memory:')).connect();
    const query = 'SELECT country, sum(total) FROM read_parquet($1) GROUP BY country';
    const plain = async () => (await connection.runAndReadAll(query, [data])).getRowsJson();
    const spelt = (pairs) => String(pairs.map(([country, revenue]) => `${country} ${Number(revenue)}`).sort());
    const right = spelt(await plain());
    const verify = ({ content: [{ text }] }) => {
      if (spelt(JSON.parse(text).rows?.map(({ country, revenue }) => [country, revenue]) ?? []) !== right)
        throw new Error(`A wrong answer: ${text}`);
    };

    servers.push(await startOurs());
    if (startTheirs) servers.push(await startTheirs());
    const asking = (server) => server && { work: () => server.revenue(), after: verify };
    // A limit that was never asked for, and that cuts nothing, makes a question with no kept answer.
    let limit = 100;
    const unseen = { work: () => servers[0].revenue({ limit: ++limit }), after: verify };
    const jobs = { plain: { work: plain }, unseen, again: asking(servers[0]), theirs: asking(servers[1]) };
    const metric = await medians(jobs, 4 * runs + 1);
    report('A metric over 5M rows', metric.unseen, 'plain query', metric.plain, 1.15, metric.theirs);
    report('The same, asked again', metric.again, 'plain query', metric.plain, 0.15, metric.theirs);

    // A new modification time makes the kept answer stale, and changes neither the request nor a byte of the data.
    const touch = () => {
      utimesSync(data, new Date(), new Date());
      return pause(SETTLE_MILLISECONDS);
    };
    const touched = (job) => job && { ...job, before: touch };
    const first = await medians(
      { plain: touched(jobs.plain), ours: touched(jobs.again), theirs: touched(jobs.theirs) },
      4 * runs + 1,
    );
    report('The same, first after the file changes', first.ours, 'plain query', first.plain, undefined, first.theirs);

    const { alone, crowd } = await timeCrowd(surroundings, verify);
    report(`${CLIENTS} clients over HTTP, ${CALLS} calls each`, crowd, 'as many by one client', alone, undefined);
  } finally {
    await Promise.all(servers.map(({ stop }) => stop()));
    rmSync(cwd, { recursive: true });
  }
}
