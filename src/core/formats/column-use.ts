// Whether a contract may depend on a column of something that it reads. In doubt, it does.
import type { Column } from '../model/contract.js';
import { type ContractSource, isMapping, spellingOf } from '../model/document.js';

/** Keys that lead to code which is not in the contract. */
const OUTSIDE_LOGIC = ['repository', 'model', 'script'];
const PROSE = ['description', 'title', 'purpose'];
const STAR = /(?:select|distinct|,)\s*\*|\.\*|\bcolumns\s*\(/i;

function* pairsIn(value: unknown, key = ''): Iterable<readonly [key: string, text: string]> {
  const text = spellingOf(value);
  if (text !== undefined) yield [key, text];
  else if (Array.isArray(value)) for (const item of value) yield* pairsIn(item, key);
  else if (isMapping(value)) {
    for (const [name, member] of Object.entries(value)) {
      // A mapping of renames has columns for keys.
      yield ['', name];
      yield* pairsIn(member, name);
    }
  }
}

/**
 * One that names the column may. One that does not is clear of it only if it lists the columns that it reads, or if
 * all of its logic is written out in it and takes no `*`.
 */
export function mayReadColumn({ document }: ContractSource, column: Column, listsColumns: boolean): boolean {
  const pairs = [...pairsIn(document)].filter(([key]) => !PROSE.includes(key));
  const queries = pairs.filter(([key]) => key === 'sql');
  const names = [column.name, column.physicalName, ...column.label.split('.')].map((name) =>
    name.replace(/[^\p{L}\p{N}_]/gu, '.'),
  );
  const mention = new RegExp(`(?<![\\p{L}\\p{N}_])(${names.join('|')})(?![\\p{L}\\p{N}_])`, 'iu');
  if ((listsColumns ? queries : pairs).some(([, text]) => mention.test(text))) return true;
  if (listsColumns) return false;
  const hasOwnLogic = queries.length > 0 || (isMapping(document) && 'source' in document);
  const hasOtherLogic =
    pairs.some(([key]) => OUTSIDE_LOGIC.includes(key)) || (isMapping(document) && 'external_logic' in document);
  return !hasOwnLogic || hasOtherLogic || queries.some(([, sql]) => STAR.test(sql));
}
