// Builds that the real dlt runs.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { acquisition, localAt, site } from './landing.js';
import { installed, QUIET } from './servers/server.js';

export const DLT_PYTHON = installed('dlt', 'bin', 'python');
export const DLT_VARIABLES = { ...QUIET, FLUID_PYTHON: DLT_PYTHON };

/** `exposes` gives the columns of each stream, which then lands in a Parquet file of its name. */
export function dltSite({ exposes, ...rest }, files = {}, variables = {}) {
  const contract = acquisition({ ...rest, build: { engine: 'dlt' } });
  if (exposes) {
    const [expose] = contract.exposes;
    contract.exposes = Object.entries(exposes).map(([id, schema]) => ({
      ...expose,
      exposeId: id,
      binding: localAt(`out/${id}.parquet`),
      contract: { schema },
    }));
    contract.builds[0].outputs = Object.keys(exposes);
  }
  return site(contract, files, { ...DLT_VARIABLES, ...variables });
}

export const columns = (types) => Object.entries(types).map(([name, type]) => ({ name, type }));

/** All that runs have kept of themselves in a site's folder. */
export function keptIn({ cwd }) {
  return readdirSync(cwd, { recursive: true, withFileTypes: true })
    .filter((each) => each.isFile() && !each.parentPath.includes('__pycache__'))
    .map((each) => readFileSync(join(each.parentPath, each.name), 'latin1'))
    .join('\n');
}
