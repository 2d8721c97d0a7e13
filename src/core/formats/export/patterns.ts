// A pattern for another engine, or undefined where that engine would match other text. All start from the RE2
// translation, which spells out what engines disagree on and leaves few constructs.

import { compilePattern } from '../../model/pattern.js';
import { toRe2 } from '../../sql/duckdb/re2.js';

const TOKEN = /\\x\{\w+\}|\\[pP]\{\w+\}|\\.|\{\d+,\d*\}|\(\?i\)|./gs;
const CLASSES: Readonly<Record<string, string>> = { d: '0-9', w: '0-9A-Za-z_' };
const SHORT_REPEATS: Readonly<Record<string, string>> = { '{0,}': '*', '{1,}': '+', '{0,1}': '?' };
const POSTGRES_MOST_REPEATS = 255;

function compiled(pattern: string): RegExp | undefined {
  try {
    return compilePattern(pattern);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function respelled(
  pattern: string,
  spell: (token: string, isInClass: boolean) => string | undefined,
): string | undefined {
  const expression = compiled(pattern);
  const re2 = expression && toRe2(expression);
  if (re2 === undefined) return undefined;
  let isInClass = false;
  const tokens = (re2.match(TOKEN) ?? []).map((token) => {
    if (token === '[' || token === ']') isInClass = token === '[';
    const literal = String.fromCodePoint(Number.parseInt(hexOf(token) ?? '0', 16));
    if (!/[ -~]/.test(literal)) return spell(token, isInClass);
    return (isInClass ? /[-\\^[\]]/ : /[\\^$.*+?()[\]{}|]/).test(literal) ? `\\${literal}` : literal;
  });
  if (tokens.includes(undefined)) return undefined;
  return tokens.map((token = '') => SHORT_REPEATS[token] ?? token.replace(/^\{(\d+),\1\}$/, '{$1}')).join('');
}

function hexOf(token: string): string | undefined {
  return /^\\x\{(\w+)\}$/.exec(token)?.[1];
}

export function duckdbPattern(pattern: string): string | undefined {
  // `[:` would open a POSIX class.
  return respelled(pattern, (token) => token)?.replaceAll('[:', '[\\:');
}

/** Postgres takes `\d`, `\w`, word edges and case from the locale, and has no Unicode properties. */
export function postgresPattern(pattern: string): string | undefined {
  const spelled = respelled(pattern, (token, isInClass) => {
    const hex = hexOf(token);
    if (hex) return hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`;
    if (/^\{/.test(token)) return token.split(/\D/).some((count) => +count > POSTGRES_MOST_REPEATS) ? undefined : token;
    if (!/^(\\|\(\?i)/.test(token)) return token;
    const members = CLASSES[token.slice(1).toLowerCase()];
    const isNegated = token !== token.toLowerCase();
    if (isInClass) return isNegated ? undefined : members;
    return members && `[${isNegated ? '^' : ''}${members}]`;
  });
  // Each of these would open a class of POSIX.
  return spelled?.replace(/\[([:.=])/g, '[\\$1');
}

/** JSON Schema reads a pattern with the `u` flag, which refuses such escapes as `\-`, and with no other flag. */
export function unicodePattern(pattern: string): string | undefined {
  const expression = compiled(pattern);
  if (expression === undefined || expression.ignoreCase) return undefined;
  return expression.unicode ? pattern : respelled(pattern, (token) => token.replace('\\x', '\\u'));
}
