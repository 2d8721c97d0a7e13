// A template's values merged into a contract's. What is new is marked, and what is unchanged is the same object.
import { isMapping, type Mapping, spellingOf } from '../../model/document.js';
import type { ListMode } from '../../model/template.js';
import { isSameValue, Styled, unmarked } from '../yaml/styled.js';

export interface MergeRules {
  /** Whether the lists at a path such as `exposes[].tags` are merged. Any other list of the contract's stays as it is. */
  mergesList(path: string): boolean;
  readonly listMode: ListMode;
  /** Told of a list that stays as it is though the template has other items for it. */
  onKept?(path: string): void;
  /** Told of a key such as `exposes[]`, and whether the contract has an item for it. */
  onReach?(path: string, isReached: boolean): void;
}

/** The keys that name an item, where it has no `id` or `name`. The first whose first key it has applies. */
const NAMING_KEYS = [
  ['productId', 'exposeId'],
  ['exposeId'],
  ['property', 'element', 'driver'],
  ['server'],
  ['taskId'],
  ['username', 'role'],
  ['channel'],
  ['role'],
] as const;

/** `exposes[]` reaches each item of that list, and `exposes[orders]` the one of that name. */
export function reachOf(key: string, value: unknown): { list: string; name: string | undefined } | undefined {
  const [, list, name] = (key.endsWith(']') && isMapping(unmarked(value)) && /^(.+?)\[(.*)\]$/s.exec(key)) || [];
  return list === undefined ? undefined : { list, name: name === '' || name === '*' ? undefined : name };
}

/** A path to a list, whether or not it is written with brackets. */
export const withoutBrackets = (path: string): string => path.replace(/\[[^\]]*\]/g, '');

function textAt(item: unknown, key: string): string | undefined {
  const mapping = unmarked(item);
  return isMapping(mapping) ? spellingOf(unmarked(mapping[key]))?.toLowerCase() : undefined;
}

function namesOf(item: unknown): string[] {
  const mapping = unmarked(item);
  if (!isMapping(mapping)) return [];
  const keys = NAMING_KEYS.find(([first]) => textAt(item, first) !== undefined) ?? [];
  // A LakeLogic rule such as `not_null: { field: id, name: has_id }` has its name a level down.
  const [only, other] = Object.values(mapping);
  const name = textAt(item, 'name') ?? (other === undefined ? textAt(only, 'name') : undefined);
  const id = textAt(item, 'id');
  return [
    ...(id === undefined ? [] : [`id ${id}`]),
    ...(name === undefined ? [] : [`name ${name}`]),
    ...(keys.length === 0 ? [] : [JSON.stringify(keys.map((key) => [key, textAt(item, key)]))]),
  ];
}

function lackedBy(own: readonly unknown[], items: readonly unknown[]): unknown[] {
  const taken = new Set(own.flatMap(namesOf));
  return items.filter(
    (item) => !namesOf(item).some((name) => taken.has(name)) && !own.some((each) => isSameValue(each, item)),
  );
}

const styled = (value: unknown, like: unknown): Styled => new Styled(value, like instanceof Styled ? like.style : {});

/** `value` in the place of `own`, and marked if that was. */
function inPlaceOf(own: unknown, value: unknown): unknown {
  if (value === unmarked(own)) return own;
  return own instanceof Styled ? styled(value, own) : value;
}

export function mergeTemplate(document: Mapping, template: Mapping, rules: MergeRules): Mapping {
  /** A value of the template as a new one. Undefined for a mapping that says nothing but what to do with items. */
  function taken(theirs: unknown, path: string): Styled | undefined {
    const value = unmarked(theirs);
    const item = (each: unknown): Styled => taken(each, `${path}[]`) ?? styled({}, each);
    if (Array.isArray(value)) return styled(value.map(item), theirs);
    if (!isMapping(value)) return styled(value, theirs);
    const merged = mergeMapping({}, value, path);
    return Object.keys(merged).length === 0 && Object.keys(value).length > 0 ? undefined : styled(merged, theirs);
  }

  function mergeList(own: unknown, items: readonly unknown[], theirs: Styled, path: string): unknown {
    const offered = Array.isArray(theirs.value) ? theirs.value : [];
    const merges = rules.mergesList(path);
    if (merges && rules.listMode === 'replace') return isSameValue(items, offered) ? own : theirs;
    const lacking = lackedBy(items, offered);
    if (lacking.length === 0) return own;
    if (merges) return inPlaceOf(own, rules.listMode === 'append' ? [...items, ...lacking] : [...lacking, ...items]);
    rules.onKept?.(path);
    return own;
  }

  /** A list whose items have what the keys such as `exposes[]` give them. One that names an item comes first, and so wins. */
  function reached(list: unknown, key: string, theirs: Mapping, prefix: string): unknown {
    const reaches = Object.keys(theirs)
      .flatMap((written) => {
        const reach = reachOf(written, theirs[written]);
        return reach?.list === key ? [{ written, name: reach.name?.toLowerCase() }] : [];
      })
      .sort((a, b) => Number(a.name === undefined) - Number(b.name === undefined));
    return reaches.reduce((own, { written, name }) => {
      const value = unmarked(own);
      const items: readonly unknown[] = Array.isArray(value) ? value : [];
      const isMeant = (item: unknown): boolean =>
        isMapping(unmarked(item)) &&
        (name === undefined || ['name', 'id', 'exposeId'].some((each) => textAt(item, each) === name));
      rules.onReach?.(prefix + written, items.some(isMeant));
      const merged = items.map((item) => (isMeant(item) ? merge(item, theirs[written], `${prefix}${key}[]`) : item));
      return merged.every((item, index) => item === items[index]) ? own : inPlaceOf(own, merged);
    }, list);
  }

  function merge(own: unknown, theirs: unknown, path: string): unknown {
    const [ours, offered] = [unmarked(own), unmarked(theirs)];
    if (offered === undefined || offered === null) return own;
    if (ours === undefined || ours === null) return taken(theirs, path) ?? own;
    if (isMapping(ours) && isMapping(offered)) return inPlaceOf(own, mergeMapping(ours, offered, path));
    return Array.isArray(ours) && Array.isArray(offered)
      ? mergeList(own, ours, taken(theirs, path) ?? styled([], theirs), path)
      : own;
  }

  function mergeMapping(own: Mapping, theirs: Mapping, path: string): Mapping {
    const prefix = path === '' ? '' : `${path}.`;
    const keys = Object.keys(theirs).map((key) => reachOf(key, theirs[key])?.list ?? key);
    const changes = [...new Set(keys)].flatMap((key) => {
      const [before, offered] = [own, theirs].map((each) => (Object.hasOwn(each, key) ? each[key] : undefined));
      // Both lists are reached before they are compared, so that an item that an earlier application added is known again.
      const [ours, items] = [before, offered].map((each) => reached(each, key, theirs, prefix));
      const after = merge(ours, items, prefix + key);
      return after === before ? [] : [[key, after] as const];
    });
    return changes.length === 0 ? own : Object.fromEntries([...Object.entries(own), ...changes]);
  }

  return mergeMapping(document, template, '');
}
