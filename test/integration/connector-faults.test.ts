import { spawn } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { runsLogs } from '../../src/index.js';
import { BIN } from '../support/command.js';
import { AT, counts, ID, NOTE } from '../support/landing.js';
import { eventually } from '../support/servers/server.js';
import { isRunning, record, schemaOf, state, tapping, tapSite } from '../support/singer.js';

const SECRET = 'c0rrect "horse" é';
const row = (id) => record({ id, note: 'private-value', at: `2024-01-0${id}T00:00:00Z` });
const MORE = schemaOf() + row(2) + state({ upTo: 2 });
const log = 'starting\nINFO using CONFIG\nthe last line\n';

const source = { connection: { host: 'h', secretRef: 'env://SHOP' } };
const contractWith = (meltano) => tapping({ mode: 'incremental_append', schema: [ID, NOTE, AT], source, meltano });
const faulty = () => tapSite(contractWith({}), {}, { SHOP: SECRET });

it.each([
  ['crashes', { output: MORE, ending: 'crash' }, /ended by SIGKILL/],
  ['exits with an error', { output: MORE, ending: 'leave', exit: 3 }, /exited with 3/],
  [
    'prints garbage',
    { output: `${MORE}Welcome!\n${row(3)}`, ending: 'leave' },
    /no message of its protocol.*Welcome!/s,
  ],
  ['ends within a line', { output: MORE + row(3).slice(0, -9), ending: 'leave' }, /no message of its protocol/],
  ['prints bytes that are no text', { hex: 'ff0a', ending: 'leave' }, /not UTF-8/],
  [
    'logs a failure and exits with 0',
    { output: MORE, log: `CRITICAL 401\n${log}`, ending: 'leave' },
    /logged a failure/,
  ],
  ['does nothing and exits with 0', { ending: 'leave' }, /neither a schema nor a record of t/],
  ['prints an unknown stream', { output: MORE + record({}, 'x'), ending: 'leave' }, /catalog does not have/],
  ['puts its rows in files', { output: `${MORE}{"type":"BATCH"}\n`, ending: 'leave' }, /batch_config/],
  ['hangs, and ignores SIGTERM', { output: MORE, ending: 'hang' }, /wrote nothing for 3 s/],
])('a connector that %s fails the run with its last lines, and leaves nothing', async (_, fault, message) => {
  const place = faulty();
  await place.run({ output: schemaOf() + row(1) + state({ upTo: 1 }) });
  if (fault.ending === 'hang') place.write('c.yaml', contractWith({ silence_seconds: 3 }));
  const run = await place.run({ log, ...fault });
  expect(run).toMatchObject({ state: 'failed', error: expect.stringMatching(message) });
  const told = JSON.stringify([run, await runsLogs('c.yaml', place.context)]);
  expect(told).toContain('the last line');
  expect(run.error).toContain('the last line');
  expect(told).not.toMatch(/c0rrect|horse|private-value/);
  const { processes, args } = place.calls()[1];
  expect(processes.filter(isRunning)).toEqual([]);
  expect(args.filter((each) => existsSync(each))).toEqual([]);
  expect(await place.rows('out.parquet', 'id')).toEqual([['1']]);
  await place.run({ output: schemaOf() });
  expect(place.calls().at(-1).state).toBe('{"upTo":1}');
});

it('a connector is stopped with its children when the run is', async () => {
  const place = faulty();
  const stop = new AbortController();
  const running = place.run({ output: MORE, ending: 'hang' }, { signal: stop.signal }).catch((error) => error);
  const { processes } = await eventually(() => place.calls()[0]);
  stop.abort();
  await running;
  expect(processes.filter(isRunning)).toEqual([]);
  expect(existsSync(`${place.cwd}/out.parquet`)).toBe(false);
});

it('a connector, its children and its settings go when the command itself is killed', async () => {
  const place = faulty();
  place.script({ output: MORE, ending: 'hang' });
  const command = spawn(process.execPath, [BIN, 'apply', 'c.yaml'], { cwd: place.cwd, env: place.context.variables });
  const { processes, args } = await eventually(() => place.calls()[0]);
  expect(processes.filter(isRunning)).toHaveLength(2);
  command.kill('SIGKILL');
  await eventually(() => !processes.some(isRunning) && !args.some((each) => existsSync(each)));
  expect(counts(await place.run({ output: MORE, ending: undefined }))).toEqual([1, 1, 0, 0]);
});

it('output that comes through a child after the exit is read, and a daemon that holds the pipe is not awaited', async () => {
  const place = tapSite(tapping({ meltano: { tap: './tap', capabilities: [] } }));
  place.write('rest.jsonl', record({ id: 2 }));
  const daemon = `const { pid } = child_process.spawn('sleep', ['60'], { detached: true, stdio: [0, 1, 'ignore'] });
    fs.writeFileSync('daemon', String(pid)); process.exit()`;
  place.write('tap', `#!/bin/sh\nnode -e "${daemon}"\necho '${record({ id: 1 })}'\n{ sleep 0.1; cat rest.jsonl; } &\n`);
  chmodSync(`${place.cwd}/tap`, 0o755);
  const run = await place.run();
  process.kill(Number(readFileSync(`${place.cwd}/daemon`, 'utf8')));
  expect(counts(run)).toEqual([2, 2, 0, 0]);
});
