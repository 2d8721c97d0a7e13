import { suggest } from '../diagnostics/closest.js';
import type { Column } from '../model/contract.js';
import { type Demand, miswritten } from '../model/rule.js';
import type { Entry } from './entry.js';

/** The demand of a rule that names, at `entry`, a column that is not among `columns`. */
export function unknownColumn(name: string, entry: Entry, columns: readonly Column[]): Demand {
  const known = columns.map((column) => column.name);
  return miswritten(`No column is called "${name}". ${suggest(name, known)}`, { value: name, at: entry.at });
}
