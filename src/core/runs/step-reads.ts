// What a pipeline's steps make of the columns that they read, as far as their text shows it.
import type { Operation, Transformation } from '../model/pipeline.js';
import { wordsOf } from '../sql/words.js';

/** In lower case, and among them the words of its SQL that are no columns. */
export function namesReadBy(operation: Operation): string[] {
  const lower = (names: readonly string[]): string[] => names.map((each) => each.toLowerCase());
  switch (operation.is) {
    case 'query':
    case 'filter':
      return [...wordsOf(operation.sql)];
    case 'set':
      return operation.columns.flatMap(([, source]) => [...wordsOf(source)]);
    case 'select':
      return lower(operation.columns);
    case 'deduplicate':
      return lower([...operation.key, ...operation.by]);
    case 'explode':
      return lower([operation.column]);
    case 'lookup':
      return lower([operation.on]);
    default:
      return [];
  }
}

/** Whether a step may turn a column's faulty text into a good value. A contract's own query may do anything. */
export function mayMend({ operation }: Transformation, column: string): boolean {
  if (operation.is === 'set') return operation.columns.some(([own]) => own.toLowerCase() === column);
  return operation.is === 'query' && !operation.readsOrder && wordsOf(operation.sql).has(column);
}

const ALIASED = /(?:\bselect(?:\s+distinct)?|,)\s*(?:\w+\.)?"?(\w+)"?\s+as\s+"?(\w+)/gi;

function copiesOf(operation: Operation): (readonly [from: string, to: string])[] {
  if (operation.is === 'rename') return [...operation.names];
  if (operation.is === 'query') return [...operation.sql.matchAll(ALIASED)].map(([, from = '', to = '']) => [from, to]);
  if (operation.is !== 'set') return [];
  const reckons = (source: string): boolean =>
    /[-+*/<>%]|\b(between|round|floor|ceil|abs|year|month|strftime|date_\w+)\b/i.test(
      source.replace(/'[^']*'|"[^"]*"/g, ''),
    );
  return operation.columns.flatMap(([to, source]) =>
    reckons(source) ? [] : [...wordsOf(source)].map((from) => [from, to] as const),
  );
}

/** The names, in lower case, whose values reach one of `texts` without being reckoned with. */
export function copiedInto(texts: readonly string[], steps: readonly Transformation[]): Set<string> {
  const names = new Set(texts.map((each) => each.toLowerCase()));
  for (const { operation } of steps.toReversed())
    for (const [from, to] of copiesOf(operation)) if (names.has(to.toLowerCase())) names.add(from.toLowerCase());
  return names;
}
