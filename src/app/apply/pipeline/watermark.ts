// The rows above the highest value that an earlier run took, and that value for the next.
import { isMapping } from '../../../core/model/document.js';
import type { Operation } from '../../../core/model/pipeline.js';
import { counted } from '../../../core/model/wording.js';
import { columnOf, requireColumn, type Table } from '../../../core/runs/operations.js';
import { castTo } from '../../../core/sql/duckdb/types.js';
import { cast, isNotNull, name, sql, text } from '../../../core/sql/sql.js';
import type { Part } from '../delivery.js';
import type { Landing } from '../landing.js';
import { stored } from '../links.js';
import type { Passage, Watcher } from './passage.js';
import { predicate } from './screen.js';

export interface Watermark {
  checkpoint(): Promise<Part['checkpoint']>;
}

/** A rejected row must not move it, so its value is taken out at each sieve that the column reaches. */
export async function pastWatermark(landing: Landing, passage: Passage, column: string): Promise<Watermark> {
  const { attempt } = landing;
  const own = requireColumn(passage.rows, column).name;
  await passage.typeColumns([own]);
  await passage.screen({ columns: [], rules: [predicate(landing, `${own}_watermark`, isNotNull(name(own)))] });
  const { storage } = requireColumn(passage.rows, own);
  const earlier = landing.replaces ? undefined : landing.placeOf(landing.dataset.name)?.checkpoint;
  if (isMapping(earlier) && earlier.column === column && typeof earlier.highest === 'string') {
    const [rows, last] = [passage.rows.relation, castTo(text(earlier.highest), storage)];
    const [[equal] = []] = await attempt.bench.rows(sql`SELECT count(*) FROM ${rows} WHERE ${name(own)} = ${last}`);
    const more = Number(equal) - Number(earlier.atHighest);
    if (more > 0)
      attempt.journal.warn(
        `${counted(more, 'more row')} than before at the watermark ${earlier.highest} did not land. --full-refresh reads all.`,
      );
    await passage.become(sql`SELECT * FROM ${rows} WHERE ${name(own)} > ${last}`);
  }

  const marksOf = ({ relation }: Table, called: string) =>
    sql`SELECT TRY(${castTo(name(called), storage)}) AS mark FROM ${relation}`;
  const all = await stored(attempt, marksOf(passage.rows, own));
  let [taken, called] = [all, own];
  const watcher: Watcher = {
    stepped(operation: Operation) {
      const names = operation.is === 'rename' ? operation.names : [];
      called = names.find(([from]) => from.toLowerCase() === called.toLowerCase())?.[1] ?? called;
    },
    async sifted(before, after) {
      if (!columnOf(before, called)) return;
      const rejected = sql`${marksOf(before, called)} EXCEPT ALL ${marksOf(after, called)}`;
      taken = await stored(attempt, sql`SELECT mark FROM ${taken.relation} EXCEPT ALL (${rejected})`);
    },
  };
  passage.watcher = watcher;
  return {
    async checkpoint() {
      const [[highest, count] = []] = await attempt.bench.rows(
        sql`SELECT ${cast(sql`max(mark)`, 'text')}, count(*) FROM ${all.relation} WHERE mark = (SELECT max(mark) FROM ${taken.relation})`,
      );
      return typeof highest === 'string' ? { column, highest, atHighest: Number(count) } : undefined;
    },
  };
}
