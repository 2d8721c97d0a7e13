// Where each part of a YAML text starts and ends, to the character, for those who edit it.
import {
  CHOMPING_MODE,
  COLLECTION_STYLE,
  EVENT_ID,
  type Event,
  getScalarValue,
  SCALAR_STYLE,
  type ScalarEvent,
} from 'js-yaml';

export interface SyntaxNode {
  readonly kind: 'scalar' | 'alias' | 'mapping' | 'list';
  /** After its anchor and its tag. A value that is left out starts where it ends. */
  readonly start: number;
  readonly end: number;
  readonly members: readonly SyntaxMember[];
  readonly isFlow?: boolean;
  readonly hasTag?: boolean;
  /** What an alias stands for. */
  readonly target?: SyntaxNode | undefined;
  /** Of a `|` or `>` text: where its header ends, and by how much its lines are indented. */
  readonly block?: { readonly headerEnd: number; readonly indent: number };
}

export interface SyntaxMember {
  /** Where the text before it ends, but for comments. */
  readonly previous: number;
  /** At its key, its dash or, in brackets, its value. */
  readonly start: number;
  /** After its colon or dash. */
  readonly lead: number;
  readonly key?: { readonly name: string; readonly node: SyntaxNode };
  readonly value: SyntaxNode;
}

const GAP = /(?:\s+|#.*)*/y;
const BLOCK_HEADER = /[|>][-+\d]*/y;
const NO_MEMBERS: readonly SyntaxMember[] = [];

/** The first place from here on that is neither a space nor a comment. */
export function pastGap(text: string, from: number): number {
  GAP.lastIndex = from;
  GAP.test(text);
  return GAP.lastIndex;
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}

export function startsLine(text: string, offset: number): boolean {
  return text.slice(lineStart(text, offset), offset).trim() === '';
}

/** The parser tells where values are, and not where dashes, colons and closing brackets are, so those are sought between. */
export function syntaxTree(text: string, events: readonly Event[]): SyntaxNode {
  const anchors = new Map<string, SyntaxNode>();
  let next = 1;
  let cursor = 0;

  function pass(mark: string): void {
    const at = pastGap(text, cursor);
    if (text[at] === mark) cursor = at + 1;
  }

  function readScalar({ style, valueStart, valueEnd, indent, chomping, tagStart }: ScalarEvent): SyntaxNode {
    const hasTag = tagStart >= 0;
    if (style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK) {
      const start = pastGap(text, cursor);
      BLOCK_HEADER.lastIndex = start;
      const headerEnd = start + (BLOCK_HEADER.exec(text)?.[0].length ?? 0);
      const lines = text.slice(valueStart, valueEnd).replace(/\n$/, '').split('\n');
      const isBlank = (line: string): boolean => line.length <= Math.max(indent, 0) && line.trim() === '';
      const kept = chomping === CHOMPING_MODE.KEEP ? lines.length : lines.findLastIndex((line) => !isBlank(line)) + 1;
      const end =
        valueEnd === valueStart || kept === 0 ? headerEnd : valueStart + lines.slice(0, kept).join('\n').length;
      return { kind: 'scalar', start, end, members: NO_MEMBERS, hasTag, block: { headerEnd, indent } };
    }
    if (valueStart < 0) return { kind: 'scalar', start: cursor, end: cursor, members: NO_MEMBERS, hasTag };
    const quote = Number(style !== SCALAR_STYLE.PLAIN);
    return { kind: 'scalar', start: valueStart - quote, end: valueEnd + quote, members: NO_MEMBERS, hasTag };
  }

  function readMember(isPair: boolean, isFlow: boolean): SyntaxMember {
    if (isFlow) pass(',');
    const previous = cursor;
    const start = pastGap(text, cursor);
    if (!isPair) {
      if (!isFlow) pass('-');
      return { previous, start, lead: isFlow ? start : cursor, value: read() };
    }
    const event = events[next];
    const node = read();
    const name = event?.type === EVENT_ID.SCALAR ? getScalarValue(text, event) : text.slice(node.start, node.end);
    pass(':');
    return { previous, start, lead: cursor, key: { name, node }, value: read() };
  }

  function read(): SyntaxNode {
    const event = events[next++];
    if (event === undefined || !('anchorStart' in event))
      return { kind: 'scalar', start: cursor, end: cursor, members: NO_MEMBERS };
    const anchor = text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      cursor = event.anchorEnd;
      const target = anchors.get(anchor);
      return { kind: 'alias', start: event.anchorStart - 1, end: cursor, members: NO_MEMBERS, target };
    }
    cursor = Math.max(cursor, event.anchorEnd, event.tagEnd);
    let node: SyntaxNode;
    if (event.type === EVENT_ID.SCALAR) node = readScalar(event);
    else {
      const isMapping = event.type === EVENT_ID.MAPPING;
      const isFlow = event.style === COLLECTION_STYLE.FLOW;
      // The pair in `[a: b]` is a mapping without brackets.
      const hasBrackets = isFlow && text[event.start] === (isMapping ? '{' : '[');
      if (hasBrackets) cursor = event.start + 1;
      else if (cursor === 0) cursor = event.start;
      const members: SyntaxMember[] = [];
      while (events[next]?.type !== EVENT_ID.POP) members.push(readMember(isMapping, isFlow));
      next += 1;
      if (hasBrackets) {
        pass(',');
        pass(isMapping ? '}' : ']');
      }
      node = { kind: isMapping ? 'mapping' : 'list', start: event.start, end: cursor, members, isFlow };
    }
    cursor = node.end;
    if (anchor !== '') anchors.set(anchor, node);
    return node;
  }

  return read();
}
