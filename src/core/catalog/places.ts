// Which table each contract file stands for, and whether it is in use. Only names and registries are looked at.
import { groupBy } from '../model/group-by.js';
import type { Registry, RegistryEntry } from '../model/registry.js';
import type { ResolvedTable } from '../model/tables.js';
import { baseOf, compareVersions, type FileName, LAYERS, layerFolderOf, parseFileName } from './naming.js';

/** A contract file as a table. A file has one place for each entry that names it, and else one. */
export interface Place {
  readonly file: string;
  readonly name: FileName;
  readonly entity: string;
  readonly layer: string | undefined;
  readonly layerFolder: string | undefined;
  readonly version: string | undefined;
  /** The names that its domain goes by, the likeliest first. */
  readonly domains: readonly string[];
  /** The same for the versions of one table. */
  readonly family: string;
  /** `inactive` is a version that another has taken the place of. */
  readonly standing: 'live' | 'disabled' | 'inactive';
  /** The one that lists it, else the nearest above it. */
  readonly registry: Registry | undefined;
  readonly entry: RegistryEntry | undefined;
}

/** Where a folder lies. */
export interface Locale {
  /** Absolute, with a closing slash. */
  readonly folder: string;
  /** The folders on the way to it from the root. */
  readonly steps: readonly string[];
  /** Those above it, nearest first, each with the name of its own folder. */
  readonly registries: readonly { readonly registry: Registry; readonly folderName: string }[];
}

const CONTAINERS = ['contracts', 'domains'];
const isDomainName = (name: string | undefined): name is string =>
  name !== undefined && name !== '..' && !CONTAINERS.includes(name) && !LAYERS.includes(name);

function domainsOf({ steps, registries }: Locale): string[] {
  const container = steps.findIndex((step) => CONTAINERS.includes(step));
  const byFolder = [steps[container + 1], steps[0]].find(isDomainName);
  const stated = registries.find(({ registry }) => registry.domain !== undefined)?.registry.domain;
  const byRegistry = registries.map(({ folderName }) => folderName).find(isDomainName);
  const isRootWithinDomain = byRegistry !== undefined && !steps.includes(byRegistry);
  const names = isRootWithinDomain ? [byRegistry, byFolder] : [byFolder, byRegistry];
  return [...new Set(stated === undefined ? names : [stated, byFolder])].filter((name) => name !== undefined);
}

function placeOf(file: string, locale: Locale, registry: Registry | undefined, entry?: RegistryEntry): Place {
  const path = locale.folder + baseOf(file);
  const name = parseFileName(path);
  const layerFolder = layerFolderOf(path);
  return {
    file,
    name,
    entity: entry?.entity ?? name.entity,
    layer: entry?.layer ?? name.layer ?? layerFolder,
    layerFolder,
    version: entry?.version?.value ?? name.version,
    domains: domainsOf(locale),
    family: locale.folder + name.table,
    standing: entry?.enabled === false ? 'disabled' : 'live',
    registry,
    entry,
  };
}

/**
 * The places of the registries' entries, then those of the other files. Where a registry lists a table, only what it
 * enables is live. Elsewhere `_active` is, else the newest version. What lies at a name that starts with `_`, such
 * as a template, has no place unless a registry gives it one.
 */
export function placesOf(
  registries: readonly Registry[],
  files: readonly string[],
  localeOf: (file: string) => Locale,
): Place[] {
  const registered = registries.flatMap((registry) =>
    registry.entries.flatMap((entry) =>
      entry.file ? [placeOf(entry.file, localeOf(entry.file), registry, entry)] : [],
    ),
  );
  const taken = new Set(registered.map(({ file }) => file));
  const byTable = groupBy(registered, ({ name }) => name.table);
  const others = files.flatMap((file): Place[] => {
    const locale = localeOf(file);
    if (taken.has(file) || [...locale.steps, baseOf(file)].some((step) => step.startsWith('_'))) return [];
    const place = placeOf(file, locale, locale.registries[0]?.registry);
    // A name with a layer in it is a table's, wherever in the domain it lies. Any other may recur in each folder.
    const listed = byTable
      .get(place.name.table)
      ?.find(
        ({ family, registry }) =>
          family === place.family || (place.name.layer && locale.registries.some((each) => each.registry === registry)),
      );
    if (listed === undefined) return [place];
    const { entity, layer, family, registry } = listed;
    return [{ ...place, entity, layer, family, registry, standing: 'inactive' }];
  });
  const families = groupBy(others, ({ family }) => family);
  const isOutdone = ({ family, version }: Place): boolean =>
    families.get(family)?.some((other) => compareVersions(other.version, version) > 0) ?? false;
  return [
    ...registered,
    ...others.map((place): Place => (isOutdone(place) ? { ...place, standing: 'inactive' } : place)),
  ];
}

/** One place for each file: a live one, where it has one. */
export function distinctPlaces<T extends Place>(places: readonly T[]): T[] {
  return [...groupBy(places, ({ file }) => file).values()].map(
    (all) => all.find(({ standing }) => standing === 'live') ?? all[0],
  );
}

/** `silver_erp_orders v2`. */
export const titleOf = ({ name, version }: Place): string => (version ? `${name.table} ${version}` : name.table);

export function describePlace({ file, version, layer, entity, name, domains, entry, registry }: Place): ResolvedTable {
  return {
    path: file,
    version: version ?? null,
    layer: layer ?? null,
    entity,
    table: name.table,
    domain: domains[0] ?? null,
    registry: (entry && registry?.file) ?? null,
  };
}

const compareTexts = (a = '', b = ''): number => Number(a > b) - Number(a < b);

/** By domain, layer, name and version. */
export function compareTables(a: Place, b: Place): number {
  return (
    compareTexts(a.domains[0], b.domains[0]) ||
    LAYERS.indexOf(a.layer ?? '') - LAYERS.indexOf(b.layer ?? '') ||
    compareTexts(a.name.table, b.name.table) ||
    compareVersions(a.version, b.version)
  );
}
