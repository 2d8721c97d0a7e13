import type { SourceRequest } from '../../api/engine.js';
import type { DataFile, Files, FoundFiles } from '../../api/files.js';
import { suggest } from '../../core/diagnostics/closest.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { describeUnset } from '../../core/formats/variables.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import { formatNamed, formatOfPath } from '../../core/model/file-format.js';
import { findByName } from '../../core/model/reference.js';
import type { Server } from '../../core/model/server.js';
import { listed } from '../../core/model/wording.js';
import { type CheckOptions, settingsFor } from './request.js';

const PLACEHOLDER = /\$?\{(model|object)\}/g;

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
  const server = dataset.binding ?? candidates[0];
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
  const paths = [...new Set([dataset.physicalName, dataset.name].map((name) => path.replace(PLACEHOLDER, () => name)))];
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

/** Whether a file's name, or else its nearest folder's, is that of the dataset: `orders.csv`, `raw_orders_1.csv`, `orders/`. */
function ownerOf(file: DataFile, datasets: readonly Dataset[]): Dataset | undefined {
  const words = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, ' ')
      .trim()} `;
  for (const step of file.label.split(/[\\/]/).reverse()) {
    const fits = datasets.flatMap((dataset) =>
      [dataset.name, dataset.physicalName]
        .filter((name) => words(step).includes(words(name)))
        .map((name) => ({ dataset, name })),
    );
    const [longest] = fits.sort((a, b) => b.name.length - a.name.length);
    // `order_items` outranks `order`, but a name that holds two unrelated ones belongs to neither.
    if (longest)
      return fits.every(({ dataset, name }) => dataset === longest.dataset || words(longest.name).includes(words(name)))
        ? longest.dataset
        : undefined;
  }
  return undefined;
}

/** Of files that several datasets share, those of one. A workbook may hold a sheet for each. */
function shareOf(dataset: Dataset, sharing: readonly Dataset[], found: FoundFiles): FoundFiles {
  const owners = found.files.map((file) => ({ file, owner: ownerOf(file, sharing) }));
  const isWorkbook = (file: DataFile): boolean => formatOfPath(file.path) === 'xlsx';
  const hasOwn = owners.some(({ owner }) => owner === dataset);
  const files = hasOwn
    ? owners.filter(({ owner }) => owner === dataset).map(({ file }) => file)
    : found.files.filter(isWorkbook);
  if (files.length === 0) {
    throw new FluidError(
      'ambiguous-input',
      `No file is named for the dataset ${dataset.name} among ${listed(
        found.files.map(({ label }) => label),
        3,
      )}. Pick a dataset with --dataset, or write {object} in the path.`,
    );
  }
  const ownerless = owners
    .filter(({ file, owner }) => owner === undefined && !isWorkbook(file))
    .map(({ file }) => file.label);
  return { files, skipped: [...found.skipped, ...ownerless] };
}

function hasPlaceholder(path: string): boolean {
  return path.search(PLACEHOLDER) >= 0;
}

function toLocation(
  dataset: Dataset,
  found: readonly FoundFiles[],
  options: CheckOptions,
  server: Server | undefined,
): Location {
  const files = [...new Map(found.flatMap((each) => each.files).map((file) => [file.path, file])).values()];
  const request = {
    names: [dataset.name, dataset.physicalName],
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
  const isShared = dataset.binding === undefined && contract.datasets.length > 1 && !hasPlaceholder(server.path);
  const isPicked =
    options.datasets?.length === 1 &&
    findByName([dataset], options.datasets[0] ?? '') &&
    found.files.every((file) => !ownerOf(file, contract.datasets));
  return toLocation(
    dataset,
    [isShared && !isPicked ? shareOf(dataset, contract.datasets, found) : found],
    options,
    server,
  );
}

/** A dataset's files among those that the options name, where `sharing` are all the datasets to check. */
export async function locateInData(
  contract: Contract,
  dataset: Dataset,
  sharing: readonly Dataset[],
  options: CheckOptions,
  files: Files,
): Promise<Location> {
  const [only, ...others] = candidateServers(contract, options);
  const server = dataset.binding ?? (others.length === 0 ? only : undefined);
  const own: FoundFiles[] = [];
  const shared: FoundFiles[] = [];
  for (const path of options.data ?? []) {
    const found = await findFor(dataset, path, [undefined], options.inputFormat, files);
    const isMixed =
      contract.datasets.length > 1 && found.files.some((file) => ownerOf(file, contract.datasets) === dataset);
    ((sharing.length > 1 || isMixed) && !hasPlaceholder(path) ? shared : own).push(found);
  }
  const pooled = { files: shared.flatMap((each) => each.files), skipped: shared.flatMap((each) => each.skipped) };
  return toLocation(
    dataset,
    shared.length === 0 ? own : [...own, shareOf(dataset, contract.datasets, pooled)],
    options,
    server,
  );
}
