// The types of a link's text files, which no contract declares. SQL compares their values with typed ones.
import type { ColumnType } from '../model/column-type.js';
import type { Column } from '../model/contract.js';
import type { SourceColumn } from '../sql/source.js';
import { and, call, FALSE, isNotNull, isNull, join, matches, not, or, type Sql, sql, TRUE } from '../sql/sql.js';
import { createFrame, type Delivery } from './frame.js';
import type { Question } from './question.js';
import { anySpot } from './reach.js';
import { readCount } from './tally.js';
import { startsWith } from './values/nested.js';
import { cellText } from './values/value.js';

/** Each with the spelling that it asks for beyond its type's, so that `007` and `t` stay text. */
const GUESSES: readonly (readonly [ColumnType, string?])[] = [
  [{ kind: 'boolean' }, '[tT][rR][uU][eE]|[fF][aA][lL][sS][eE]'],
  [{ kind: 'integer' }, '-?(?:0|[1-9][0-9]*)'],
  [{ kind: 'number' }, '-?(?:0|[1-9][0-9]*)(?:[.eE].*)?'],
  [{ kind: 'date' }],
  [{ kind: 'timestamp' }],
];

const isLoose = ({ storage }: SourceColumn): boolean =>
  storage.kind === 'json' || (storage.kind === 'text' && ['delimited', 'sheet'].includes(storage.origin));

export interface Guessed {
  readonly columns: readonly Column[];
  readonly malformed: number;
}

/** The first type that every value has, for each column that `isRead`. Undefined where there is nothing to ask. */
export function guessTypes(delivery: Delivery, isRead: (name: string) => boolean): Question<Guessed> | undefined {
  const { source, dataset } = delivery;
  const cells = source.columns.filter((cell) => isLoose(cell) && isRead(cell.name));
  if (cells.length === 0 && source.malformed === undefined) return undefined;
  const trials = cells.flatMap((cell) =>
    GUESSES.map(([type, spelling]) => {
      const names = { name: cell.name, physicalName: cell.name, label: cell.name };
      const column: Column = { ...names, role: 'field', type, sensitive: false, children: [], at: dataset.at };
      return { cell, column, spelling };
    }),
  );
  const frame = createFrame({ ...delivery, dataset: { ...dataset, columns: trials.map(({ column }) => column) } });
  const tests = trials.flatMap(({ cell, column, spelling }): Sql[] => {
    const spot = anySpot(frame.reach(column));
    const isString = spelling && cell.storage.kind === 'json' ? startsWith(cell.sql, '"') : FALSE;
    const isSpelled = spelling ? matches(cellText(cell), spelling) : TRUE;
    const isThere = not(spot.isNull);
    return [isThere, and(isThere, or(isNull(spot.value().parsed), not(isSpelled), isString))];
  });
  const counts = [source.malformed ? isNotNull(source.malformed) : FALSE, ...tests].map(
    (test, at) => sql`${call('countIf', test)} AS a${at}`,
  );
  return {
    query: sql`SELECT ${join(counts)} FROM ${frame.layers.over(source.relation, tests)} AS delivered`,
    read([row = []]) {
      const fitting = trials.filter((_, at) => readCount(row[2 * at + 1]) > 0 && readCount(row[2 * at + 2]) === 0);
      const columns = cells.flatMap((cell) => fitting.find((trial) => trial.cell === cell)?.column ?? []);
      return { columns, malformed: readCount(row[0]) };
    },
  };
}
