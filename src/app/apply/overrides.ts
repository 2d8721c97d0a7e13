// What `--source` and `--output-good` make of a contract and its builds.
import { FluidError } from '../../core/diagnostics/errors.js';
import { readCookbook } from '../../core/formats/fluid/recipes/cookbook.js';
import { plainLoad } from '../../core/formats/plain-load.js';
import { isOnS3 } from '../../core/model/address.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import { formatOfPath } from '../../core/model/file-format.js';
import type { Cookbook, Recipe } from '../../core/model/recipe.js';
import type { ReadSettings, Server } from '../../core/model/server.js';
import type { Services } from '../services.js';
import type { RunOptions } from './job.js';

export interface Overridden {
  readonly contract: Contract;
  readonly cookbook: Cookbook;
  /** Whether the rows go to `--output-good` in place of a table, so that the run says nothing of the product. */
  readonly isAside: boolean;
}

function filesAt(given: string, { name, at }: Dataset, settings: ReadSettings, { files }: Services): Server {
  const path = isOnS3(given) ? given : files.beside('.', given);
  return {
    ...{ name, at, path, settings, type: 'local', address: { uri: path, path }, unsetVariables: [] },
    setting: (key) => (key === 'uri' || key === 'path' ? path : undefined),
    searchesWorkingFolder: false,
    isShared: false,
  };
}

function only<Item>(items: readonly Item[], flag: string, noun: string): Item {
  const [item, other] = items;
  if (item !== undefined && other === undefined) return item;
  throw new FluidError('usage', `${flag} is for a contract with one ${noun}, and this one has ${items.length}.`);
}

function reading(recipe: Recipe, source: string, services: Services): Recipe {
  const { work } = recipe;
  if (work.is === 'unsupported') return recipe;
  if (work.is !== 'acquisition')
    throw new FluidError(
      'usage',
      `--source cannot stand for the inputs of ${recipe.id}, which is ${work.is === 'sql' ? 'SQL' : 'code'}.`,
    );
  const settings = { ...work.source.settings, format: formatOfPath(source) ? undefined : work.source.settings.format };
  const files = filesAt(source, only(recipe.outputs, '--source', 'dataset'), settings, services);
  const pipeline = work.pipeline && { ...work.pipeline, table: undefined };
  return {
    ...recipe,
    engine: 'duckdb',
    writesInPlace: false,
    unsetVariables: [],
    work: { ...work, source: { ...files, type: 'filesystem' }, streams: [], engineOptions: null, pipeline },
  };
}

export function overridden(
  written: Contract,
  { source, outputGood, outputBad, env }: RunOptions,
  services: Services,
): Overridden {
  const flag = outputGood === undefined ? outputBad && '--output-bad' : '--output-good';
  const dataset = flag ? only(written.datasets, flag, 'dataset') : undefined;
  for (const path of [outputGood, outputBad])
    if (path !== undefined && !['parquet', 'csv', 'tsv', 'json', 'jsonl'].includes(formatOfPath(path) ?? ''))
      throw new FluidError('usage', `${path} must end in .parquet, .csv, .tsv, .json or .jsonl.`);
  const isAside =
    dataset !== undefined && outputGood !== undefined && (dataset.binding?.isUsual ?? dataset.binding === undefined);
  const asked = dataset?.binding?.settings.format;
  // A format that cannot be written stays, to be refused by name.
  const format = asked === 'delta' || asked === 'iceberg' ? asked : formatOfPath(outputGood ?? '');
  const contract = isAside
    ? { ...written, datasets: [{ ...dataset, binding: filesAt(outputGood, dataset, { format }, services) }] }
    : written;
  const cookbook = readCookbook(contract, services.variables, env, source === undefined);
  const builds =
    source === undefined
      ? cookbook.recipes
      : cookbook.recipes.length > 0
        ? [reading(only(cookbook.recipes, '--source', 'build'), source, services)]
        : [only(contract.datasets, '--source', 'dataset')].map((own) =>
            plainLoad('load', own, filesAt(source, own, { ...own.binding?.settings, format: undefined }, services)),
          );
  // A file that is asked for holds this run's rows, unless they are to be merged with it.
  const anew = (recipe: Recipe): Recipe =>
    recipe.work.is === 'acquisition' &&
    recipe.work.mode === 'incremental_append' &&
    !recipe.work.pipeline?.isStrategyStated
      ? { ...recipe, work: { ...recipe.work, mode: 'full_refresh' } }
      : recipe;
  return { contract, cookbook: { ...cookbook, recipes: isAside ? builds.map(anew) : builds }, isAside };
}
