// LakeLogic contracts, and a folder in which to run them.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { site } from './landing.js';

/** `fields` gives each name its type, or its whole field. The table `t` is read from in.csv and lands in out/. */
export function lakelogic(fields, { materialization = {}, source = {}, ...rest } = {}) {
  return {
    version: '1.0.0',
    info: { title: 'T', table_name: 't' },
    source: { type: 'landing', path: 'in.csv', ...source },
    model: {
      fields: Object.entries(fields).map(([name, type]) => ({ name, ...(typeof type === 'string' ? { type } : type) })),
    },
    materialization: { strategy: 'overwrite', target_path: 'out/', format: 'parquet', ...materialization },
    ...rest,
  };
}

export function lakehouse(contract, files, variables) {
  const here = site(contract, files, variables);
  const bad = join(here.cwd, 'bad.jsonl');
  return {
    ...here,
    apply: (options) => here.apply({ outputBad: 'bad.jsonl', ...options }),
    /** Each row as its values between bars, with nothing for a null. */
    rows: async (columns) => (await here.rows('out/**/*.parquet', columns)).map((row) => row.join('|')),
    /** The rules that each rejected row of the last run broke. */
    broken: () =>
      (existsSync(bad) ? readFileSync(bad, 'utf8') : '')
        .split('\n')
        .flatMap((line) => (line ? JSON.parse(line)._rules.join() : [])),
  };
}
