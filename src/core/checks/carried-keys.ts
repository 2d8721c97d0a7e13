// The keys of a parent that lies on another engine, taken from there and given here as values.
import type { Column } from '../model/contract.js';
import type { Link } from '../model/link.js';
import type { Rule } from '../model/rule.js';
import { and, cast, isNotNull, join, NULL, type Sql, sql, text } from '../sql/sql.js';
import type { Frame } from './frame.js';
import { keyOf, type Measure, parentKeys } from './measure.js';
import { broadcasting } from './own-sql.js';
import type { Question } from './question.js';

export const MAX_CARRIED_KEYS = 100_000;

const namesOf = (columns: readonly Column[]): Sql[] => columns.map((_, index) => sql`k${index}`);

/** In the spelling that all engines share. There is one more than the limit where the parent is past it. */
export function distinctKeys(parent: Frame, columns: readonly Column[]): Question<string[][]> {
  const names = namesOf(columns);
  const keys = parentKeys(
    parent,
    columns,
    columns.map(() => true),
  );
  return {
    query: sql`SELECT DISTINCT ${join(names)} FROM ${keys} AS parent WHERE ${and(...names.map(isNotNull))} LIMIT ${MAX_CARRIED_KEYS + 1}`,
    read: (rows) => rows.map((row) => row.map(String)),
  };
}

export function carriedMeasure(
  frame: Frame,
  rule: Rule,
  keys: readonly (readonly string[])[],
  link: Link | undefined,
): Measure {
  const { columns } = rule;
  // VALUES cannot be empty, and a null matches no key.
  const rows = keys.length > 0 ? keys.map((key) => key.map(text)) : [columns.map(() => cast(NULL, 'text'))];
  const values = join(rows.map((row) => sql`(${join(row)})`));
  const parent = sql`(SELECT * FROM (VALUES ${values}) AS carried(${join(namesOf(columns))}))`;
  return {
    rule,
    key: keyOf(
      frame,
      columns,
      columns.map(() => true),
    ),
    parent: broadcasting(parent, link, frame),
  };
}
