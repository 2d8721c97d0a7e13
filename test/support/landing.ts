// Contracts with builds, and short ways to apply them and to read what landed.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { apply } from '../../src/index.js';
import { product } from './contracts.js';
import { duckdb, workspace } from './workspace.js';

export const ID = { name: 'id', type: 'bigint' };
export const KEY = { ...ID, tags: ['primary-key'] };
export const NOTE = { name: 'note', type: 'string' };
export const AT = { name: 'at', type: 'timestamp' };

export const localAt = (path, format = 'parquet') => ({ platform: 'local', format, location: { path } });

/** A product `p` whose build `b` takes in.csv to its expose `t`, in out.parquet. The rest are keys of `properties`. */
export function acquisition({
  schema = [ID, NOTE],
  mode = 'full_refresh',
  source = {},
  binding = localAt('out.parquet'),
  contract = {},
  expose = {},
  build = {},
  top = {},
  ...properties
} = {}) {
  const cursor = mode.startsWith('incremental') ? { cursor_field: 'at' } : {};
  const read = { kind: 'filesystem', connection: { uri: 'in.csv' }, mode, ...cursor, ...source };
  const builds = [
    { id: 'b', pattern: 'acquisition', engine: 'duckdb', properties: { source: read, ...properties }, ...build },
  ];
  return product({ schema, contract, expose: { binding, ...expose }, builds, ...top });
}

/** A product `p` whose build `b` lands a query in its expose `t`, in out.parquet. */
export function transformation(
  sql,
  {
    schema = [ID],
    parameters,
    binding = localAt('out.parquet'),
    contract = {},
    expose = {},
    build = {},
    top = {},
  } = {},
) {
  const builds = [{ id: 'b', pattern: 'embedded-logic', engine: 'sql', properties: { sql, parameters }, ...build }];
  return product({ schema, contract, expose: { binding, ...expose }, builds, ...top });
}

/** A folder with the contract as c.yaml. */
export function site(contract, files = {}, variables = {}) {
  const cwd = workspace({ 'c.yaml': contract, ...files });
  const context = { cwd, variables };
  return {
    cwd,
    context,
    write: (name, content) =>
      writeFileSync(join(cwd, name), typeof content === 'string' ? content : JSON.stringify(content)),
    apply: (options = {}) => apply('c.yaml', { ...context, ...options }),
    /** The rows of a file or glob as a reader other than ours sees them, in order of all their values. */
    rows: (path = 'out.parquet', columns = '*') => duckdb(`SELECT ${columns} FROM '${join(cwd, path)}' ORDER BY ALL`),
  };
}

/** `[read, landed, rejected, skipped]` of a run that succeeded, and else its error. */
export function counts({ state, error, records_read, records_total, records_rejected, records_skipped }) {
  return state === 'succeeded' ? [records_read, records_total, records_rejected, records_skipped] : error;
}
