import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { onTestFinished } from 'vitest';

/** A temporary folder with these files in it. An object is written as JSON, which is YAML too. */
export function workspace(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'contracts-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
  }
  return folder;
}

/** An ODCS contract of one dataset, `t`. */
export function odcs(properties, object = {}, top = {}) {
  return {
    apiVersion: 'v3.2.0',
    kind: 'DataContract',
    id: 'c',
    version: '1.0.0',
    status: 'active',
    schema: [{ name: 't', properties, ...object }],
    ...top,
  };
}

/** A FLUID contract of one expose, `t`, bound to d.csv. */
export function fluid(schema, contract = {}, expose = {}, top = {}) {
  const binding = { platform: 'local', format: 'csv', location: { path: 'd.csv' } };
  return {
    fluidVersion: '0.7.6',
    kind: 'DataProduct',
    id: 'p',
    name: 'p',
    exposes: [{ exposeId: 't', kind: 'table', binding, contract: { schema, ...contract }, ...expose }],
    ...top,
  };
}

export const column = (name, logicalType, more = {}) => ({ name, logicalType, ...more });
export const jsonLines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
export const local = (path, format = 'csv', more = {}) => ({
  servers: [{ server: 'here', type: 'local', format, path, ...more }],
});

let instance: Promise<DuckDBInstance> | undefined;

/** Runs SQL in a DuckDB of the tests' own, to make data. */
export async function duckdb(statement) {
  instance ??= DuckDBInstance.create(':memory:');
  const connection = await (await instance).connect();
  try {
    return (await connection.runAndReadAll(statement)).getRowsJson();
  } finally {
    connection.closeSync();
  }
}

export const writeParquet = (folder, name, query) =>
  duckdb(`COPY (${query}) TO '${join(folder, name)}' (FORMAT parquet)`);
