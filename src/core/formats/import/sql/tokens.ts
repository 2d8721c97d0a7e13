// One token of SQL at a time, in any of the dialects.
import { formatPosition } from '../../../diagnostics/position.js';
import { unreadable } from '../ledger.js';
import { type Dialect, escapesWithBackslash } from './dialect.js';

export interface Script {
  readonly text: string;
  readonly file: string;
  readonly dialect: Dialect;
}

export interface Token {
  /** A `name` is in quotes of any kind but single ones. A `group` is a pair of brackets. */
  readonly kind: 'word' | 'name' | 'text' | 'number' | 'symbol' | 'space' | 'group';
  /** Without its quotes and escapes. Of a group, its opening bracket. */
  readonly value: string;
  readonly start: number;
  readonly end: number;
  readonly items?: readonly Token[];
}

const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', 0: '\0', '%': '\\%', _: '\\_' };

// MySQL runs what stands in `/*!50003 … */`, so only its marks are space. A backslash starts a command of psql.
const SPACE = /\s+|--.*|\/\*!\d*|\*\/|(?<=^|\n)(?:\\|#(?!\w)).*/y;
const QUOTE = /(?:[ENR]|_utf8\w{0,3}|_latin1|_binary)?('''(?=[^'])|"""(?=[^"])|['"`])/iy;
const DOLLAR_QUOTE = /\$(?:[\p{L}_][\p{L}\d_]{0,62})?\$/uy;
const BRACKETED_NAME = /(?<!\barray ?)\[(?!\d*\]|')((?:[^[\]\n]|\]\]){1,128})\]/iy;
const PLAIN = [
  ['number', /(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?(?![\p{L}\d_])/iuy],
  ['word', /[\p{L}\d_@#][\p{L}\p{M}\d_$]*/uy],
  ['symbol', /::|<>|[<>!]=|!?~~?\*?|[\s\S]/y],
] as const;

export function placeOf({ text, file }: Script, offset: number): string {
  const lines = text.slice(0, offset).split('\n');
  return formatPosition({ file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 });
}

export function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

export function tokenAt(script: Script, start: number): Token {
  const { text, dialect } = script;
  const token = (kind: Token['kind'], value: string, end: number): Token => ({ kind, value, start, end });
  const takesHash = (dialect === 'mysql' || dialect === 'bigquery') && text[start] === '#';
  const space = matchAt(takesHash ? /.*/y : SPACE, text, start);
  if (space) return token('space', '', start + space[0].length);
  if (text.startsWith('/*', start)) return token('space', '', commentEnd(script, start));

  const quote = matchAt(QUOTE, text, start);
  if (quote) return quoted(script, start, quote[0], quote[1] ?? '');
  const tag = matchAt(DOLLAR_QUOTE, text, start)?.[0];
  if (tag) {
    const close = text.indexOf(tag, start + tag.length);
    if (close < 0) throw neverClosed(script, start, tag);
    return token('text', text.slice(start + tag.length, close), close + tag.length);
  }
  const bracketed = matchAt(BRACKETED_NAME, text, start);
  if (bracketed) return token('name', (bracketed[1] ?? '').replaceAll(']]', ']'), start + bracketed[0].length);
  for (const [kind, pattern] of PLAIN) {
    const value = matchAt(pattern, text, start)?.[0];
    if (value) return token(kind, value, start + value.length);
  }
  return token('space', '', text.length);
}

export function neverClosed(script: Script, start: number, mark: string): Error {
  return unreadable(placeOf(script, start), `This ${mark} is never closed. Close it, or check that the file is SQL.`);
}

/** Comments nest in Postgres and SQL Server. Elsewhere `/*` may stand in one, as in a path. */
function commentEnd(script: Script, start: number): number {
  const nests = script.dialect === 'standard' || script.dialect === 'sqlserver';
  const marks = nests ? /\*\/|(?<=\s)\/\*/g : /\*\//g;
  let [depth, offset] = [1, start + 2];
  while (depth > 0) {
    const mark = matchAt(marks, script.text, offset);
    if (!mark) throw neverClosed(script, start, 'comment');
    depth += mark[0] === '/*' ? 1 : -1;
    offset = mark.index + 2;
  }
  return offset;
}

function quoted(script: Script, start: number, opening: string, written: string): Token {
  const { text, dialect } = script;
  const prefix = opening.slice(0, -written.length).toUpperCase();
  const quote = dialect === 'bigquery' ? written : written.charAt(0);
  const escapes = prefix === 'E' || (prefix !== 'R' && quote !== '`' && escapesWithBackslash(dialect));
  let value = '';
  for (let at = start + prefix.length + quote.length; at < text.length; at += 1) {
    const [character, next = ''] = [text.charAt(at), text[at + 1]];
    // Where no clue gave the dialect away, `'it\'s'` still can only be meant in one way.
    if (character === '\\' && (escapes || (next === "'" && /[a-z]/.test(text.charAt(at + 2))))) {
      value += ESCAPES[next] ?? next;
      at += 1;
    } else if (!text.startsWith(quote, at)) value += character;
    else if (next === quote) value += text.charAt(++at);
    else return { kind: quote.startsWith("'") ? 'text' : 'name', value, start, end: at + quote.length };
  }
  throw neverClosed(script, start, 'quote');
}
