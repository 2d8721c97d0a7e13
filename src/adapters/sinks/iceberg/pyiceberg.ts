// DuckDB commits to Iceberg only as it sees fit: with no summary of ours, no sort order, and no draft that can be read
// first. So it writes just the data files, and pyiceberg the manifests.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { parseExactly, printExactly } from '../../../api/iceberg-json.js';
import { PYICEBERG_SERIES, pyicebergCommand, pythonOf } from '../../../api/python.js';
import { FluidError, interrupted } from '../../../core/diagnostics/errors.js';
import { systemCode } from '../../../core/diagnostics/system-errors.js';
import type { Variables } from '../../../core/model/variable.js';
import type { DataFile } from './data-files.js';
import type { Metadata, Snapshot } from './metadata.js';

/** A folder of this machine, and the location that its files will have. */
export interface Folder {
  readonly folder: string;
  readonly location: string;
}

interface Job {
  readonly table: Metadata;
  readonly snapshot: bigint;
  readonly data: Folder;
  readonly metadata: Folder;
  readonly files: readonly DataFile[];
  readonly removed: readonly string[] | 'all';
}

interface Written {
  readonly snapshot: Snapshot;
  /** The names of the files that it needs, in each of the two folders. */
  readonly manifests: readonly string[];
  readonly data: readonly string[];
  readonly bytes: number;
}

export interface Python {
  readonly variables: Variables;
  readonly cwd: string;
}

// The command's bundle has a path here, and the library's a URL. The build puts the script beside both.
const HERE = import.meta.url.startsWith('file:') ? fileURLToPath(import.meta.url) : import.meta.url;

/** `fetch` gives a path on this machine for one of the table's manifests. */
export async function writeSnapshot(
  job: Job,
  fetch: (location: string) => Promise<string>,
  { variables, cwd }: Python,
  signal: AbortSignal | undefined,
): Promise<Written> {
  const python = pythonOf(variables);
  const remedy = `Install it with: ${pyicebergCommand(variables)}. FLUID_PYTHON names another Python.`;
  const script = join(dirname(HERE), 'write_snapshot.py');
  const child = spawn(python, [script], { cwd, env: variables, ...(signal && { signal }) });
  await once(child, 'spawn').catch((cause: unknown) => {
    if (signal?.aborted) throw interrupted({ cause });
    const message = `Writing Iceberg tables needs Python with pyiceberg, and ${python} cannot be run (${systemCode(cause)}).`;
    throw new FluidError('missing-program', `${message} ${remedy}`, { cause });
  });
  // An interruption or an early end shows below, as a lack of output.
  for (const each of [child, child.stdin]) each.on('error', () => undefined);
  const complaints = text(child.stderr).catch(() => '');
  const tell = (message: unknown): boolean => child.stdin.write(`${printExactly(message)}\n`);
  try {
    tell({ ...job, series: PYICEBERG_SERIES });
    for await (const line of createInterface(child.stdout)) {
      if (!/^\{"(fetch|missing|snapshot)":/.test(line)) continue;
      const said = parseExactly(line) as Written | { readonly fetch: string } | { readonly missing: string };
      if ('snapshot' in said) return said;
      if ('missing' in said) {
        const message = `Writing Iceberg tables needs pyiceberg ${PYICEBERG_SERIES}, which ${python} lacks (${said.missing}).`;
        throw new FluidError('missing-package', `${message} ${remedy}`);
      }
      tell(await fetch(said.fetch));
    }
    if (signal?.aborted) throw interrupted();
    const why = (await complaints)
      .trim()
      .split('\n')
      .findLast((line) => /^[\w.]+(Error|Exception)\b/.test(line));
    const code = /No space left|Disk quota|MemoryError/.test(why ?? '') ? 'out-of-resources' : 'engine-unavailable';
    throw new FluidError(code, `${python} did not write the table's manifests: ${why ?? 'it ended early'}.`, {
      cause: new Error(await complaints),
    });
  } finally {
    child.kill('SIGKILL');
  }
}
