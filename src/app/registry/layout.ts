// The registries and file names under a root. No contract is read.
import type { Files } from '../../api/files.js';
import { baseOf, folderOf } from '../../core/catalog/naming.js';
import { type Locale, type Place, placesOf } from '../../core/catalog/places.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { isRegistryFile, REGISTRY_NAMES } from '../../core/formats/read-registry.js';
import { groupBy } from '../../core/model/group-by.js';
import type { Registry } from '../../core/model/registry.js';
import { CONFIG_NAME, isExcluded, type Projects } from '../project.js';
import { examineRegistry, textOfRegistry } from './read-registry.js';

export interface RootOptions {
  /** The folder under which contracts are sought. By default, the working folder. */
  readonly root?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Layout {
  readonly registries: readonly Registry[];
  /** The files that they list. */
  readonly registered: readonly string[];
  /** The places of those, and of these other contracts. */
  placesOf(files: readonly string[]): Place[];
}

/** The YAML and JSON files that the configuration does not exclude. */
export async function documentsUnder(root: string, projects: Projects, files: Files): Promise<string[]> {
  if ((await files.kindOf(root)) !== 'folder')
    throw new FluidError('file-not-found', `${files.label(root)} is not a folder.`);
  const project = await projects.ofFolder(root);
  return (await files.documentsIn(root)).filter((file) => !isExcluded(file, project, files));
}

/** Gives the registries in a file's folder and above it, up to the root of its repository. */
export function createRegistryFinder(files: Files): (file: string) => Promise<readonly string[]> {
  const known = new Map<string, Promise<readonly string[]>>();
  async function seek(file: string): Promise<readonly string[]> {
    const found: string[] = [];
    for (const path of REGISTRY_NAMES.map((name) => files.beside(file, name)))
      if (await files.kindOf(path)) found.push(files.label(path));
    const folder = files.beside(file, '.');
    const isTop =
      folder === files.beside(file, '..') ||
      (await files.kindOf(files.beside(file, CONFIG_NAME))) ||
      (await files.kindOf(files.beside(file, '.git')));
    return isTop ? found : [...found, ...(await over(folder))];
  }
  function over(file: string): Promise<readonly string[]> {
    const found = known.get(folderOf(file)) ?? seek(file);
    known.set(folderOf(file), found);
    return found;
  }
  return over;
}

/** A registry above the root counts for what it lists within it. `abridge` takes out of each what need not be parsed. */
export async function readLayout(
  root: string,
  documents: readonly string[],
  files: Files,
  abridge: (text: string) => string = (text) => text,
): Promise<Layout> {
  const inRoot = `${root}/.file`;
  const own = new Set(documents.filter(isRegistryFile));
  const registries: Registry[] = [];
  for (const file of new Set([...own, ...(await createRegistryFinder(files)(inRoot))])) {
    const text = await textOfRegistry(file, files);
    const registry = typeof text === 'string' ? await examineRegistry(abridge(text), file, files) : text;
    const isWithin = (path: string | undefined): boolean => !!path && !files.wayFrom(inRoot, path).startsWith('../');
    registries.push(
      own.has(file) ? registry : { ...registry, entries: registry.entries.filter((entry) => isWithin(entry.file)) },
    );
  }

  const homes = groupBy(registries, ({ file }) => files.beside(file, '.'));
  const locales = new Map<string, Locale>();
  function localeOf(file: string): Locale {
    const known = locales.get(folderOf(file));
    if (known) return known;
    const folder = files.beside(file, '.');
    const here = (homes.get(folder) ?? []).map((registry) => ({ registry, folderName: baseOf(folder) }));
    const locale = {
      folder: `${folder}/`,
      steps: files.wayFrom(inRoot, folder).split('/').filter(Boolean),
      registries: [...here, ...(folder === files.beside(file, '..') ? [] : localeOf(folder).registries)],
    };
    locales.set(folderOf(file), locale);
    return locale;
  }
  return {
    registries,
    registered: registries.flatMap(({ entries }) => entries.flatMap(({ file }) => file ?? [])),
    placesOf: (others) => placesOf(registries, others, localeOf),
  };
}
