import { execFile, spawn } from 'node:child_process';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { duringSuite, freePort, installed, needsInstalled, QUICK_JAVA, QUIET, startProgram } from './server.js';

/** Has pyiceberg write the tables of iceberg-tables.py, and gives each one's metadata file by its name. */
export async function writeIcebergTables(properties) {
  const args = [resolve('test/support/servers/iceberg-tables.py'), JSON.stringify(properties)];
  const { stdout } = await promisify(execFile)(installed('pyiceberg', 'bin', 'python'), args, { env: QUIET });
  return JSON.parse(stdout);
}

async function startCatalog(folder, warehouse, metadata = {}) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const java = ['java', '-Xmx200m', ...QUICK_JAVA, '-cp', installed('iceberg_rest', 'libs', '*')];
  const stop = await startProgram(
    folder,
    [
      ...java,
      resolve('test/support/servers/IcebergCatalog.java'),
      `${port}`,
      warehouse,
      ...Object.entries(metadata).flat(),
    ],
    { isReady: async () => (await fetch(`${url}/v1/config`)).ok },
  );
  return { stop, url };
}

const NEEDED = ['pyiceberg', 'iceberg_rest', 'extensions'];

/** Those tables in a local `warehouse`, with their `metadata` files, and Iceberg's own REST catalog of them at `url`. */
export function needsIceberg() {
  return duringSuite(needsInstalled(...NEEDED), async (folder) => {
    const warehouse = join(folder, 'warehouse');
    const metadata = await writeIcebergTables({ warehouse: `file://${warehouse}` });
    return { ...(await startCatalog(folder, warehouse, metadata)), warehouse, metadata };
  });
}

/**
 * An empty catalog at `url`, whose namespace `s3` is in this store, and the `env` that writing to it needs.
 * `other(action, table, ...args)` has pyiceberg, as another user of the catalog, run a function of iceberg-user.py.
 */
export function needsEmptyCatalog(store) {
  return duringSuite(needsInstalled(...NEEDED, 'seaweedfs'), async (folder) => {
    const warehouse = join(folder, 'warehouse');
    const { stop, url } = await startCatalog(folder, `file://${warehouse}`);
    const python = installed('pyiceberg', 'bin', 'python');
    const user = spawn(python, [resolve('test/support/servers/iceberg-user.py')], {
      env: { ...QUIET, ...store.env, HOME: folder, CATALOG: url },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const answers = createInterface(user.stdout)[Symbol.asyncIterator]();
    async function other(...request) {
      user.stdin.write(`${JSON.stringify(request)}\n`);
      const { result, failure } = JSON.parse((await answers.next()).value);
      if (failure) throw new Error(failure);
      return result;
    }
    return {
      stop: () => stop().finally(() => user.kill('SIGKILL')),
      url,
      warehouse,
      other,
      env: { ...store.env, FLUID_PYTHON: python },
    };
  });
}
