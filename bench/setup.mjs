// The benchmark's data and its peer. Both are made once and kept outside the checkout.
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'fluid-contracts', 'bench');
const here = (name) => new URL(name, import.meta.url);

export const PEER_VERSION = '1.2.8';

/** A folder with the contracts and, under data/, `rows` orders as Parquet and CSV. */
export async function orders(rows, { faulty = false } = {}) {
  const folder = join(CACHE, `orders-${rows}${faulty ? '-faulty' : ''}`);
  mkdirSync(join(folder, 'data'), { recursive: true });
  for (const format of ['csv', 'parquet'])
    copyFileSync(here(`orders.${format}.odcs.yaml`), join(folder, `orders.${format}.odcs.yaml`));
  if (existsSync(join(folder, 'complete'))) return folder;

  console.error(`Writing ${rows} orders to ${folder}`);
  const instance = await DuckDBInstance.create(':memory:', { temp_directory: join(folder, 'spill') });
  const script = readFileSync(here('gen.sql'), 'utf8').replaceAll("'data/", `'${folder.replaceAll("'", "''")}/data/`);
  const connection = await instance.connect();
  await connection.run(`SET VARIABLE n = ${rows}; SET VARIABLE faulty = ${faulty}; ${script}`);
  connection.closeSync();
  instance.closeSync();
  writeFileSync(join(folder, 'complete'), '');
  return folder;
}

/** The path of datacontract-cli, installed with pip on first use; undefined where that fails. */
export function peer() {
  const venv = join(CACHE, `datacontract-cli-${PEER_VERSION}`);
  const program = join(venv, 'bin', 'datacontract');
  if (existsSync(program)) return program;
  console.error(`Installing datacontract-cli ${PEER_VERSION} into ${venv}`);
  const run = (command, ...args) => spawnSync(command, args, { stdio: ['ignore', 2, 2] }).status === 0;
  const requirement = `datacontract-cli[duckdb,parquet,csv]==${PEER_VERSION}`;
  return run('python3', '-m', 'venv', venv) && run(join(venv, 'bin', 'pip'), 'install', '--quiet', requirement)
    ? program
    : undefined;
}
