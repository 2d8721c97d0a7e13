// The least changes to a text that make its document a wanted one.
import { isMapping, type Mapping } from '../../model/document.js';
import {
  indented,
  type Manner,
  type NewMember,
  printBlock,
  printBlockMember,
  printFlow,
  printFlowMember,
} from './print-styled.js';
import { isSameValue, Styled, unmarked } from './styled.js';
import { lineEnd, lineStart, pastGap, type SyntaxMember, type SyntaxNode, startsLine } from './syntax-tree.js';

export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** A member, and the mapping or list that it is in. */
interface Place {
  readonly member: SyntaxMember;
  readonly parent: SyntaxNode;
}

const NEXT_COMMENT = /(?:\n[ \t]*)*\n( *)#.*/y;

/** In the order of the text. Of those at one place, the earlier comes first. */
export function splicesFor(
  text: string,
  root: SyntaxNode,
  document: unknown,
  wanted: unknown,
  manner: Manner,
): Splice[] {
  const splices: Splice[] = [];
  /** What each mapping and list that has been passed will hold, which is what an alias of it will stand for. */
  const future = new Map<SyntaxNode | undefined, unknown>();
  const insert = (start: number, added: string): void => {
    if (added !== '') splices.push({ start, end: start, text: added });
  };
  const columnOf = (offset: number): string => ' '.repeat(offset - lineStart(text, offset));
  const indentOf = (offset: number): string => /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? '';
  const asLines = (lines: readonly string[], indent: string): string =>
    indented(lines, indent)
      .map((line) => `\n${line}`)
      .join('');

  /** The end of a line, or of the comments under it that are indented as parts of it. */
  function endWithin(offset: number, indent: string): number {
    for (let end = lineEnd(text, offset); ; end = NEXT_COMMENT.lastIndex) {
      NEXT_COMMENT.lastIndex = end;
      if ((NEXT_COMMENT.exec(text)?.[1] ?? '').length <= indent.length) return end;
    }
  }

  function replace({ member, parent }: Place, value: unknown): void {
    const { start, lead, key, value: node } = member;
    if (parent.isFlow) {
      const printed = printFlow(value, manner, startsLine(text, start) ? indentOf(start) : undefined);
      const gap = node.start < node.end ? '' : text[lead - 1] === ':' ? ' ' : ': ';
      splices.push({ start: node.start, end: node.end, text: gap + printed });
      return;
    }
    const indent = columnOf(start);
    const { head, body } = printBlock(value, manner, key === undefined);
    if (node.members.length > 0 && !node.isFlow) {
      const from = node.members[0]?.previous ?? lead;
      insert(from, head);
      const first = Math.min(lineEnd(text, from), node.start);
      splices.push({ start: first, end: lineEnd(text, node.end), text: asLines(body, indent) });
      return;
    }
    const before = text.slice(lead, node.start).replace(/[ \t]+$/, '');
    const isOnOwnLine = before.endsWith('\n');
    splices.push({ start: isOnOwnLine && head ? node.start - 1 : lead + before.length, end: node.end, text: head });
    insert(body.length > 0 ? endWithin(node.end, indent) : node.end, asLines(body, indent));
  }

  function addInBrackets({ start, end, members }: SyntaxNode, before: NewMember[], after: NewMember[]): void {
    const [first, last] = [members[0], members.at(-1)];
    const inline = (some: NewMember[]): string[] => some.map((each) => printFlowMember(each, manner));
    if (first === undefined || last === undefined) {
      insert(start + 1, inline([...before, ...after]).join(', '));
      return;
    }
    const indent = startsLine(text, first.start) ? indentOf(first.start) : undefined;
    const printed = (some: NewMember[]): string[] => some.map((each) => printFlowMember(each, manner, indent));
    const gap = indent === undefined ? ' ' : `\n${indent}`;
    const leading = printed(before).map((each) => (indent === undefined ? `${each}, ` : `${gap}${each},`));
    insert(indent === undefined ? first.start : lineEnd(text, start), leading.join(''));
    if (after.length === 0) return;
    const added = printed(after).join(`,${gap}`);
    const comma = pastGap(text, last.value.end);
    const hasComma = text[comma] === ',';
    // A comment stays with the member that it stands beside.
    const rest = lineEnd(text, hasComma ? comma : last.value.end);
    if (indent === undefined || rest >= end) insert(last.value.end, `,${gap}${added}`);
    else {
      insert(last.value.end, hasComma ? '' : ',');
      insert(rest, `${gap}${added}${hasComma ? ',' : ''}`);
    }
  }

  function add(node: SyntaxNode, before: NewMember[], after: NewMember[]): void {
    const [first] = node.members;
    if (before.length + after.length === 0) return;
    if (node.isFlow || first === undefined) {
      // The pair in `[a: b]` needs brackets to hold another.
      const isBare = node.kind === 'mapping' && text[node.start] !== '{';
      insert(node.start, isBare ? '{' : '');
      addInBrackets(node, before, after);
      insert(node.end, isBare ? '}' : '');
      return;
    }
    const indent = columnOf(first.start);
    const lines = (some: NewMember[]): string =>
      asLines(
        some.flatMap((each) => printBlockMember(each, manner)),
        indent,
      );
    // The comments above the first item stay with it.
    if (startsLine(text, first.start)) insert(lineEnd(text, first.previous), lines(before));
    else if (before.length > 0) insert(first.start, `${lines(before).trimStart()}\n${indent}`);
    insert(endWithin(node.end, indent), lines(after));
  }

  /** What a mapping's `<<` will give it under a key. */
  function inherited(node: SyntaxNode, now: Mapping, name: string): unknown {
    const merged = node.members.find(({ key }) => key?.name === '<<')?.value;
    const sources = merged?.kind === 'list' ? merged.members.map(({ value }) => value) : [merged];
    const holders = [...sources.map((source) => source?.target && unmarked(future.get(source.target))), now];
    return holders.filter(isMapping).find((holder) => Object.hasOwn(holder, name))?.[name];
  }

  function visitMapping(node: SyntaxNode, now: Mapping, next: Mapping): void {
    const written = new Set<string>();
    for (const member of node.members) {
      const name = member.key?.name ?? '';
      written.add(name);
      if (Object.hasOwn(next, name)) visit({ member, parent: node }, now[name], next[name]);
    }
    const isLacking = ([name, value]: [string, unknown]): boolean =>
      !written.has(name) && !isSameValue(inherited(node, now, name), value);
    add(node, [], Object.entries(next).filter(isLacking));
  }

  function visitList(node: SyntaxNode, now: readonly unknown[], next: readonly unknown[]): void {
    const skipped = Math.max(
      next.findIndex((item) => !(item instanceof Styled)),
      0,
    );
    for (const [index, member] of node.members.entries())
      visit({ member, parent: node }, now[index], next[skipped + index]);
    const items = (some: readonly unknown[]): NewMember[] => some.map((item) => [undefined, item]);
    add(node, items(next.slice(0, skipped)), items(next.slice(skipped + now.length)));
  }

  /** An alias that is to differ from its anchor: a mapping builds on it where it can, and all else is written out. */
  function apartFrom({ start, end }: SyntaxNode, anchored: unknown, next: unknown): unknown {
    const [base, own] = [unmarked(anchored), unmarked(next)];
    if (!isMapping(base) || !isMapping(own) || !Object.keys(base).every((key) => Object.hasOwn(own, key))) return next;
    const differing = Object.entries(own).filter(([key, value]) => !isSameValue(base[key], value));
    return Object.fromEntries([['<<', new Styled('', { key: '<<', text: text.slice(start, end) })], ...differing]);
  }

  function visit(place: Place, now: unknown, next: unknown): void {
    const node = place.member.value;
    if (node.kind === 'alias') {
      const anchored = future.get(node.target);
      if (!isSameValue(future.has(node.target) ? anchored : now, next) || isGone(node.target))
        replace(place, apartFrom(node, anchored, next));
      return;
    }
    const isBare = node.members.length === 0 && !text.slice(node.start, node.end).includes('#');
    if (next instanceof Styled || (isBare && next !== now)) {
      gone.push(node);
      replace(place, next);
    } else if (isMapping(now) && isMapping(next)) visitMapping(node, now, next);
    else if (Array.isArray(now) && Array.isArray(next)) visitList(node, now, next);
    future.set(node, next);
  }

  /** The values that are replaced. An anchor within one goes with it. */
  const gone: SyntaxNode[] = [];
  const isGone = (anchored: SyntaxNode | undefined): boolean =>
    !future.has(anchored) && gone.some(({ start, end }) => anchored && start <= anchored.start && anchored.end <= end);

  if (isMapping(document) && isMapping(wanted)) visitMapping(root, document, wanted);
  return splices.sort((a, b) => a.start - b.start || a.end - b.end);
}
