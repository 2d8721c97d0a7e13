// The benchmark's data and its peer. Both are made once and kept outside the checkout.
import { spawnSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';

export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'fluid-contracts', 'bench');
const here = (name) => new URL(name, import.meta.url);

export const PEER_VERSION = '1.2.8';
export const REFERENCE_VERSION = '0.23.0';

/** A folder with the contracts and, under data/, `rows` orders as Parquet and CSV. */
export async function orders(rows, { faulty = false } = {}) {
  const folder = join(CACHE, `orders-${rows}${faulty ? '-faulty' : ''}`);
  mkdirSync(join(folder, 'data'), { recursive: true });
  for (const contract of ['orders.csv.odcs.yaml', 'orders.parquet.odcs.yaml', 'ingest-gated.fluid.yaml'])
    copyFileSync(here(contract), join(folder, contract));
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

/** A temporary folder with the gated contract and its CSV file. */
export function copyForLanding(from) {
  const folder = mkdtempSync(join(tmpdir(), 'fluid-bench-'));
  mkdirSync(join(folder, 'data'));
  for (const name of ['ingest-gated.fluid.yaml', 'data/orders.csv']) copyFileSync(join(from, name), join(folder, name));
  return folder;
}

export function forgetLanded(folder) {
  for (const name of ['out', '.fluid', 'runtime']) rmSync(join(folder, name), { recursive: true, force: true });
}

/** A source that starts with the orders of a folder, and to which `grow` adds a file with 1% more. */
export async function growingOrders(from) {
  const folder = join(CACHE, 'orders-growing');
  const [all, more] = [join(from, 'data/orders.csv'), join(folder, 'more.csv')];
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, 'data'), { recursive: true });
  linkSync(all, join(folder, 'data/first.csv'));
  const contract = readFileSync(here('ingest-gated.fluid.yaml'), 'utf8')
    .replace('out/orders_gated.parquet', 'out/orders/')
    .replace('data/orders.csv', 'data/*.csv')
    .replace(/( +)mode: full_refresh/, '$1mode: incremental_append\n$1cursor_field: order_id')
    .replace('- full_refresh', '- incremental_append');
  writeFileSync(join(folder, 'append.fluid.yaml'), contract);

  const instance = await DuckDBInstance.create(':memory:');
  const connection = await instance.connect();
  const quoted = (path) => `'${path.replaceAll("'", "''")}'`;
  await connection.run(
    `COPY (SELECT * REPLACE (order_id + 10000000 AS order_id) FROM ${quoted(all)} LIMIT 50000) TO ${quoted(more)}`,
  );
  connection.closeSync();
  instance.closeSync();
  const added = join(folder, 'data/more.csv');
  return {
    folder,
    grow: () => copyFileSync(more, added),
    reset() {
      rmSync(added, { force: true });
      forgetLanded(folder);
    },
  };
}

/** A folder of `count` contracts in 50 domains, each of which consumes the one before. */
export function contractTree(count) {
  const folder = join(CACHE, `contracts-${count}`);
  const text = readFileSync(here('validate.fluid.yaml'), 'utf8');
  for (let index = 0; index < count; index++) {
    const input = index > 0 ? `consumes:\n- productId: bronze.shop.orders_${index - 1}\n  exposeId: orders\n` : '';
    mkdirSync(join(folder, `domain-${index % 50}`), { recursive: true });
    writeFileSync(
      join(folder, `domain-${index % 50}`, `${index}.fluid.yaml`),
      text.replace('orders_full\n', `orders_${index}\n`) + input,
    );
  }
  return folder;
}

/** The path of a program that pip installs on first use; undefined where that fails. */
function installed(name, extras, version, command) {
  const venv = join(CACHE, `${name}-${version}-${extras.replaceAll(',', '-')}`);
  const program = join(venv, 'bin', command);
  if (existsSync(program)) return program;
  console.error(`Installing ${name} ${version} into ${venv}`);
  const run = (each, ...args) => spawnSync(each, args, { stdio: ['ignore', 2, 2] }).status === 0;
  return run('python3', '-m', 'venv', venv) &&
    run(join(venv, 'bin', 'pip'), 'install', '--quiet', `${name}[${extras}]==${version}`)
    ? program
    : undefined;
}

export const peer = () => installed('datacontract-cli', 'duckdb,parquet,csv,postgres', PEER_VERSION, 'datacontract');
export const reference = () => installed('data-product-forge', 'local', REFERENCE_VERSION, 'fluid');
