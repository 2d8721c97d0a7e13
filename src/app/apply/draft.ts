// From deliveries to a change that the sink has written and not yet published.

import type { Change, Draft } from '../../api/sink.js';
import { sqlOf } from '../../core/checks/own-sql.js';
import { FluidError, QueryError } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import { sum } from '../../core/model/sum.js';
import { counted } from '../../core/model/wording.js';
import { markColumns } from '../../core/runs/flagging.js';
import { idempotencyOf } from '../../core/runs/idempotency.js';
import { typedRows } from '../../core/runs/landed-values.js';
import { shapeOf } from '../../core/runs/shape.js';
import { asLanded, IS_REJECTED, LANDS, skipRejectedBefore } from '../../core/runs/sifting.js';
import { STAGED } from '../../core/runs/staging.js';
import { totalsOf } from '../../core/runs/tally.js';
import { type Sql, sql } from '../../core/sql/sql.js';
import { measureSizes } from '../check/check-on-engine.js';
import { requireKept } from './audit.js';
import { deliveredStorages, type Part } from './delivery.js';
import { readDlqFiles } from './dlq-files.js';
import { flaggingOf } from './flag-rows.js';
import { heldColumns } from './held-columns.js';
import { tokenizedColumns } from './hooks.js';
import { type Attempt, acquiringOf, refuseLoad } from './job.js';
import { type BatchVerdict, holdToPolicy, judgeBatch } from './judge-batch.js';
import type { Landing } from './landing.js';
import { comparableSlots, seenFields } from './places.js';
import { filledBy, guardUnnamedRows, namesAllRows } from './shared-append.js';
import { rangeOf, type Sieve, sift } from './sift.js';
import { carriesRows, softDeleteOf } from './soft-delete.js';
import { type Batch, type Staged, sortRules, stageAsStream, stageInTable, withoutThrowingRules } from './stage.js';

export interface Drafted {
  readonly batch: Batch;
  readonly staged: Staged;
  readonly verdict: BatchVerdict;
  readonly change: Pick<Change, 'kind' | 'columns'>;
  readonly draft: Draft;
}

/** `sieve` stands for the expose where rows are only screened on their way to it. */
export async function batchOf(landing: Landing, parts: readonly Part[], sieve?: Dataset): Promise<Batch> {
  const { attempt, hooks } = landing;
  const softDelete = sieve ? undefined : softDeleteOf(attempt.recipe, landing.dataset);
  // A delete was spared the rules on its way, and may now land as a flagged row.
  const again = softDelete && parts.some(({ controls }) => controls.isDelete) ? landing.dataset.rules : [];
  const judged = parts
    .flatMap(({ journey }) => journey?.judged ?? [])
    .filter((id) => !again.some((rule) => rule.id === id && rule.severity === 'blocking'));
  const dataset =
    sieve ??
    (judged.length === 0
      ? landing.dataset
      : { ...landing.dataset, rules: landing.dataset.rules.filter(({ id }) => !judged.includes(id)) });
  const { recipe, cookbook } = attempt;
  const acquiring = acquiringOf(recipe);
  const delivered = deliveredStorages(parts);
  for (const { name, storage } of softDelete ? markColumns(softDelete) : [])
    if (!delivered.has(name)) delivered.set(name, storage);
  const shape = shapeOf({
    dataset,
    personal: cookbook.personal,
    delivered,
    held: sieve ? [] : await heldColumns(landing, delivered),
    cursorField: landing.cursor?.landed.name,
    streamColumn: filledBy(recipe, dataset),
    gates: (shaped) => acquiring?.gates(shaped, recipe.outputs) ?? [],
  });
  const tokenized = tokenizedColumns(attempt, recipe, dataset);
  if (shape.cursor && tokenized.includes(shape.cursor.landed.name))
    throw new FluidError(
      'invalid-contract',
      `The cursor_field ${shape.cursor.landed.name} is tokenized, and tokens have no order.`,
    );
  const rules = await sortRules(attempt, shape, parts, tokenized);
  const { bench } = attempt;
  const sizes = [];
  for (const { source, settings } of rules.rows.some(sqlOf) ? parts : [])
    sizes.push(await measureSizes(bench, [{ dataset: shape.dataset, source, settings, dialect: bench.dialect }]));
  return { shape, parts, hooks, rules, sizes };
}

function isNew(landing: Landing, { areNew = false, stream }: Part): boolean {
  const { kind } = landing.attempt.intent;
  return areNew && (kind === 'dlq_replay' || (kind === 'load' && !landing.placeOf(stream)?.isOutrun));
}

function sieveOf(landing: Landing, batch: Batch): Sieve {
  const { shape, parts, rules } = batch;
  const { attempt, holding, replaces, dataset } = landing;
  const acquiring = acquiringOf(attempt.recipe);
  const isRoutine = attempt.intent.kind === 'load' || attempt.intent.kind === 'full_refresh';
  const isMendedRefresh = attempt.intent.kind === 'dlq_replay' && acquiring?.mode === 'full_refresh';
  const flagging = flaggingOf(landing, batch);
  const hasDeletes = !flagging && parts.some(({ controls }) => controls.isDelete);
  // Under a soft delete, a refresh has kept the earlier row of a key that it rejected.
  const mergesByKey = acquiring?.mode === 'streaming' || (isMendedRefresh && flagging !== undefined);
  const merges = landing.merges || (mergesByKey && shape.key.length > 0);
  if ((merges && shape.key.length === 0) || (hasDeletes && !merges))
    refuseLoad(
      `To merge or delete rows of ${dataset.name}, its build needs the mode incremental_merge or cdc, and it needs a primary key.`,
    );
  const windows = parts.map(({ isWhole, stream }) => (isWhole ? landing.windowOf(stream) : undefined));
  const [part] = parts;
  // Where rows have a key, a second such row can only be the same one, delivered again.
  const isUnseen =
    part !== undefined && (isNew(landing, part) || landing.holdsNothingOf(part.stream)) && rules.keys.length === 0;
  const mayRepeat = part !== undefined && (windows[0] !== undefined || !isRoutine) && !isMendedRefresh && !isUnseen;
  return {
    bench: attempt.bench,
    sink: replaces || !holding.hasRows ? undefined : landing.sink,
    merges,
    losesTies: attempt.intent.kind === 'dlq_replay' && !part?.areNew,
    windows,
    recognisedBy: mayRepeat
      ? comparableSlots(shape, part, seenFields(dataset, part, landing.placeOf(part.stream)), windows[0])
      : undefined,
    hasUnnamed: part !== undefined && !namesAllRows(landing, part.stream),
    idempotency: acquiring && !merges ? idempotencyOf(acquiring, shape) : undefined,
    flagging,
    carried: carriesRows(landing) ? landing.sink : undefined,
  };
}

/** A row that stays in a stream's window is rejected by each run, and goes to the DLQ once. */
export async function skipKnownRejects(landing: Landing, { parts }: Batch, { table }: Staged): Promise<void> {
  const { attempt, dataset, holding } = landing;
  const { bench, state, key, intent } = attempt;
  if (landing.replaces || holding.commit === undefined || intent.kind === 'dlq_replay') return;
  for (const [index, part] of parts.entries()) {
    if (intent.kind === 'load' && (!part.isWhole || isNew(landing, part))) continue;
    const [any] = await bench.rows(
      sql`SELECT 1 FROM ${table} WHERE ${IS_REJECTED} AND ${STAGED.part} = ${index} LIMIT 1`,
    );
    const files = (any ? await state.dlqFiles(key) : []).filter(
      (file) =>
        file.expose === dataset.name &&
        file.stream === part.stream &&
        file.status === 'live' &&
        file.holds === 'rejected',
    );
    if (files.length === 0) continue;
    const known = await readDlqFiles(attempt, dataset, files, ['fingerprint'], () => {});
    await bench.rows(skipRejectedBefore(table, index, sql`(SELECT fingerprint AS alike FROM ${known})`));
  }
}

/** It throws, and leaves no draft, where the batch's own rows keep it from landing. */
export function draftOf(landing: Landing, batch: Batch, id: string): Promise<Drafted> {
  return sparingThrowingRules(landing.attempt, batch, (sound) => draftInOnePass(landing, sound, id));
}

/** One rule that throws spoils only itself. */
export async function sparingThrowingRules<T>(
  attempt: Attempt,
  batch: Batch,
  work: (batch: Batch) => Promise<T>,
): Promise<T> {
  try {
    return await work(batch);
  } catch (error) {
    const rest = error instanceof QueryError ? await withoutThrowingRules(attempt, batch) : undefined;
    if (rest === undefined) throw error;
    return work(rest);
  }
}

async function draftInOnePass(landing: Landing, batch: Batch, id: string): Promise<Drafted> {
  const { attempt, sink, replaces, dataset } = landing;
  const { shape, parts, rules } = batch;
  const sieve = sieveOf(landing, batch);
  const columns = shape.slots.map(({ landed }) => landed);
  const change = {
    id,
    kind: replaces ? 'replace' : sieve.merges ? 'merge' : 'append',
    columns,
    key: shape.key.map(({ landed }) => landed.name),
    typed: (held, only) =>
      typedRows(
        held,
        columns.filter(({ name }) => only?.columns.includes(name) ?? true),
        dataset,
        only ? [only.also] : [],
      ),
  } satisfies Partial<Change>;
  async function judged(staged: Staged, streamed?: number): Promise<BatchVerdict> {
    const verdict = await judgeBatch(attempt, batch, staged, streamed);
    holdToPolicy(attempt, batch, verdict, totalsOf(attempt.journal.run.streams).records_rejected);
    requireKept(attempt, verdict.unrouted);
    return verdict;
  }

  const [only, ...others] = parts;
  const comparesRows =
    sieve.merges || rules.keys.length > 0 || sieve.idempotency !== undefined || shape.cursor !== undefined;
  const copiesRows = attempt.options.outputGood !== undefined && !attempt.isAside;
  if (sink.readsOnce && replaces && only && others.length === 0 && !comparesRows && !copiesRows && !sieve.flagging) {
    const stream = stageAsStream(attempt, batch, only);
    const draft = await sink.stage({ ...change, rows: stream.rows, count: undefined });
    try {
      const staged = await stream.marked();
      return { batch, staged, verdict: await judged(staged, draft.count), change, draft };
    } catch (error) {
      await draft.discard();
      throw error;
    }
  }

  let staged = await stageInTable(attempt, batch, false);
  let sifted = await sift(batch, staged, sieve);
  // Few loads have rows that clash, so only those pay for keeping every row as it was read.
  if (sifted.clashes > 0) {
    await attempt.bench.rows(sql`DROP TABLE ${staged.table}`);
    staged = await stageInTable(attempt, batch, true);
    sifted = await sift(batch, staged, sieve);
  }
  guardUnnamedRows(landing, sifted.doubtful);
  await skipKnownRejects(landing, batch, staged);
  const verdict = await judged(staged);
  for (const [index, { behind_cursor: late }] of verdict.counts.entries()) {
    if (late > 0 && attempt.intent.kind === 'load' && parts[index]?.areNew)
      attempt.journal.warn(
        `${counted(late, 'row')} that no run had read lay behind the cursor, and did not land. A backfill with --from lands those that are missing.`,
      );
  }
  const [, value] = shape.cursor ? await rangeOf(attempt.bench, staged.table, shape.cursor, LANDS) : [];
  const rows: Sql = asLanded(shape.slots, staged.table);
  const own = {
    rows,
    count: sum(verdict.counts.map(({ lands, deleted }) => lands - deleted)),
    removes: sifted.removes,
    high: shape.cursor && value !== undefined ? { column: shape.cursor.landed.name, value } : undefined,
  };
  const { written = own, flagged = [] } = (await sieve.flagging?.complete(staged.table, own)) ?? {};
  const counts = verdict.counts.map((each, index) => ({ ...each, flagged: flagged[index] }));
  const draft = await sink.stage({ ...change, ...written });
  return { batch, staged, verdict: { ...verdict, counts }, change, draft };
}
