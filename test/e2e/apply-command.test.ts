import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fluidCli } from '../support/command.js';
import { AT, acquisition, ID, site } from '../support/landing.js';
import { duckdb, workspace } from '../support/workspace.js';

test.each([
  ['01-acquisition', 'SELECT count(*), sum(fare) FROM rides', [['6', 23]]],
  [
    '02-embedded-sql',
    'FROM dock_totals',
    [
      ['harbour', '2', 7.5],
      ['market', '2', 5.25],
      ['station', '2', 10.25],
    ],
  ],
  [
    '03-multi-stage',
    'SELECT dock, rides, (SELECT count(*) FROM long_rides) FROM long_by_dock',
    ['harbour', 'market', 'station'].map((dock) => [dock, '1', '3']),
  ],
])('%s gives the right rows, from any working folder', async (name, query, rows) => {
  const cwd = workspace();
  cpSync(join('test/cases/fluid', name), join(cwd, 'product'), { recursive: true });
  expect(fluidCli(cwd, ['apply', 'product/contract.fluid.yaml', '--yes', '--mode', 'amend-and-build']).status).toBe(0);
  expect(await duckdb(query.replace(/FROM (\w+)/g, `FROM '${cwd}/product/out/$1.parquet'`))).toEqual(rows);
});

test('a plan is applied once, and its rejected row is listed, mended and replayed', () => {
  const here = site(acquisition({ schema: [ID, AT], mode: 'incremental_append' }), {
    'in.csv': 'id,at\n1,2026-01-01\nx,2026-01-02\n',
  });
  const fluid = (...args) => fluidCli(here.cwd, args);
  expect(fluid('plan', 'c.yaml').stdout).toMatch(/Create out\.parquet.*Run it with: fluid apply plan\.json/s);
  expect(JSON.parse(readFileSync(join(here.cwd, 'plan.json'), 'utf8')).total_actions).toBe(2);
  expect(fluid('apply', 'plan.json')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('2 read, 1 landed, 1 rejected'),
  });
  const again = fluid('apply', 'plan.json', '--json');
  expect([again.status, again.json().error.code]).toEqual([1, 'stale-plan']);

  writeFileSync(join(here.cwd, 'mended.json'), fluid('dlq', 'list', 'p', '--json').stdout.replace('"x"', '"2"'));
  expect(fluid('dlq', 'replay', 'p', '--from', 'mended.json', '--json').json()).toMatchObject({
    exitCode: 0,
    records_total: 1,
  });
  expect(fluid('cursor', 'set', 'p', '2025-01-01').status).toBe(0);
  expect(fluid('cursor', 'show', 'p').stdout).toContain('at = 2025-01-01T00:00:00Z');
});

test('a plan that cannot run is not offered for running', () => {
  const { stdout } = fluidCli(site(acquisition({ sink: { format: 'csv' } })).cwd, ['plan', 'c.yaml']);
  expect(stdout).toMatch(/apply would stop.*Wrote plan\.json/s);
  expect(stdout).not.toContain('Run it with');
});

test('a run that fails says why on standard error, with the exit code of its cause', () => {
  const here = site(acquisition({ quality: { onError: 'abort_run' } }));
  expect(fluidCli(here.cwd, ['apply', 'c.yaml'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('in.csv'),
  });
  here.write('in.csv', 'id,note\nx,a\n');
  expect(fluidCli(here.cwd, ['apply', 'c.yaml'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('t.id.type'),
  });
});
