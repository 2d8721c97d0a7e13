// Where each part of a YAML document stands. Most documents never need this, so it is made on demand.
import { EVENT_ID, type Event, getScalarValue, SCALAR_STYLE } from 'js-yaml';
import type { Pointer } from '../../diagnostics/position.js';

/** A long text counts as several values. */
const CHARACTERS_PER_VALUE = 100;

export interface Extent {
  readonly start: number;
  readonly end: number;
}

interface Node extends Extent {
  readonly members?: Map<string | number, Member>;
  /** How many values it holds and how deep they nest, with aliases written out. */
  size: number;
  depth: number;
}

interface Member {
  readonly key?: Extent;
  readonly value: Node;
}

export interface Outline {
  readonly duplicateKeys: readonly { readonly at: Pointer; readonly extent: Extent }[];
  /** How many values the aliases add. Infinite where one lies within its own anchor. */
  readonly expansion: number;
  readonly depth: number;
  readonly firstAlias: Extent | undefined;
  /** The key and the single value of an element, or of its nearest ancestor that is written out. */
  find(pointer: Pointer, part: 'key' | 'value'): Extent;
}

export function outlineOf(text: string, events: readonly Event[]): Outline {
  const anchors = new Map<string, Node>();
  const duplicateKeys: Outline['duplicateKeys'][number][] = [];
  let next = 1;
  let expansion = 0;
  let firstAlias: Extent | undefined;

  function read(at: Pointer): Node {
    const event = events[next++];
    if (event === undefined || !('anchorStart' in event)) return { start: 0, end: 0, size: 0, depth: 0 };
    const anchor = text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      const { size = 0, depth = 0, members } = anchors.get(anchor) ?? {};
      const extent = { start: event.anchorStart - 1, end: event.anchorEnd };
      expansion += size;
      firstAlias ??= extent;
      return { ...extent, size, depth, ...(members && { members }) };
    }
    if (event.type === EVENT_ID.SCALAR) {
      const quote = Number(event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED);
      const size = 1 + Math.floor((event.valueEnd - event.valueStart) / CHARACTERS_PER_VALUE);
      const scalar = { start: event.valueStart - quote, end: event.valueEnd + quote, size, depth: 0 };
      anchors.set(anchor, scalar);
      return scalar;
    }
    const members = new Map<string | number, Member>();
    const node: Node = { start: event.start, end: event.start + 1, members, size: Infinity, depth: 1 };
    anchors.set(anchor, node);
    let size = 1;
    while (events[next]?.type !== EVENT_ID.POP) {
      const [step, member] =
        event.type === EVENT_ID.MAPPING ? readPair(at) : [members.size, { value: read([...at, members.size]) }];
      if (member.key && members.has(step) && step !== '<<')
        duplicateKeys.push({ at: [...at, step], extent: member.key });
      members.set(step, member);
      size += member.value.size;
      node.depth = Math.max(node.depth, member.value.depth + 1);
    }
    next += 1;
    node.size = size;
    return node;
  }

  function readPair(at: Pointer): [string, Member] {
    const event = events[next];
    const key = read(at);
    const name = event?.type === EVENT_ID.SCALAR ? getScalarValue(text, event) : text.slice(key.start, key.end);
    return [name, { key, value: read([...at, name]) }];
  }

  const root = read([]);
  return {
    duplicateKeys,
    expansion,
    depth: root.depth,
    firstAlias,
    find(pointer, part) {
      let found: Member = { value: root };
      for (const step of pointer) {
        const member = memberOf(found.value, step);
        if (member === undefined) return headOf(found);
        found = member;
      }
      const isSingle = found.value.members === undefined && found.value.start >= 0;
      return part === 'value' && isSingle ? found.value : headOf(found);
    },
  };
}

function memberOf({ members }: Node, step: string | number): Member | undefined {
  const merged = members?.get('<<')?.value;
  return members?.get(step) ?? (merged && memberOf(merged, step));
}

/** A member's key. A block mapping in a list has none, and is shown by its first key. */
function headOf({ key, value }: Member): Extent {
  const first = value.members?.values().next().value?.key;
  return key ?? (first?.start === value.start ? first : value);
}
