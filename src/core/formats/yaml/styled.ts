// Values that are on their way into a document, with how they were written where they come from.
import { isMapping, type Mapping, Spelled } from '../../model/document.js';
import { readEvents } from './events.js';
import { plainText } from './parse.js';
import { lineEnd, pastGap, type SyntaxMember, type SyntaxNode, syntaxTree } from './syntax-tree.js';

export interface Style {
  /** The comments on the lines before it, and the one at the end of its first line. */
  readonly above?: readonly string[];
  readonly beside?: string | undefined;
  readonly key?: string | undefined;
  /** A single value that takes one line, with its quotes. */
  readonly text?: string;
  /** A `|` or `>` text: its header, and its lines without their indentation. */
  readonly block?: { readonly header: string; readonly lines: readonly string[] };
  /** For what stands in brackets on one line: the space inside them. */
  readonly padding?: string;
}

/** Marks a member as new, or as taking the place of the one that was there. What it holds may be marked too. */
export class Styled {
  readonly value: unknown;
  readonly style: Style;

  constructor(value: unknown, style: Style = {}) {
    this.value = value instanceof Styled ? value.value : value;
    this.style = style;
  }
}

export const unmarked = (value: unknown): unknown => (value instanceof Styled ? value.value : value);

function mapMembers(mapping: Mapping, change: (value: unknown, key: string) => unknown): Mapping {
  return Object.fromEntries(Object.entries(mapping).map(([key, value]) => [key, change(value, key)]));
}

export function withoutStyles(marked: unknown): unknown {
  const value = unmarked(marked);
  if (Array.isArray(value)) return value.map(withoutStyles);
  return isMapping(value) ? mapMembers(value, withoutStyles) : value;
}

/** JSON holds `01234` and `.inf` as text. */
function isSameScalar({ value, spelling }: Spelled, other: unknown): boolean {
  if (!(other instanceof Spelled)) return other === spelling && /^-?0\d|inf|nan/i.test(spelling);
  return spelling === other.spelling || (value === other.value && Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER);
}

/** Whether two values mean the same, in whatever style and order of keys. */
export function isSameValue(one: unknown, other: unknown): boolean {
  const [a, b] = [unmarked(one), unmarked(other)];
  if (a === b) return true;
  if (a instanceof Spelled) return isSameScalar(a, b);
  if (b instanceof Spelled) return isSameScalar(b, a);
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => isSameValue(item, b[index]));
  if (!isMapping(a) || !isMapping(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && isSameValue(a[key], b[key]))
  );
}

function memberCalled(node: SyntaxNode | undefined, name: string): SyntaxMember | undefined {
  const { members = [] } = node?.target ?? node ?? {};
  const named = (wanted: string): SyntaxMember | undefined => members.find(({ key }) => key?.name === wanted);
  const merged = named('<<')?.value;
  return named(name) ?? (merged && memberCalled(merged, name));
}

/** The document of a text, with each member marked with its style. The comments that head the file belong to none. */
export function withStyles(document: unknown, written: string): Styled {
  const { text, events } = readEvents(plainText(written));
  const oneLine = ({ start, end, hasTag, kind }: SyntaxNode): string | undefined => {
    const source = text.slice(start, end);
    return hasTag || kind === 'alias' || source.includes('\n') ? undefined : source;
  };

  function lookOf(node: SyntaxNode): Style {
    const source = oneLine(node);
    if (node.isFlow) return source === undefined ? {} : { padding: source[1] === ' ' ? ' ' : '' };
    if (node.kind !== 'scalar') return {};
    if (node.block === undefined) return source ? { text: source } : {};
    const { headerEnd, indent } = node.block;
    const header = text.slice(node.start, headerEnd);
    const lines = text.slice(headerEnd, node.end).split('\n').slice(1);
    // The other headers give a meaning to the indentation, or to the blank lines, of the place that the text goes to.
    return /^[|>]-?$/.test(header) && lines.length > 0
      ? { block: { header, lines: lines.map((line) => line.slice(indent)) } }
      : {};
  }

  function styleOf({ previous, start, lead, key, value }: SyntaxMember): Style {
    const between = text.slice(previous, start).split('\n').slice(1, -1);
    const above = between.slice(between.findLastIndex((line) => line.trim() === '') + 1).map((line) => line.trim());
    const isNested = value.members.length > 0 && !value.isFlow;
    const head = isNested ? lead : (value.block?.headerEnd ?? value.end);
    const end = lineEnd(text, head);
    const rest = text.slice(head, end).replace(/^\s*,/, '');
    const beside = rest.includes('#') && pastGap(rest, 0) === rest.length ? rest : undefined;
    return { ...lookOf(value.target ?? value), above, beside, key: key && oneLine(key.node) };
  }

  function marked(value: unknown, node: SyntaxNode | undefined): unknown {
    const mark = (own: unknown, member: SyntaxMember | undefined): Styled =>
      new Styled(marked(own, member?.value), member && styleOf(member));
    if (Array.isArray(value)) return value.map((item, index) => mark(item, (node?.target ?? node)?.members[index]));
    return isMapping(value) ? mapMembers(value, (own, key) => mark(own, memberCalled(node, key))) : value;
  }

  // The quotes and brackets of JSON are no choice of its author's.
  return new Styled(marked(document, isJsonText(text) ? undefined : syntaxTree(text, events)));
}

export function isJsonText(text: string): boolean {
  if (!/^\s*\{/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
