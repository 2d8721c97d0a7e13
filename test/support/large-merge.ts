import { expect } from 'vitest';
import { confinedCli } from './confined.js';
import { AT, acquisition, KEY, NOTE, site } from './landing.js';

const ROWS = 30_000;

/** A product that has landed one row, and whose next run merges many, that one included. */
export async function largeMerge(binding) {
  const lines = Array.from({ length: ROWS }, (_, id) => `${id},new,2026-01-02T00:00:00Z\n`);
  const contract = acquisition({ binding, mode: 'incremental_merge', schema: [KEY, NOTE, AT] });
  const own = site(contract, { 'in.csv': 'id,note,at\n0,old,2026-01-01T00:00:00Z\n' });
  expect((await own.apply()).state).toBe('succeeded');
  own.write('in.csv', `id,note,at\n${lines.join('')}`);
  return {
    ...own,
    start: (onStart) => confinedCli(own.cwd, ['apply', 'c.yaml', '--json'], {}, onStart),
    summary: (table) => `SELECT count(*), count(DISTINCT id), max(note) FROM ${table}`,
    before: '1|1|old',
    after: `${ROWS}|${ROWS}|new`,
  };
}
