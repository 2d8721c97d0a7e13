import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { version } from '@duckdb/node-api';
import type { Extensions } from '../../../api/extensions.js';
import { suggest } from '../../../core/diagnostics/closest.js';
import { FluidError, hasCode, interrupted } from '../../../core/diagnostics/errors.js';
import { Connection } from './connection.js';
import { quoteName, quoteText } from './readers/reader.js';
import { createScratch, type Scratch } from './scratch.js';

const EXTENSIONS = {
  httpfs: { neededFor: 'Parquet and Iceberg on S3', after: [] },
  avro: { neededFor: 'Iceberg', after: [] },
  iceberg: { neededFor: 'Iceberg', after: ['avro'] },
} as const;

type ExtensionName = keyof typeof EXTENSIONS;

const isKnown = (name: string): name is ExtensionName => Object.hasOwn(EXTENSIONS, name);
const NAMES = Object.keys(EXTENSIONS).filter(isKnown);
const DOWNLOAD_MILLISECONDS = 600_000;

const gistOf = ({ message }: Error): string => message.replace(/^[\w ]*Error: /, '').replace(/(?<!\.)$/, '.');

/** Loads an extension after those that it needs. Gives the reason if that fails. */
async function tryLoading(name: string, folder: string, connection: Connection): Promise<string | undefined> {
  for (const other of isKnown(name) ? EXTENSIONS[name].after : []) {
    if ((await tryLoading(other, folder, connection)) !== undefined)
      return `It needs the extension ${other}, which cannot be loaded from ${folder}.`;
  }
  try {
    await connection.rows(`SET extension_directory = ${quoteText(folder)}`);
    await connection.rows(`LOAD ${quoteName(name)}`);
    return undefined;
  } catch (error) {
    if (!hasCode(error, 'unreadable-file', 'query-failed')) throw error;
    return /Extension ".*" not found/.test(error.message) ? `It is not in ${folder}.` : gistOf(error);
  }
}

/** Loads what some work needs, which is named as in "Reading Iceberg tables". Nothing is downloaded. */
export async function loadExtension(name: string, work: string, folder: string, connection: Connection): Promise<void> {
  const problem = await tryLoading(name, folder, connection);
  if (problem === undefined) return;
  const advice = isKnown(name)
    ? 'Get it with: fluid doctor --install'
    : `Get it with INSTALL ${name} in DuckDB's shell.`;
  throw new FluidError('missing-extension', `${work} needs DuckDB's ${name} extension. ${problem} ${advice}`);
}

async function withConnection<T>(
  work: (connection: Connection, scratch: Scratch) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const scratch = await createScratch();
  try {
    const connection = await Connection.open(scratch.folder, { signal });
    return await work(connection, scratch).finally(() => connection.close());
  } finally {
    await scratch.remove();
  }
}

/** DuckDB speaks HTTPS only once it has httpfs, so an extension at a named URL is fetched into a local repository. */
async function mirror(
  name: string,
  url: string,
  connection: Connection,
  scratch: Scratch,
  stop: AbortSignal | undefined,
): Promise<string> {
  const [[platform] = []] = await connection.rows('PRAGMA platform');
  const path = `${version()}/${platform}/${name}.duckdb_extension`;
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed === undefined || parsed.username || parsed.password || parsed.search)
    throw new FluidError('usage', 'Write the repository as https://host/folder, without a password or a query.');
  const refuse = (why: string, cause?: unknown): never => {
    if (stop?.aborted) throw interrupted();
    throw new FluidError('connection-failed', `Cannot fetch ${path} from ${url}: ${why}.`, { cause });
  };
  const broken = (error: Error): never => refuse((error.cause instanceof Error ? error.cause : error).message, error);
  const signal = AbortSignal.any([AbortSignal.timeout(DOWNLOAD_MILLISECONDS), ...(stop ? [stop] : [])]);
  const get = (suffix: string): Promise<Response> =>
    fetch(`${url.replace(/\/+$/, '')}/${path}${suffix}`, { signal }).catch(broken);

  const packed = await get('.gz');
  if (!packed.ok) await packed.body?.cancel();
  const response = packed.ok ? packed : await get('');
  const bytes = new Uint8Array(await response.arrayBuffer().catch(broken));
  if (!response.ok) refuse(`it answered ${response.status}`);
  const root = scratch.newPath();
  await mkdir(dirname(join(root, path)), { recursive: true });
  // DuckDB tells a gzipped file by its first bytes.
  await writeFile(join(root, path), bytes);
  return root;
}

/** The extensions in a folder. A repository that is a relative path starts at `cwd`. */
export function openExtensions(folder: string, cwd: string): Extensions {
  const problemOf = (name: ExtensionName): Promise<string | undefined> =>
    withConnection((connection) => tryLoading(name, folder, connection));

  async function fetchInto(name: string, repository: string | undefined, signal?: AbortSignal): Promise<void> {
    await withConnection(async (connection, scratch) => {
      const local =
        repository !== undefined && /^https?:/i.test(repository)
          ? await mirror(name, repository, connection, scratch, signal)
          : repository && resolve(cwd, repository.replace(/^file:\/\//, ''));
      if (local !== undefined && !existsSync(local))
        throw new FluidError('file-not-found', `The repository "${repository}" is no folder and no http(s) URL.`);
      await connection.rows(`SET extension_directory = ${quoteText(folder)}`);
      await connection.rows(`FORCE INSTALL ${name} FROM ${local === undefined ? 'core' : quoteText(local)}`);
    }, signal).catch((cause: unknown) => {
      if (!hasCode(cause, 'unreadable-file', 'query-failed')) throw cause;
      const from = repository ?? "DuckDB's repository";
      throw new FluidError('missing-extension', `Cannot install ${name} from ${from}. ${gistOf(cause)}`, { cause });
    });
  }

  async function install(name: string, repository: string | undefined, signal?: AbortSignal): Promise<void> {
    if (!isKnown(name)) throw new FluidError('unknown-name', `No source needs "${name}". ${suggest(name, NAMES)}`);
    for (const other of EXTENSIONS[name].after) if (await problemOf(other)) await install(other, repository, signal);
    await fetchInto(name, repository, signal);
    const problem = await problemOf(name);
    if (problem !== undefined)
      throw new FluidError('missing-extension', `${name} was fetched, but cannot be loaded. ${problem}`);
  }

  return {
    folder,
    duckdbVersion: version(),
    install,
    async states() {
      const states = [];
      for (const name of NAMES)
        states.push({ name, neededFor: EXTENSIONS[name].neededFor, problem: await problemOf(name) });
      return states;
    },
  };
}
