import { expect, test } from 'vitest';
import { fluidCli } from '../support/command.js';
import { acquisition } from '../support/landing.js';
import { workspace } from '../support/workspace.js';

const WATCH = `const { dlopen } = process;
process.dlopen = (...args) => { if (/libsql/.test(args[1])) console.error('SQLite'); return dlopen.apply(process, args); };`;

test('the commands of the state take their flags, and a plain check does not load it', () => {
  const cwd = workspace({ 'c.yaml': acquisition(), 'in.csv': 'id,note\n1,a\n', 'watch.cjs': WATCH });
  const env = { NODE_OPTIONS: '--require ./watch.cjs' };
  const run = (line) => fluidCli(cwd, [...line.split(' '), '--state-root', 'kept', '--json'], { env });
  const { run_id } = run('apply c.yaml').json();
  expect([run('check c.yaml').stderr, run('check c.yaml --record').stderr]).toEqual(['', 'SQLite\n']);
  expect(run('runs status p --build b --last 1').json()).toMatchObject({ last_state: 'succeeded', runs: [{ run_id }] });
  expect(run(`runs logs p --run-id ${run_id} --component build --grep Publ --limit 5`).json()).toHaveLength(1);
  expect(run(`runs diff c.yaml --run-a ${run_id} --run-b ${run_id}`).json()).toMatchObject({ records_delta: 0 });
  expect(run('stats --month 2001-01').json()).toMatchObject({ month: '2001-01', builds: [] });
  expect(run('retention sweep --dry-run').json()).toMatchObject({ dry_run: true, deleted_paths: [] });
  expect(run('retention sweep --audit-older-than 1y').json().by_category.audit).toBe(0);
  expect(run('audit p --expose t --decision deny --model m --principal a --since 1d --last 5').json()).toEqual([]);
  expect(run('runs status q').status).toBe(1);
});
