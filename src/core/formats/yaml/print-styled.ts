// New members as text, in their own style and with the indentation of the document that takes them in.
import { isMapping, Spelled } from '../../model/document.js';
import { printJson } from './print.js';
import { type Style, Styled, unmarked } from './styled.js';

export interface Manner {
  readonly isJson: boolean;
  /** One level of indentation, and that of a list's dashes under its key. */
  readonly step: string;
  readonly listStep: string;
  /** Whether a text may be written as a `|` or `>` block. */
  readonly allowsBlocks: boolean;
}

/** A key with its value, or an item. */
export type NewMember = readonly [key: string | undefined, value: unknown];

const PLAIN = /^[\p{L}_<](?:[\p{L}\p{N}_ ./()<>=-]*[\p{L}\p{N}_.)<])?$/u;
/** What YAML 1.1 reads as something else, since many tools still read that. */
const NOT_TEXT = /^(y|n|yes|no|on|off|true|false|null|<<?)$/i;

const styleOf = (value: unknown): Style => (value instanceof Styled ? value.style : {});

export const indented = (lines: readonly string[], indent: string): string[] =>
  lines.map((line) => (line === '' ? line : indent + line));

function membersOf(marked: unknown): NewMember[] {
  const value = unmarked(marked);
  if (Array.isArray(value)) return value.map((item) => [undefined, item]);
  return isMapping(value) ? Object.entries(value) : [];
}

function printText(value: string, written: string | undefined, isFlow: boolean, { isJson }: Manner): string {
  if (isJson) return JSON.stringify(value);
  if (written !== undefined && !(isFlow && /^(?!["'])(\?|.*[,:[\]{}])/.test(written))) return written;
  if (PLAIN.test(value) && !NOT_TEXT.test(value)) return value;
  return JSON.stringify(value).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A value in brackets: on one line or, given the indentation of its first, with a line for each member. */
export function printFlow(marked: unknown, manner: Manner, indent?: string, isWithin = true): string {
  const value = unmarked(marked);
  const { text, padding = Array.isArray(value) || manner.isJson ? '' : ' ' } = styleOf(marked);
  if (typeof value === 'string') return printText(value, text, isWithin, manner);
  if (value instanceof Spelled) return manner.isJson ? printJson(value).trim() : value.spelling;
  if (value === null) return manner.isJson ? 'null' : (text ?? 'null');
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const inner = indent === undefined ? undefined : indent + manner.step;
  const members = membersOf(value).map((member) => printFlowMember(member, manner, inner));
  if (members.length === 0) return `${open}${close}`;
  if (inner === undefined) return `${open}${padding}${members.join(', ')}${padding}${close}`;
  return `${open}\n${inner}${members.join(`,\n${inner}`)}\n${indent}${close}`;
}

export function printFlowMember([key, value]: NewMember, manner: Manner, indent?: string): string {
  const lead = key === undefined ? '' : `${printText(key, styleOf(value).key, true, manner)}: `;
  return lead + printFlow(value, manner, indent);
}

/** What follows a colon or a dash on its line, and the lines after it, indented from the key's or the dash's column. */
export function printBlock(marked: unknown, manner: Manner, isItem: boolean): { head: string; body: string[] } {
  const { block, padding } = styleOf(marked);
  const members = membersOf(marked);
  const step = isItem ? '  ' : manner.step;
  if (block && manner.allowsBlocks) return { head: ` ${block.header}`, body: indented(block.lines, step) };
  if (members.length === 0 || padding !== undefined)
    return { head: ` ${printFlow(marked, manner, undefined, false)}`, body: [] };
  const lines = members.flatMap((member) => printBlockMember(member, manner));
  return { head: '', body: indented(lines, !isItem && Array.isArray(unmarked(marked)) ? manner.listStep : step) };
}

export function printBlockMember([key, value]: NewMember, manner: Manner): string[] {
  const { above = [], beside = '', key: written } = styleOf(value);
  const { head, body } = printBlock(value, manner, key === undefined);
  if (key !== undefined) return [...above, `${printText(key, written, false, manner)}:${head}${beside}`, ...body];
  const [first = '', ...rest] = body;
  if (head !== '' || beside !== '' || first.startsWith('  #')) return [...above, `-${head}${beside}`, ...body];
  return [...above, `-${first.slice(1)}`, ...rest];
}
