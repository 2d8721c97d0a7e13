// What a contract's file name says: `silver_erp_orders_v2.yml` is version 2 of the table `silver_erp_orders`.
import { groupBy } from '../model/group-by.js';

export const LAYERS: readonly string[] = ['bronze', 'silver', 'gold'];

/** Stands in a file's name in place of a version, and wins over any. */
const ACTIVE = 'active';

const FILE_NAME = /^(.*?)(?:_(v\d+(?:[._]\d+)*|active))?(?:\.(?:fluid|odcs|contract|olc))?\.(?:ya?ml|json)$/i;
/** Such a file, as `orders/contract.fluid.yaml` or `orders/v2.yaml`, goes by its folder's name. */
const UNNAMED =
  /^(?:(?:data)?contract|fluid|odcs|(?:contract_)?(v\d+(?:\.\d+)*))(?:\.(?:fluid|odcs))?\.(?:ya?ml|json)$/;

export interface FileName {
  /** In lower case, as are the others. */
  readonly table: string;
  readonly version: string | undefined;
  readonly layer: string | undefined;
  /** What follows the layer and the system or domain. */
  readonly entity: string;
}

const lastSlash = (file: string): number => Math.max(file.lastIndexOf('/'), file.lastIndexOf('\\'));
export const baseOf = (file: string): string => file.slice(lastSlash(file) + 1);
/** With its closing slash. */
export const folderOf = (file: string): string => file.slice(0, lastSlash(file) + 1);
const foldersOf = (file: string): string[] => file.split(/[\\/]/).slice(0, -1);

export function parseFileName(file: string): FileName {
  const own = baseOf(file).toLowerCase();
  const unnamed = UNNAMED.exec(own);
  const folder = unnamed && foldersOf(file.toLowerCase()).at(-1);
  const base = folder ? `${folder}${unnamed[1] ? `_${unnamed[1]}` : ''}.yaml` : own;
  const [, table = base, version] = FILE_NAME.exec(base) ?? [];
  const layer = LAYERS.find((each) => table.startsWith(`${each}_`));
  if (layer === undefined) return { table, version, layer, entity: table };
  const rest = table.slice(layer.length + 1);
  // A system's name may hold underscores too, which only its folder shows.
  const system = foldersOf(file.toLowerCase()).findLast((each) => rest.startsWith(`${each}_`));
  return { table, version, layer, entity: rest.slice((system?.length ?? rest.indexOf('_')) + 1) };
}

export const layerFolderOf = (file: string): string | undefined =>
  foldersOf(file.toLowerCase())
    .slice(-2)
    .findLast((folder) => LAYERS.includes(folder));

/** Undefined for a version that is no number, such as `active`. */
export function numbersOf(version: string | undefined): number[] | undefined {
  return /^v?(\d+(?:[._]\d+)*)(?:[-+].*)?$/i
    .exec(version ?? '')?.[1]
    ?.split(/[._]/)
    .map(Number);
}

/** Positive if `a` is newer. v10 is newer than v2, and v1 is v1.0. */
export function compareVersions(a: string | undefined, b: string | undefined): number {
  if (a === ACTIVE || b === ACTIVE) return Number(a === ACTIVE) - Number(b === ACTIVE);
  const [left = [-1], right = [-1]] = [numbersOf(a), numbersOf(b)];
  const differences = [...left, ...right].map((_, index) => (left[index] ?? 0) - (right[index] ?? 0));
  return differences.find((difference) => difference !== 0) ?? 0;
}

/** Whether a version is the one asked for, or lies within it: `2`, `v2` and `v2.0` ask for v2, and `v2` for 2.1.0 too. */
function isWithinVersion(version: string | undefined, asked: string): boolean {
  const [has, wanted] = [numbersOf(version), numbersOf(asked)];
  if (has === undefined || wanted === undefined) return version?.toLowerCase() === asked.toLowerCase();
  return wanted.every((number, index) => number === (has[index] ?? 0));
}

/** Those of that very version, else those within it. */
export function ofVersion<T>(items: readonly T[], asked: string, versionOf: (item: T) => string | undefined): T[] {
  const within = items.filter((item) => isWithinVersion(versionOf(item), asked));
  const exact = within.filter((item) => isWithinVersion(asked, versionOf(item) ?? ''));
  return exact.length > 0 ? exact : within;
}

/** Whether two versions are both numbers, and neither lies within the other. */
export function areAtOdds(a: string | undefined, b: string | undefined): boolean {
  if (a === undefined || b === undefined || !numbersOf(a) || !numbersOf(b)) return false;
  return !isWithinVersion(a, b) && !isWithinVersion(b, a);
}

/** Such a file is meant as a contract, whatever it holds. JSON by such a name may be data. */
export function isNamedAsTable(file: string): boolean {
  const { layer, version } = parseFileName(file);
  return layer !== undefined && version !== undefined && /\.ya?ml$/i.test(file);
}

/**
 * The file that an entry without a path means, for each table that bears its name: that of its version, else the newest.
 * For a version that is not there it is where that would lie, so that no other takes its place.
 */
export function filesCalled(
  { entity, layer, version }: { readonly [key in 'entity' | 'layer' | 'version']: string | undefined },
  files: readonly string[],
): string[] {
  const named = files.map((file) => ({ file, ...parseFileName(file) }));
  const called = named.filter((name) => {
    const itsLayer = name.layer ?? layerFolderOf(name.file) ?? layer;
    return [name.table, name.entity].includes(entity?.toLowerCase() ?? '') && itsLayer === (layer ?? itsLayer);
  });
  return [...groupBy(called, ({ file, table }) => folderOf(file) + table)].map(([stem, all]) => {
    const isVersioned = version !== undefined && all.some((each) => each.version !== undefined);
    const fitting = isVersioned ? ofVersion(all, version, (each) => each.version) : all;
    const [newest] = fitting.toSorted((a, b) => compareVersions(b.version, a.version));
    return newest?.file ?? `${stem}_${version?.replace(/^(?=\d)/, 'v')}.yml`;
  });
}
