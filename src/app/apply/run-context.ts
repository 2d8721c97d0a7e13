// What a runner is given, but for the way to land rows.

import type { RunContext, SourceFile, Stream } from '../../api/runner.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { isOnS3 } from '../../core/model/address.js';
import { type Dataset, primaryKeyOf } from '../../core/model/contract.js';
import type { Acquiring } from '../../core/model/recipe.js';
import { withoutSecrets } from '../../core/model/secrets.js';
import type { Server } from '../../core/model/server.js';
import { listed } from '../../core/model/wording.js';
import { findFiles } from '../check/find-files.js';
import { storeAddress } from '../connect/addresses.js';
import { loginFor } from '../connect/login.js';
import { alertFiles } from './alerts.js';
import type { Opening } from './delivery.js';
import { liesAt } from './destination.js';
import { dlqFolder } from './dlq-files.js';
import type { Cleared, Job } from './job.js';

export type FoundSources = Map<string, NonNullable<ReturnType<NonNullable<Opening['found']>['get']>>>;

export function streamOf(
  { streams }: Acquiring,
  name: string,
  dataset: Dataset,
  place: Pick<Stream, 'window' | 'checkpoint'>,
): Stream {
  return {
    name,
    isNamed: streams.length > 0,
    expose: dataset.name,
    columns: dataset.columns.map(({ physicalName, typeName }) => ({ name: physicalName, type: typeName ?? null })),
    key: primaryKeyOf(dataset).map(({ physicalName }) => physicalName),
    ...place,
  };
}

/** Beside the contract or else, if it is only there, in the working folder. */
export async function resolvePath({ contract, services: { files } }: Job, written: string): Promise<string> {
  const path = written.replace(/^file:\/\//, '');
  const fixed = path.replace(/[^/]*[*?[{].*$/, '') || '.';
  const isOnlyInWorkingFolder =
    !(await files.kindOf(files.beside(contract.source.file, fixed))) && (await files.kindOf(fixed));
  return files.beside(isOnlyInWorkingFolder ? '.' : contract.source.file, path);
}

/** The files at a path that a build reads. `server` says how they are written, and how a store is reached. */
export function findSourceFiles(
  { contract, services, options }: Job,
  server: Server,
  path: string,
  signal = options.signal,
) {
  const search = {
    path,
    bases: [contract.source.file, undefined],
    format: server.settings.format,
    server: { ...server, type: 'local' },
  };
  return findFiles({ name: server.name, physicalName: server.name }, search, { signal }, services);
}

export function baseContext(
  job: Cleared,
  acquiring: Acquiring,
  signal: AbortSignal,
  found: FoundSources,
  warn: (message: string) => void,
) {
  const { services, key, recipe, destinations } = job;
  const { source } = acquiring;

  async function findSources(written: string): Promise<SourceFile[]> {
    const { files, store, skipped } = await findSourceFiles(job, source, written, signal);
    if (skipped.length > 0) warn(`Did not read ${listed(skipped, 5)}.`);
    const address = isOnS3(written) ? await storeAddress({ ...source, type: 'local' }, signal, services) : undefined;
    const shelf = await services.openShelf(address, signal);
    const dlq = acquiring.dlq.location === undefined ? [] : [dlqFolder(job, acquiring.dlq.location, '')];
    const outputs = [
      ...dlq,
      ...alertFiles(job),
      ...[...destinations.values()].flatMap(({ location }) => location ?? []),
    ];
    const described = [];
    for (const file of files) {
      if (outputs.some((output) => liesAt(file.path, output)))
        throw new FluidError(
          'invalid-contract',
          `${file.label} is both a source and an output of ${recipe.id}. Keep them apart.`,
        );
      found.set(file.path, { ...file, store });
      const { size = 0, version = services.newId() } = (await shelf.stat(file.path)) ?? {};
      described.push({ path: file.path, label: file.label, size, version });
    }
    return described;
  }

  return {
    product: key.product,
    build: recipe.id,
    mode: acquiring.mode,
    source: {
      kind: source.type,
      written: Object.fromEntries(
        Object.entries(source.address).map(([name, value]) => [
          name,
          withoutSecrets(`${name}: ${value}`).slice(name.length + 2),
        ]),
      ),
      setting: (name: string) => source.setting(name),
      login: () => loginFor(source, /^postgres/i.test(source.type) ? 'POSTGRES' : 'SOURCE', signal, services),
      schemas: acquiring.schemas,
      reader: acquiring.reader,
      settings: source.settings,
    },
    options: acquiring.engineOptions,
    signal,
    resolvePath: (written: string) => resolvePath(job, written),
    findFiles: findSources,
  } satisfies Partial<RunContext>;
}
