import { execFile } from 'node:child_process';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { duringSuite, freePort, installed, needsInstalled, QUIET, startProgram } from './server.js';

/** Has pyiceberg write the tables of iceberg-tables.py, and gives each one's metadata file by its name. */
export async function writeIcebergTables(properties) {
  const args = [resolve('test/support/servers/iceberg-tables.py'), JSON.stringify(properties)];
  const { stdout } = await promisify(execFile)(installed('pyiceberg', 'bin', 'python'), args, { env: QUIET });
  return JSON.parse(stdout);
}

/** Those tables in a local `warehouse`, with their `metadata` files, and Iceberg's own REST catalog of them at `url`. */
export function needsIceberg() {
  return duringSuite(needsInstalled('pyiceberg', 'iceberg_rest', 'extensions'), async (folder) => {
    const warehouse = join(folder, 'warehouse');
    const metadata = await writeIcebergTables({ warehouse: `file://${warehouse}` });
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const java = ['java', '-Xmx200m', '-cp', installed('iceberg_rest', 'libs', '*')];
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
    return { stop, url, warehouse, metadata };
  });
}
