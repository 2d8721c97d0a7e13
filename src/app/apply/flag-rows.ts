// The steps of a commit that flag deleted rows.
import type { Change } from '../../api/sink.js';
import { counted } from '../../core/model/wording.js';
import {
  admitDeletes,
  countFlagged,
  flagAsDelivered,
  flagWithLastValues,
  IS_MISSING,
  keysRead,
  type Marks,
  marksOf,
  rowsLeftBehind,
  stampRows,
} from '../../core/runs/flagging.js';
import { typedRows } from '../../core/runs/landed-values.js';
import { asLanded, heldWith, isWhole, keysOf, landedName, supersedeOlder } from '../../core/runs/sifting.js';
import { nameList } from '../../core/sql/duckdb/types.js';
import { and, not, type Sql, sql, TRUE, text } from '../../core/sql/sql.js';
import { refuseLoad } from './job.js';
import type { Landing } from './landing.js';
import { carriesRows, softDeleteOf } from './soft-delete.js';
import type { Batch } from './stage.js';

type Written = Pick<Change, 'rows' | 'removes' | 'high'> & { readonly count: number };

export interface Flagging {
  readonly marks: Marks;
  /** Before the staged rows are held to their window. */
  admit(table: Sql, merges: boolean): Promise<void>;
  /** Before they are compared: makes each delete a flagged row. */
  convert(table: Sql, how: { readonly merges: boolean; readonly losesTies: boolean }): Promise<void>;
  /** What is written, with the rows that are missing from the source; and for each part, how many rows it has flagged. */
  complete(table: Sql, written: Written): Promise<{ readonly written: Written; readonly flagged: readonly number[] }>;
}

export function flaggingOf(landing: Landing, { shape, parts }: Batch): Flagging | undefined {
  const { attempt, dataset, sink, holding, replaces, destination } = landing;
  const { bench, journal, intent } = attempt;
  const softDelete = softDeleteOf(attempt.recipe, dataset);
  if (softDelete === undefined) return undefined;
  const { key, slots, stream } = shape;
  const marks = marksOf(softDelete, shape, attempt.services.now());
  const columns = slots.map(({ landed }) => landed);
  const carries = carriesRows(landing);
  const hasDeletes = parts.some(({ controls }) => controls.isDelete);
  const run = async (...statements: readonly Sql[]): Promise<void> => {
    for (const statement of statements) await bench.rows(statement);
  };
  const count = async (rows: Sql, where: Sql): Promise<number> =>
    Number((await bench.rows(sql`SELECT count(*) FROM ${rows} AS counted WHERE ${where}`))[0]?.[0]);
  /** The held rows of the batch's keys. */
  let earlier: Sql | undefined;

  async function heldAlike(table: Sql): Promise<Sql | undefined> {
    if (key.length === 0 || !holding.hasRows || (replaces && !carries)) return undefined;
    const keys = await bench.store(keysOf(table, key));
    const wanted = { is: 'keyed', columns: key.map(({ landed }) => landed), keys: keys.relation } as const;
    const source = keys.count > 0 ? await sink.held(wanted) : undefined;
    return (
      source && (await bench.store(heldWith(typedRows(source, columns, shape.dataset), key, keys.relation))).relation
    );
  }

  /** Which of the held rows this delivery would have had, if it is all of its source. */
  function scope(): Sql | undefined {
    if (carries) return TRUE;
    const [part] = parts;
    if (!softDelete?.findsMissing || replaces || !holding.hasRows || intent.kind !== 'load' || !part) return undefined;
    if (!part.isWhole || part.areNew) {
      journal.warn(`The runner did not give all of ${part.stream} at once, so no row was flagged for being missing.`);
      return undefined;
    }
    const own = landing.placeKey(part.stream);
    const isAlone = Object.keys(holding.commit?.streams ?? {}).every((each) => each === own);
    return stream && !isAlone ? sql`${landedName(stream)} = ${text(own)}` : TRUE;
  }

  async function withMissing(table: Sql, written: Written): Promise<{ written: Written; missing: number }> {
    const within = scope();
    const source = within && (await sink.held({ is: 'all' }));
    if (within === undefined || source === undefined) return { written, missing: 0 };
    const screened = parts.flatMap(({ journey }) => journey?.screened ?? []).map(({ staged }) => staged.table);
    const read = keysRead(table, key, screened);
    const all = rowsLeftBehind(table, shape, marks, typedRows(source, columns, shape.dataset), read);
    const left = await bench.store(sql`SELECT * FROM ${all} WHERE ${carries ? within : and(within, IS_MISSING)}`);
    const missing = await count(left.relation, IS_MISSING);
    if (missing > 0 && !attempt.options.allowDataLoss && (await count(read, isWhole(key))) === 0)
      refuseLoad(
        `The source has no row with a key, so every row of ${destination.label} would be flagged as deleted. If that is meant, add --allow-data-loss.`,
      );
    const keyless = missing > 0 ? await count(read, not(isWhole(key))) : 0;
    if (keyless > 0)
      journal.warn(
        `The key of ${counted(keyless, 'rejected row')} cannot be read, so a row that is flagged as missing may not be.`,
      );
    if (left.count === 0) return { written, missing };

    const keys = sql`SELECT ${nameList(key.map(({ landed }) => landed.name))} FROM ${left.relation}`;
    const removed = carries
      ? undefined
      : await bench.store(written.removes ? sql`SELECT * FROM ${written.removes.keys} UNION ALL ${keys}` : keys);
    const rows = sql`(SELECT * FROM ${asLanded(slots, table)} UNION ALL SELECT * EXCLUDE (${IS_MISSING}) FROM ${left.relation})`;
    const removes = removed && { keys: removed.relation, count: removed.count };
    return { written: { rows, count: written.count + left.count, removes }, missing };
  }

  return {
    marks,
    admit: (table, merges) => run(...(merges && hasDeletes ? admitDeletes(table, shape) : [])),
    async convert(table, { merges, losesTies }) {
      earlier = await heldAlike(table);
      const hasSequence = parts.some(({ controls }) => controls.sequence);
      // Once a delete has the held row's values, its own cursor is gone.
      if (merges) await run(...supersedeOlder(table, shape, earlier, losesTies));
      if (merges && hasDeletes) await run(...flagWithLastValues(table, shape, marks, earlier, hasSequence));
      if (hasDeletes) await run(flagAsDelivered(table, marks, merges));
      await run(...stampRows(table, shape, marks, earlier));
    },
    async complete(table, staged) {
      const sent = await bench.rows(countFlagged(table, shape, marks, earlier));
      // A flagged row's cursor is the held one's, which the batch's highest says nothing of.
      const { written, missing } = await withMissing(table, hasDeletes ? { ...staged, high: undefined } : staged);
      const flagged = parts.map(
        (_, index) => Number(sent.find(([part]) => Number(part) === index)?.[1] ?? 0) + (index === 0 ? missing : 0),
      );
      return { written, flagged };
    },
  };
}
