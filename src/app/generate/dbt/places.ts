// Where the project finds its sources and puts its exposes, as seen from its own folder.
import { FluidError } from '../../../core/diagnostics/errors.js';
import type { Loss } from '../../../core/formats/conversion.js';
import type { InFiles, Place } from '../../../core/generate/dbt/outline.js';
import { isRemoteUrl } from '../../../core/model/address.js';
import type { Contract, Dataset } from '../../../core/model/contract.js';
import { formatNamed, formatOfPath } from '../../../core/model/file-format.js';
import { pathFor, type Server } from '../../../core/model/server.js';
import { hasVariable } from '../../../core/model/variable.js';
import type { Job } from '../../apply/job.js';
import { resolvePath } from '../../apply/run-context.js';
import { candidatesFor } from '../../check/locate-table.js';
import { fileFormatOf, kindOf, knownKindOf, pathOn } from '../../connect/server-kind.js';

/** One generation of a project. */
export interface Generation extends Job {
  /** The absolute path of its dbt_project.yml. */
  readonly projectFile: string;
  readonly losses: Loss[];
}

const FORMATS = new Map<string, InFiles['format']>([
  ['csv', 'csv'],
  ['tsv', 'csv'],
  ['json', 'json'],
  ['jsonl', 'json'],
  ['parquet', 'parquet'],
]);

export function cannotCarry(why: string): never {
  throw new FluidError('unsupported-source', why);
}

/** A path that a contract has, from the project's folder. */
export async function fromProject(
  job: Generation,
  contract: Contract,
  written: string,
  isRead = true,
): Promise<string> {
  const { files } = job.services;
  const bare = written.replace(/^file:\/\//, '');
  const path = isRead ? await resolvePath({ ...job, contract }, bare) : files.beside(contract.source.file, bare);
  return bare.startsWith('/') ? path : files.wayFrom(job.projectFile, path);
}

interface Located {
  readonly contract: Contract;
  readonly dataset: Dataset;
  readonly server: Server;
  readonly isRead: boolean;
}

async function inFiles(
  job: Generation,
  { contract, dataset, server, isRead }: Located,
  written: string,
): Promise<InFiles> {
  const { name } = dataset;
  const { settings } = server;
  const path = await fromProject(job, contract, written, isRead);
  const shown = formatOfPath(written);
  const isFolder = written.endsWith('/') || (shown === undefined && !/[*?]|\.(txt|dat)$/i.test(written));
  const [found] = isRead ? (await job.services.files.find(path, { besideFile: job.projectFile })).files : [];
  const stated = formatNamed(fileFormatOf(server) ?? shown ?? formatOfPath(found?.path ?? '') ?? 'parquet');
  const format =
    FORMATS.get(stated) ?? cannotCarry(`${name} is ${stated}, and the project has only Parquet, CSV and JSON.`);
  if (!isRead && (isFolder || /[*?]/.test(written))) cannotCarry(`${name} is bound to more than one file.`);
  if (settings.trim || !/^(utf-?8|utf-16|latin-1)$/i.test(settings.encoding ?? 'utf-8'))
    cannotCarry(`${name} is to be trimmed, or has an encoding that DuckDB does not read.`);
  const extension = /\.\w+(\.gz)?$/.exec(found?.path ?? '')?.[0] ?? `.${stated}`;
  if (isRead && found === undefined) {
    const message = `There is no file at ${path} yet, as seen from the project's folder. dbt will need one.`;
    job.losses.push({ kind: 'approximated', subject: name, message });
  }
  if (isFolder) {
    const message = `Every ${extension} file in its folder is read, even one that a run has yet to publish or remove.`;
    job.losses.push({ kind: 'approximated', subject: name, message });
  }
  const delimiter = settings.delimiter ?? ([stated, shown].includes('tsv') ? '\t' : undefined);
  const encoding = /^utf-?8$/i.test(settings.encoding ?? '') ? undefined : settings.encoding;
  return {
    is: 'files',
    path: isFolder ? `${path}/**/*${extension}` : path,
    format,
    settings: { ...settings, delimiter, encoding },
  };
}

/** It throws for a place that dbt-duckdb cannot reach without credentials or an extension. */
export async function placeOf(job: Generation, located: Located): Promise<Place> {
  const { contract, dataset, server, isRead } = located;
  const { name, physicalName } = dataset;
  const isLocal = ['files', 'duckdb'].includes(knownKindOf(server) ?? '');
  const isTable = isLocal && kindOf(server) === 'duckdb';
  const written = isLocal
    ? ((isTable ? (server.path ?? server.setting('database')) : undefined) ?? pathOn(server))
    : '';
  if (!isLocal || isRemoteUrl(written.replace(/^file:\/\//, '')))
    cannotCarry(
      `${name} lies on ${server.type === 'local' ? 'another machine' : server.type}, and the project reaches only local files.`,
    );
  if (Object.values(server.address).some(hasVariable))
    job.losses.push({
      kind: 'approximated',
      subject: name,
      message: 'The variables in its place have the values that they have now.',
    });
  if (!isTable) return inFiles(job, located, pathFor(written, physicalName));

  const candidates = candidatesFor(server.setting('table') ?? physicalName, server.setting('schema'));
  const { schema = 'main', table } = candidates.at(-1) ?? candidates[0];
  if (!isRead && /["']/.test(schema + table))
    cannotCarry(`The table of ${name} has a quote in its name, which dbt does not escape.`);
  return { is: 'table', path: await fromProject(job, contract, written, isRead), schema, table };
}
