// The edits that turn one document into another, and their replay on a document that may have changed since.
import { canonicalText, isMapping, type Mapping, spellingOf, valueAt } from '../../model/document.js';

/** A step of the path is a key or, in a list, an item's name. Without `was` an edit adds; without `value` it removes. */
export interface Edit {
  readonly path: readonly string[];
  readonly was?: unknown;
  readonly value?: unknown;
  /** The place of an item that is added to a list. */
  readonly index?: number | undefined;
}

function nameOf(item: unknown): string | undefined {
  return ['exposeId', 'name', 'server', 'id']
    .map((key) => spellingOf(valueAt(item, [key])))
    .find((name) => name !== undefined);
}

/** The items by name, if each has one of its own. */
function byName(list: readonly unknown[]): Map<string, unknown> | undefined {
  const items = new Map(
    list.flatMap((item) => [nameOf(item)].filter((name) => name !== undefined).map((name) => [name, item] as const)),
  );
  return items.size === list.length ? items : undefined;
}

function isSame(a: unknown, b: unknown): boolean {
  return a === undefined || b === undefined ? a === b : canonicalText(a) === canonicalText(b);
}

export function editsBetween(was: unknown, value: unknown, path: readonly string[] = []): Edit[] {
  if (isMapping(was) && isMapping(value))
    return Object.keys({ ...value, ...was }).flatMap((key) =>
      editsBetween(valueAt(was, [key]), valueAt(value, [key]), [...path, key]),
    );
  const [old, current] = [was, value].map((list) => (Array.isArray(list) ? byName(list) : undefined));
  const shared = (some: Map<string, unknown>, others: Map<string, unknown>): string[] =>
    [...some.keys()].filter((name) => others.has(name));
  if (old === undefined || current === undefined || !isSame(shared(old, current), shared(current, old)))
    return isSame(was, value) ? [] : [{ path, was, value }];
  return [
    ...[...old].flatMap(([name, item]) => editsBetween(item, current.get(name), [...path, name])),
    ...[...current].flatMap(([name, item], index) =>
      old.has(name) ? [] : [{ path: [...path, name], value: item, index }],
    ),
  ];
}

/** Finds what a path leads to. The names in each list are indexed once. */
function createFinder(document: unknown): (path: readonly string[]) => unknown {
  const indexes = new Map<unknown[], Map<string | undefined, unknown>>();
  const itemOf = (list: unknown[], name: string): unknown => {
    const index = indexes.get(list) ?? new Map(list.map((item) => [nameOf(item), item]));
    indexes.set(list, index);
    return index.get(name);
  };
  return (path) =>
    path.reduce((value, step) => (Array.isArray(value) ? itemOf(value, step) : valueAt(value, [step])), document);
}

/** The edits that still find what they expect, and those whose place has been changed. */
export function sortEdits(document: unknown, edits: readonly Edit[]): { fitting: Edit[]; clashing: Edit[] } {
  const find = createFinder(document);
  const fitting: Edit[] = [];
  const clashing: Edit[] = [];
  function sort(edit: Edit): void {
    const [holder, found] = [find(edit.path.slice(0, -1)), find(edit.path)];
    // Keys can still be added to a mapping that has come to be there.
    if (edit.was === undefined && edit.index === undefined && isMapping(found) && isMapping(edit.value))
      for (const [key, value] of Object.entries(edit.value)) sort({ path: [...edit.path, key], value });
    else ((isMapping(holder) || Array.isArray(holder)) && isSame(found, edit.was) ? fitting : clashing).push(edit);
  }
  edits.forEach(sort);
  return { fitting, clashing };
}

/** A copy of the document with the edits made. */
export function applyEdits(document: Mapping, edits: readonly Edit[]): Mapping {
  const copy = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(copy) : isMapping(value) ? copyMapping(value) : value;
  const copyMapping = (value: Mapping): Mapping =>
    Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copy(member)]));
  const result = copyMapping(document);
  const find = createFinder(result);
  // All places are found first, since an edit may rename an item. Items are added last, from the top of their list down.
  const placed = edits
    .toSorted((a, b) => (a.index ?? -1) - (b.index ?? -1))
    .map((edit) => ({ edit, holder: find(edit.path.slice(0, -1)), found: find(edit.path) }));
  for (const {
    edit: { path, value, index },
    holder,
    found,
  } of placed) {
    const key = path.at(-1) ?? '';
    if (Array.isArray(holder))
      holder.splice(
        index ?? holder.indexOf(found),
        Number(found !== undefined),
        ...(value === undefined ? [] : [value]),
      );
    else if (isMapping(holder) && value === undefined) delete holder[key];
    else if (isMapping(holder))
      Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
  }
  return result;
}
