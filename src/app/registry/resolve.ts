import type { Files } from '../../api/files.js';
import { indexNames, isWithin, type Narrowing, pickPlace, refuseUnknown } from '../../core/catalog/names.js';
import { isNamedAsTable, ofVersion } from '../../core/catalog/naming.js';
import { describePlace, type Place } from '../../core/catalog/places.js';
import type { Repository, Table } from '../../core/catalog/repository.js';
import { FluidError, hasCode } from '../../core/diagnostics/errors.js';
import { abridgeRegistry } from '../../core/formats/read-registry.js';
import { looksLikeContract } from '../../core/formats/recognise.js';
import type { ResolvedTable } from '../../core/model/tables.js';
import { sharedIndex } from '../index-tree.js';
import { createProjects } from '../project.js';
import type { Services } from '../services.js';
import { documentsUnder, type RootOptions, readLayout } from './layout.js';
import { requireSound } from './read-registry.js';

/** Each option has a flag of the same name on `fluid resolve`. */
export interface ResolveOptions extends RootOptions, Narrowing {
  /** Picks one of several versions, such as `v2`. */
  readonly contractVersion?: string | undefined;
}

/** Data and settings are YAML and JSON too. A contract that cannot be read must not let an older one take its place. */
async function isContract(file: string, files: Files): Promise<boolean> {
  if (isNamedAsTable(file)) return true;
  try {
    return looksLikeContract(file, await files.readText(file));
  } catch (error) {
    if (hasCode(error, 'file-not-found', 'unreadable-file', 'wrong-encoding', 'limit-exceeded')) return false;
    throw error;
  }
}

/** What the registries and file names alone make of a name. */
async function placesCalled(name: string, options: ResolveOptions, files: Files): Promise<Place[]> {
  const { root = '.' } = options;
  // However a table is named, its name ends as its entity or its file's does. Only those that hold that word matter.
  const word = name.toLowerCase().split(/[_.]/).at(-1) ?? '';
  const mentions = (text: string): boolean => text.toLowerCase().includes(word);
  const documents = await documentsUnder(root, createProjects(files), files);
  const layout = await readLayout(root, documents, files, (text) => abridgeRegistry(text, mentions));
  requireSound(layout.registries);
  const bearing = documents.filter(mentions);
  const contracts: string[] = [];
  for (const place of layout.placesOf(bearing))
    if (place.entry === undefined && (await isContract(place.file, files))) contracts.push(place.file);
  return indexNames(layout.placesOf(contracts).filter((place) => isWithin(place, options)))(name);
}

/** The contract of a table. Contracts are parsed only if no registry and no file bears the name. */
export async function resolveTable(name: string, options: ResolveOptions, services: Services): Promise<ResolvedTable> {
  const { files } = services;
  const { root = '.', contractVersion } = options;
  let places = await placesCalled(name, options, files);
  const [, table, version] = (places.length === 0 && !contractVersion && /^(.+)_(v\d[\d.]*)$/i.exec(name)) || [];
  if (
    table &&
    version &&
    ofVersion(await placesCalled(table, options, files), version, (each) => each.version).length > 0
  )
    return resolveTable(table, { ...options, contractVersion: version }, services);
  const isSettled =
    places.length > 0 &&
    (contractVersion === undefined || ofVersion(places, contractVersion, ({ version }) => version).length > 0);
  if (!isSettled) {
    const repository = await sharedIndex(root, services, options.signal);
    places = tablesCalled(name, repository, options, files);
  }
  const place = pickPlace(name, places, contractVersion);
  if ((await files.kindOf(place.file)) !== 'file')
    throw new FluidError(
      'file-not-found',
      `${place.registry?.file} lists ${name} as ${place.file}, which is not there.`,
    );
  return describePlace(place);
}

/** Every version of what a name fits in a whole index. */
export function tablesCalled(name: string, repository: Repository, options: ResolveOptions, files: Files): Table[] {
  requireSound(repository.registries);
  const tables = repository.called(name, options);
  if (tables.length > 0) return [...tables];
  const narrowed = [options.domain, options.layer].filter(Boolean).join(' ');
  const where = `${narrowed && `of ${narrowed} `}under ${files.beside(`${options.root ?? '.'}/.file`, '.')}`;
  return refuseUnknown(name, repository.tables, where);
}
