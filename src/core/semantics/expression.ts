// A contract's expression as SQL that means the same on every engine.
import { FluidError } from '../diagnostics/errors.js';
import { call, join, name, type Sql, sql, text, verbatim } from '../sql/sql.js';
import { nameIn, type Token, tokenize, valueNamedAt } from '../sql/tokens.js';

/** A column of one of these names needs quotes, unless it stands alone. */
const KEYWORDS = new Set(
  'and between by case distinct else end false filter from group in interval is like not null or order over partition then true when where within'.split(
    ' ',
  ),
);
const MEANS = ['avg', 'mean'];
const CLOSERS = new Map([
  ['(', ')'],
  ['[', ']'],
  ['case', 'end'],
]);

export interface Translated {
  readonly sql: Sql;
  /** Whether it is one name and no more. */
  readonly isBare: boolean;
  /** Whether it divides or averages, and so is no longer exact. */
  readonly isQuotient: boolean;
}

export interface Names {
  /** What a name stands for. Undefined leaves it to the engine. */
  resolve(name: string): Sql | undefined;
  /** Whether a name may stand before a dot as the table's own. */
  isTable?(name: string): boolean;
}

/** It never truncates, and is null where the divisor is 0. */
export const divisor = (value: Sql): Sql => sql`nullif(${call('fractional', value)}, 0)`;

/** `label` is what messages call the expression's owner. */
export function translate(source: string, names: Names, label: string): Translated {
  const tokens = withoutTable(tokenize(source.trim().replace(/;$/, '')), names);
  const solid = tokens.filter(({ kind }) => kind !== 'space');
  const words = solid.map(({ source: each }) => each.toLowerCase());
  const refuse = (problem: string): never => {
    throw new FluidError('invalid-contract', `${label} ${problem}`);
  };
  if (solid.length === 0) refuse('has no expression.');
  // A subquery could read the table beneath the policy.
  if (words.some((word, at) => word === 'select' || (words[at - 1] === '(' && /^(from|table|with|pivot)$/.test(word))))
    refuse('holds a subquery. An expression can use only its own row; join other datasets through entities.');
  if (words.includes('{') && words[words.indexOf('{') + 1] === '{') refuse('holds a template. Write it as plain SQL.');

  const wordAt = (at: number): string => tokens[at]?.source.toLowerCase() ?? '';
  const skip = (at: number): number => (tokens[at]?.kind === 'space' ? skip(at + 1) : at);

  /** Where the token, or the brackets or CASE that it opens, ends. */
  function pieceEnd(start: number): number {
    const closer = CLOSERS.get(wordAt(start));
    if (closer === undefined || solid.length === 1) return start + 1;
    let at = start + 1;
    while (wordAt(at) !== closer)
      at = at < tokens.length ? pieceEnd(at) : refuse(`lacks a closing ${closer.toUpperCase()}.`);
    return at + 1;
  }

  /** Where the operand that starts here ends, with all that binds to it more tightly than a division. */
  function operandEnd(start: number): number {
    const first = skip(start);
    if (['+', '-'].includes(wordAt(first))) return operandEnd(first + 1);
    for (let end = pieceEnd(first); ; ) {
      const next = skip(end);
      if (['^', '**'].includes(wordAt(next))) return operandEnd(next + 1);
      if (['.', '::'].includes(wordAt(next))) end = skip(next + 1) + 1;
      else if (/^(\(|\[|filter|over|within|group|precision)$/.test(wordAt(next))) end = pieceEnd(next);
      else return Math.min(end, tokens.length);
    }
  }

  function pieceAt(token: Token, at: number): Sql {
    const named = valueNamedAt(tokens, at);
    const isKeyword = solid.length > 1 && KEYWORDS.has(wordAt(at));
    const resolved = named === undefined || isKeyword ? undefined : names.resolve(named);
    if (resolved) return resolved;
    if (token.kind === 'name') return name(nameIn(token) ?? '');
    // Spark would read a backslash as an escape, and two quotes as two texts.
    return /^'.*'$/s.test(token.source)
      ? text(token.source.slice(1, -1).replaceAll("''", "'"))
      : verbatim(token.source);
  }

  function between(start: number, end: number): Sql {
    const pieces: Sql[] = [];
    for (let at = start, token = tokens[at]; token && at < end; token = tokens[at]) {
      if (token.source === '/' || token.source === '%') {
        const stop = operandEnd(at + 1);
        const operand = between(skip(at + 1), stop);
        pieces.push(token.source === '/' ? sql`/ ${divisor(operand)}` : sql`% nullif(${operand}, 0)`);
        at = stop;
      } else if (MEANS.includes(wordAt(at)) && wordAt(skip(at + 1)) === '(') {
        const stop = pieceEnd(skip(at + 1));
        const first = skip(skip(at + 1) + 1);
        const operand = ['distinct', 'all'].includes(wordAt(first)) ? skip(first + 1) : first;
        pieces.push(verbatim(token.source), between(at + 1, operand));
        pieces.push(sql`${call('averageable', between(operand, stop - 1))})`);
        at = stop;
      } else pieces.push(pieceAt(token, at++));
    }
    return join(pieces, '');
  }

  for (let at = 0; at < tokens.length; at = pieceEnd(at))
    if ([')', ']', ';', ','].includes(wordAt(at))) refuse(`is not one expression: it has a stray "${wordAt(at)}".`);
  const whole = between(0, tokens.length);
  return {
    sql: solid.length === 1 ? whole : sql`(${whole})`,
    isBare: solid.length === 1,
    isQuotient: words.includes('/') || words.some((word, at) => MEANS.includes(word) && words[at + 1] === '('),
  };
}

/** `orders.total` is `total`, since the table may go by another name in the query. */
function withoutTable(tokens: readonly Token[], { isTable }: Names): Token[] {
  const qualifies = (at: number): boolean => {
    const named = tokens[at] && nameIn(tokens[at]);
    return (
      named !== undefined && tokens[at + 1]?.source === '.' && tokens[at - 1]?.source !== '.' && !!isTable?.(named)
    );
  };
  return tokens.filter((_, at) => !qualifies(at) && !qualifies(at - 1));
}
