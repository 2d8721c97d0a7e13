// The rows of a DLQ file. Users store them, so their keys may be added to and never changed.
import { cast, join, NULL, type Sql, sql, text, when } from '../sql/sql.js';
import { FINGERPRINT, IS_REJECTED } from './sifting.js';
import { type Check, STAGED } from './staging.js';

export interface EntryHead {
  /** What each entry's id starts with. */
  readonly prefix: string;
  readonly run: string;
  readonly stream: string;
  readonly timestamp: string;
  readonly hooks: readonly string[];
}

export const breaksCheck = (index: number): Sql => sql`substr(${STAGED.broken}, ${index + 1}, 1) = '1'`;

const texts = (items: readonly Sql[]): Sql =>
  sql`list_filter([${join([cast(NULL, 'text'), ...items])}], lambda _t: _t IS NOT NULL)`;

/** The rejected rows of one part, in order. */
export function entriesQuery(table: Sql, part: number, checks: readonly Check[], head: EntryHead): Sql {
  const blamed = (words: (check: Check) => readonly string[]): Sql =>
    texts(
      checks.flatMap((check, index) =>
        check.rejects ? words(check).map((word) => when(breaksCheck(index), text(word))) : [],
      ),
    );
  const once = (list: Sql): Sql => sql`list_filter(${list}, lambda _w, _i: list_position(${list}, _w) = _i)`;
  const kept = (key: string): Sql => sql`nullif(json_extract(${STAGED.entry}, ${text(`$.${key}`)}), 'null')`;
  const rows = sql`SELECT rowid AS place, ${STAGED.entry}, ${blamed(({ problem }) => [problem])} AS problems,
    ${blamed(({ rule }) => [rule.id])} AS rules, ${blamed(({ columns }) => columns)} AS names
    FROM ${table} WHERE ${IS_REJECTED} AND ${STAGED.part} = ${part}`;
  return sql`SELECT ${text(`${head.prefix}-`)} || place AS id, ${text(head.run)} AS run_id, ${text(head.stream)} AS stream,
    ${text(head.timestamp)} AS "timestamp", array_to_string(${once(sql`problems`)}, '; ') AS reason, ${once(sql`rules`)} AS rules,
    ${once(sql`names`)} AS "columns", CAST(${kept('record')} AS JSON) AS record, CAST(${kept('tokenized')} AS VARCHAR[]) AS tokenized,
    ${STAGED.entry} ->> 'op' AS op, ${STAGED.entry} ->> 'file' AS file, CAST(${kept('malformed')} AS JSON) AS malformed,
    ${texts(head.hooks.map(text))} AS hook_trace, ${FINGERPRINT} AS fingerprint FROM (${rows})`;
}
