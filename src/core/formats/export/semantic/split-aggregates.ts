// An expression such as `SUM(a) / COUNT(*)`, as aggregates and the arithmetic between them.
import type { Aggregation, SemanticMeasure } from '../../../model/semantic-model.js';
import { nameIn, quoted, type Token, tokenize, valueNamedAt } from '../../../sql/tokens.js';

export interface Call extends Pick<SemanticMeasure, 'aggregation' | 'percentile' | 'expression'> {
  readonly filter?: string | undefined;
}

export interface Split {
  /** It names each call by its key. */
  readonly formula: string;
  /** One whose function is none of the eight aggregations is kept whole. */
  readonly calls: ReadonlyMap<string, Call>;
}

const PLAIN = new Map<string, Aggregation>([
  ...(['sum', 'avg', 'count', 'min', 'max'] as const).map((each) => [each, each] as const),
  ['mean', 'avg'],
]);
const SHARE = /^(0?\.\d+|0|1(\.0*)?)$/;

const spelled = (tokens: readonly Token[]): string =>
  tokens
    .map(({ source }) => source)
    .join('')
    .trim();

interface Written {
  readonly name: string;
  readonly inner: string;
  /** What stands in the brackets of FILTER, WITHIN GROUP and OVER. */
  readonly clauses: ReadonlyMap<string, string>;
  readonly end: number;
}

/** The call that starts at a token, if one does. */
function callAt(tokens: readonly Token[], start: number): Written | undefined {
  const skip = (at: number): number => (tokens[at]?.kind === 'space' ? skip(at + 1) : at);
  const wordAt = (at: number): string => tokens[at]?.source.toLowerCase() ?? '';
  function brackets(open: number): { inner: string; end: number } | undefined {
    if (wordAt(open) !== '(') return undefined;
    for (let at = open, depth = 0; at < tokens.length; at++) {
      depth += Number(wordAt(at) === '(') - Number(wordAt(at) === ')');
      if (depth === 0) return { inner: spelled(tokens.slice(open + 1, at)), end: at + 1 };
    }
    return undefined;
  }
  const isFunction = tokens[start]?.kind === 'word' && !/^(and|or|not|in|case|when|then|else)$/.test(wordAt(start));
  const own = isFunction ? brackets(skip(start + 1)) : undefined;
  if (own === undefined) return undefined;
  const clauses = new Map<string, string>();
  for (let { end } = own; ; ) {
    const word = wordAt(skip(end));
    const next = skip(skip(end) + 1);
    const clause = /^(filter|within|over)$/.test(word)
      ? brackets(word === 'within' ? skip(next + 1) : next)
      : undefined;
    if (clause === undefined) return { name: wordAt(start), inner: own.inner, clauses, end };
    clauses.set(word, clause.inner);
    end = clause.end;
  }
}

function understood({ name, inner, clauses }: Written): Call | undefined {
  if (clauses.has('over')) return undefined;
  const filter = clauses.get('filter')?.replace(/^where\b/i, '');
  const percentile = (expression = '', share = ''): Call | undefined =>
    SHARE.test(share) && expression !== ''
      ? { aggregation: 'percentile', expression, filter, percentile: { share, isDiscrete: name.endsWith('disc') } }
      : undefined;
  if (/^percentile_(cont|disc)$/.test(name))
    return percentile(/^order by (?!.*\bdesc$)(.*?)( asc)?$/is.exec(clauses.get('within') ?? '')?.[1], inner);
  const distinct = /^distinct\b(.*)/is.exec(inner)?.[1];
  if (distinct !== undefined)
    return name === 'count' ? { aggregation: 'count_distinct', expression: distinct, filter } : undefined;
  if (/^quantile_(cont|disc)$/.test(name)) return percentile(...(/^(.*), ?([^,]*)$/s.exec(inner)?.slice(1) ?? []));
  if (name === 'median')
    return { aggregation: name, expression: inner, filter, percentile: { share: '0.5', isDiscrete: false } };
  const aggregation = PLAIN.get(name);
  return aggregation && { aggregation, expression: /^\*?$/.test(inner) ? '1' : inner, filter };
}

/** `kindOf` tells the names of rows' values from those of other measures. */
export function splitAggregates(source: string, kindOf: (name: string) => 'value' | 'measure' | undefined): Split {
  const tokens = tokenize(source);
  const kinds = tokens.map((token, at) => {
    const call = callAt(tokens, at);
    if (call && understood(call)) return 'measure';
    const name = tokens[at - 1]?.source === '.' ? nameIn(token) : valueNamedAt(tokens, at);
    return name === undefined ? undefined : kindOf(name);
  });
  const calls = new Map<string, Call>();
  let formula = '';
  for (let at = 0; at < tokens.length; ) {
    const written = callAt(tokens, at);
    const within = kinds.slice(at, written?.end ?? at);
    const whole = spelled(tokens.slice(at, written?.end ?? at));
    // A function that takes a row's values outside of any known aggregate must be an aggregate, or hold one.
    const isOther = written?.clauses.has('over') || (within.includes('value') && !within.includes('measure'));
    const call =
      written && (understood(written) ?? (isOther ? { aggregation: undefined, expression: whole } : undefined));
    if (call) calls.set(whole, call);
    formula += call ? quoted(whole) : tokens[at]?.source;
    at = call ? written.end : at + 1;
  }
  return { formula: formula.trim(), calls };
}
