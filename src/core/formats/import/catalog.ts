// Tables or types by their qualified names, which SQL may write with fewer parts and in another case.
interface Qualified {
  readonly path: readonly string[];
}

/** By the last part of the name in lower case, then by the whole name. */
export type Catalog<T> = Map<string, Map<string, T>>;

const keyOf = (path: readonly string[]): string => path.at(-1)?.toLowerCase() ?? '';

/** What has this last name, in any schema. */
export function namesakes<T>(catalog: Catalog<T>, path: readonly string[]): Map<string, T> {
  return catalog.get(keyOf(path)) ?? new Map();
}

export function entriesOf<T>(catalog: Catalog<T>): T[] {
  return [...catalog.values()].flatMap((each) => [...each.values()]);
}

/** Adds it, and tells whether it took the place of another of this very name. */
export function define<T extends Qualified>(catalog: Catalog<T>, next: T): boolean {
  const known = namesakes(catalog, next.path);
  const wasDefined = known.has(next.path.join('.'));
  catalog.set(keyOf(next.path), known.set(next.path.join('.'), next));
  return wasDefined;
}

export function remove<T extends Qualified>(catalog: Catalog<T>, path: readonly string[]): void {
  namesakes(catalog, path).delete(lookUp(catalog, path)?.path.join('.') ?? '');
}

/** What a name stands for when it is written in `from`; undefined where nothing or several things fit. */
export function lookUp<T extends Qualified>(
  catalog: Catalog<T>,
  path: readonly string[],
  from: readonly string[] = [],
): T | undefined {
  const known = namesakes(catalog, path);
  const meant = [[...from.slice(0, -path.length), ...path], path, ['public', ...path], ['dbo', ...path]];
  const [exact] = meant.flatMap((each) => known.get(each.join('.')) ?? []);
  if (exact) return exact;
  let found: T | undefined;
  for (const each of known.values()) {
    if (!path.every((part, index) => part.toLowerCase() === (each.path.at(index - path.length) ?? part).toLowerCase()))
      continue;
    if (found) return undefined;
    found = each;
  }
  return found;
}
