// The edits that turn one document into another, and their replay on a document that may have changed since.
import { canonicalText, isMapping, type Mapping, spellingOf, valueAt } from '../../model/document.js';

/** A step of the path is a key or, in a list, an item's name. An absent `was` adds the key; an absent `value` removes it. */
export interface Edit {
  readonly path: readonly string[];
  readonly was?: unknown;
  readonly value?: unknown;
}

function nameOf(item: unknown): string | undefined {
  return ['exposeId', 'name', 'server', 'id']
    .map((key) => spellingOf(valueAt(item, [key])))
    .find((name) => name !== undefined);
}

function isSame(a: unknown, b: unknown): boolean {
  return a === undefined || b === undefined ? a === b : canonicalText(a) === canonicalText(b);
}

export function editsBetween(was: unknown, value: unknown, path: readonly string[] = []): Edit[] {
  if (isMapping(was) && isMapping(value))
    return Object.keys({ ...value, ...was }).flatMap((key) =>
      editsBetween(valueAt(was, [key]), valueAt(value, [key]), [...path, key]),
    );
  if (Array.isArray(was) && Array.isArray(value) && was.length === value.length) {
    const names = was
      .map(nameOf)
      .filter((name, index): name is string => name !== undefined && name === nameOf(value[index]));
    if (new Set(names).size === was.length)
      return names.flatMap((name, index) => editsBetween(was[index], value[index], [...path, name]));
  }
  return isSame(was, value) ? [] : [{ path, was, value }];
}

/** Finds the mapping that holds an edit's key. The names in each list are indexed once. */
function createFinder(document: unknown): (edit: Edit) => Mapping | undefined {
  const indexes = new Map<unknown[], Map<string | undefined, unknown>>();
  const itemOf = (list: unknown[], name: string): unknown => {
    const index = indexes.get(list) ?? new Map(list.map((item) => [nameOf(item), item]));
    return indexes.set(list, index) && index.get(name);
  };
  return ({ path }) => {
    const holder = path
      .slice(0, -1)
      .reduce((value, step) => (Array.isArray(value) ? itemOf(value, step) : valueAt(value, [step])), document);
    return isMapping(holder) ? holder : undefined;
  };
}

/** The edits that still find what they expect, and those whose place has been changed. */
export function sortEdits(document: unknown, edits: readonly Edit[]): { fitting: Edit[]; clashing: Edit[] } {
  const find = createFinder(document);
  const sorted = { fitting: [] as Edit[], clashing: [] as Edit[] };
  function sort(edit: Edit): void {
    const holder = find(edit);
    const found = valueAt(holder, edit.path.slice(-1));
    // Keys can still be added to a mapping that has come to be there.
    if (edit.was === undefined && isMapping(found) && isMapping(edit.value))
      for (const [key, value] of Object.entries(edit.value)) sort({ path: [...edit.path, key], value });
    else sorted[holder && isSame(found, edit.was) ? 'fitting' : 'clashing'].push(edit);
  }
  edits.forEach(sort);
  return sorted;
}

/** A copy of the document with the edits made. */
export function applyEdits(document: Mapping, edits: readonly Edit[]): Mapping {
  const copy = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(copy) : isMapping(value) ? copyMapping(value) : value;
  const copyMapping = (value: Mapping): Mapping =>
    Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copy(member)]));
  const result = copyMapping(document);
  const find = createFinder(result);
  // All places are found first, since an edit may rename an item.
  for (const [holder, { path, value }] of edits.map((edit) => [find(edit), edit] as const)) {
    const key = path.at(-1) ?? '';
    if (holder && value === undefined) delete holder[key];
    else if (holder)
      Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
  }
  return result;
}
