// Regular expressions for rows of valid JSON. One finds a row's end in half the time that parsing takes.
import { membersAt } from './json-text.js';

export const SPACE = '[ \\t]*';
/** Half of a surrogate pair, and a number that no double holds, are left to the parsers. */
const ESCAPE = String.raw`\\(?:["\\/bfnrt]|u(?![dD][89a-fA-F])[\da-fA-F]{4}|u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2})`;
const STRING = String.raw`"[^"\\\x00-\x1f]*(?:${ESCAPE}[^"\\\x00-\x1f]*)*"`;
const INTEGER = String.raw`-?(?:0|[1-9]\d*)`;
const NUMBER = String.raw`${INTEGER}(?:\.\d+)?(?:[eE][+-]?\d\d?)?`;
export const SCALAR = `${STRING}|${NUMBER}|null|true|false`;
/** DuckDB would round a longer fraction. */
const SHORT_SCALAR = String.raw`${STRING}|${INTEGER}(?![\d.eE])|(?![-+\d.eE]{17})${NUMBER}|null|true|false`;
const listOf = (item: string, end: string): string => `(?:${item}${SPACE}(?:,${SPACE}(?!${end})|(?=${end})))*${end}`;
const objectOf = (value: string): string => `\\{${SPACE}${listOf(`${STRING}${SPACE}:${SPACE}(?:${value})`, '\\}')}`;
const nesting = (scalar: string, value = scalar): string =>
  `${scalar}|${objectOf(value)}|\\[${SPACE}${listOf(`(?:${value})`, '\\]')}`;
const SHORT_NESTED = nesting(SHORT_SCALAR, nesting(SHORT_SCALAR));

/** To the depth that most rows have. */
export const ANY_ROW = new RegExp(objectOf(nesting(SCALAR, nesting(SCALAR))), 'y');

/** V8 refuses a pattern that is much longer. */
const LONGEST_PATTERN = 30_000;

/** The rows that have just these keys, in this order. Where all of a stream's do, its file is read in one pass. */
export interface Shape {
  readonly keys: readonly string[];
  readonly pattern: RegExp;
}

export function shapeOf(row: string): Shape | undefined {
  const members = [...membersAt(row)];
  const keys = members.map(({ key }) => key);
  const parts = members.map(({ key, start, end }) => {
    const name = JSON.stringify(key).replace(
      /[^\w"]/g,
      (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    return `${name}${SPACE}:${SPACE}(?:${/^\s*[{[]/.test(row.slice(start, end)) ? SHORT_NESTED : SHORT_SCALAR})${SPACE}`;
  });
  const source = `\\{${SPACE}${parts.join(`,${SPACE}`)}\\}`;
  const isPlain = new Set(keys).size === keys.length && keys.every((key) => !/\p{Surrogate}/u.test(key));
  return isPlain && source.length <= LONGEST_PATTERN ? { keys, pattern: new RegExp(source, 'y') } : undefined;
}
