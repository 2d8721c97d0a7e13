// A source's changes, in the order in which they happened.
import type { Pipeline } from '../../../core/model/pipeline.js';
import { counted } from '../../../core/model/wording.js';
import { requireColumn } from '../../../core/runs/operations.js';
import { and, name, sql } from '../../../core/sql/sql.js';
import type { Landing } from '../landing.js';
import type { Passage } from './passage.js';
import { heldRows } from './references.js';

/** Where the table keeps the time of each row's change, one from before it is left out. */
export async function orderChanges(landing: Landing, passage: Passage, { changes }: Pipeline): Promise<void> {
  if (changes) requireColumn(passage.rows, changes.column);
  if (changes?.order === undefined) return;
  const { dataset, attempt } = landing;
  const order = requireColumn(passage.rows, changes.order).name;
  const key = dataset.rules.find(({ demand }) => demand.is === 'primaryKey')?.columns ?? [];
  const isHeld = dataset.columns.some(({ physicalName }) => physicalName.toLowerCase() === order.toLowerCase());
  const tests = [
    ...key.map(({ physicalName }) => sql`held.${name(physicalName)} = source.${name(physicalName)}`),
    sql`held.${name(order)} > source.${name(order)}`,
  ];
  const timely =
    isHeld && key.length > 0 && key.every((column) => passage.has(column))
      ? sql`WHERE NOT EXISTS (SELECT 1 FROM ${await heldRows(landing)} AS held WHERE ${and(...tests)})`
      : sql``;
  const { relation, count } = passage.rows;
  await passage.become(
    sql`SELECT * FROM ${relation} AS source ${timely} ORDER BY ${name(order)} NULLS FIRST, source.rowid`,
  );
  if (passage.rows.count < count)
    attempt.journal.warn(
      `${counted(count - passage.rows.count, 'change')} from before the row that the table holds did not land.`,
    );
}
