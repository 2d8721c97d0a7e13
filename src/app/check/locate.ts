import type { SourceRequest } from '../../api/engine.js';
import type { Files, FoundFiles } from '../../api/files.js';
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError, hasCode } from '../../core/diagnostics/errors.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import { formatNamed } from '../../core/model/file-format.js';
import { findByName } from '../../core/model/reference.js';
import { hasPlaceholder, pathFor, type Server } from '../../core/model/server.js';
import { describeUnset } from '../../core/model/variable.js';
import { listed } from '../../core/model/wording.js';
import { ownedBy, type Share, shareOf } from './ownership.js';
import { type CheckOptions, settingsFor } from './request.js';

/** The files that hold a dataset. */
export interface Location {
  readonly dataset: Dataset;
  readonly request: SourceRequest;
  /** The labels of files that lie among them and are not read. */
  readonly skipped: readonly string[];
}

export function selectDatasets(contract: Contract, names: readonly string[] = []): readonly Dataset[] {
  if (contract.datasets.length === 0)
    throw new FluidError('usage', `${contract.source.file} declares no dataset, so there is nothing to check.`);
  const chosen = names.map((name) => {
    const dataset = findByName(contract.datasets, name);
    if (dataset) return dataset;
    throw new FluidError(
      'unknown-name',
      `The contract has no dataset "${name}". ${suggest(
        name,
        contract.datasets.map((each) => each.name),
      )}`,
    );
  });
  return chosen.length === 0 ? contract.datasets : contract.datasets.filter((dataset) => chosen.includes(dataset));
}

/** The servers that the options leave to choose from. A name that matches none is an error. */
function candidateServers({ servers, format }: Contract, { server, env }: CheckOptions): readonly Server[] {
  const inEnvironment =
    env === undefined || format.name === 'fluid'
      ? servers
      : servers.filter((each) => (each.environment ?? each.name) === env);
  if (env !== undefined && format.name !== 'fluid' && inEnvironment.length === 0) {
    throw new FluidError(
      'unknown-name',
      `No server is in the environment "${env}". ${suggest(
        env,
        servers.map((each) => each.environment ?? each.name),
      )}`,
    );
  }
  if (server === undefined) return inEnvironment;
  const named = inEnvironment.filter(({ name }) => name === server);
  if (named.length > 0) return named;
  throw new FluidError(
    'unknown-name',
    `The contract has no server "${server}". ${suggest(
      server,
      inEnvironment.map(({ name }) => name),
    )}`,
  );
}

function serverOf(contract: Contract, dataset: Dataset, options: CheckOptions): Server {
  const candidates = candidateServers(contract, options);
  const server = (options.server === undefined ? dataset.binding : undefined) ?? candidates[0];
  if (server === undefined) {
    throw new FluidError(
      'usage',
      `The contract does not say where ${dataset.name} lives. Name the data: fluid check ${contract.source.file} FILE.`,
    );
  }
  if (candidates.length > 1) {
    throw new FluidError(
      'ambiguous-input',
      `The contract has several servers: ${listed(candidates.map(({ name }) => name))}. Pick one with --server, or name the data.`,
    );
  }
  if (server.type !== 'local') {
    throw new FluidError(
      'unsupported-source',
      `"${server.name}" is of the type ${server.type}. The supported type is: local. Exported files can be checked by naming them.`,
    );
  }
  if (server.unsetVariables.length > 0)
    throw new FluidError('unset-variable', `In "${server.name}", ${describeUnset(server.unsetVariables)}`);
  if (server.settings.format !== undefined && options.inputFormat === undefined) formatNamed(server.settings.format);
  return server;
}

/** The files at the first of these readings of a path that has any. */
async function findFor(
  dataset: Dataset,
  path: string,
  bases: readonly (string | undefined)[],
  format: string | undefined,
  files: Files,
): Promise<FoundFiles> {
  const paths = [...new Set([dataset.physicalName, dataset.name].map((name) => pathFor(path, name)))];
  let skipped: readonly string[] = [];
  for (const besideFile of bases) {
    for (const each of paths) {
      const found = await files.find(each, { besideFile, format });
      if (found.files.length > 0) return found;
      skipped = [...skipped, ...found.skipped];
    }
  }
  const [first = path] = paths;
  const label = files.label(bases[0] === undefined ? first : files.beside(bases[0], first));
  const others =
    skipped.length > 0
      ? ` It holds ${listed(skipped, 3)}; --input-format says how to read files without an extension.`
      : '';
  throw new FluidError('file-not-found', `There is no data file at ${label}.${others}`);
}

function toLocation(
  dataset: Dataset,
  found: readonly Share[],
  options: CheckOptions,
  server: Server | undefined,
): Location {
  const files = [...new Map(found.flatMap((each) => each.files).map((file) => [file.path, file])).values()];
  const request = {
    names: [dataset.name, dataset.physicalName],
    needsOwnSheet: found.some((each) => each.needsOwnSheet),
    columns: dataset.columns.map(({ physicalName }) => physicalName),
    files,
    settings: settingsFor(options, server?.settings),
    fallbackFormat: server?.type === 'local' ? server.settings.format : undefined,
  };
  return { dataset, request, skipped: found.flatMap((each) => each.skipped) };
}

/** Where the contract says that a dataset lives. */
export async function locateOnServer(
  contract: Contract,
  dataset: Dataset,
  options: CheckOptions,
  files: Files,
): Promise<Location> {
  const server = serverOf(contract, dataset, options);
  if (!server.path) throw new FluidError('usage', `"${server.name}" has no path. Add one, or name the data.`);
  const bases = server.searchesWorkingFolder ? [contract.source.file, undefined] : [contract.source.file];
  const found = await findFor(dataset, server.path, bases, options.inputFormat ?? server.settings.format, files);
  const isShared = server.isShared && contract.datasets.length > 1 && !hasPlaceholder(server.path);
  return toLocation(
    dataset,
    [isShared ? shareOf(dataset, contract.datasets, selectDatasets(contract, options.datasets), found) : found],
    options,
    server,
  );
}

/** What the options' paths hold: under paths made for this dataset, and in a heap under the others. */
async function findInData(
  dataset: Dataset,
  options: CheckOptions,
  files: Files,
): Promise<{ own: FoundFiles[]; heap: FoundFiles }> {
  const own: FoundFiles[] = [];
  const others: FoundFiles[] = [];
  for (const path of options.data ?? []) {
    (hasPlaceholder(path) ? own : others).push(await findFor(dataset, path, [undefined], options.inputFormat, files));
  }
  return {
    own,
    heap: { files: others.flatMap((each) => each.files), skipped: others.flatMap((each) => each.skipped) },
  };
}

/** The server whose settings apply to named data. */
function settingsServer(contract: Contract, dataset: Dataset, options: CheckOptions): Server | undefined {
  const [only, ...others] = candidateServers(contract, options);
  return dataset.binding ?? (others.length === 0 ? only : undefined);
}

/** A checked dataset's files among those that the options name. */
export async function locateInData(
  contract: Contract,
  dataset: Dataset,
  options: CheckOptions,
  files: Files,
): Promise<Location> {
  const server = settingsServer(contract, dataset, options);
  const { own, heap } = await findInData(dataset, options, files);
  const checked = selectDatasets(contract, options.datasets);
  const alone = checked.every((each) => each === dataset);
  // One file given for the one dataset asked for is that dataset, whatever it is called.
  const isPlain = contract.datasets.length === 1 || heap.files.length === 0 || (alone && heap.files.length === 1);
  return toLocation(
    dataset,
    [...own, isPlain ? heap : shareOf(dataset, contract.datasets, checked, heap)],
    options,
    server,
  );
}

/** The named files that bear the name of a dataset that rules only look into, if there are any. */
export async function locateSupportInData(
  contract: Contract,
  dataset: Dataset,
  options: CheckOptions,
  files: Files,
): Promise<Location | undefined> {
  const found = await findInData(dataset, options, files).catch((error: unknown) =>
    hasCode(error, 'file-not-found') ? undefined : Promise.reject(error),
  );
  const heap = found && found.heap.files.length > 1 ? found.heap.files : [];
  const own = [...(found?.own ?? []), { files: ownedBy(dataset, contract.datasets, heap), skipped: [] }];
  return own.some((each) => each.files.length > 0)
    ? toLocation(dataset, own, options, settingsServer(contract, dataset, options))
    : undefined;
}
