// One commit, from its deliveries to its publication.

import type { DlqFile } from '../../core/model/commit.js';
import type { Rule } from '../../core/model/rule.js';
import { sum } from '../../core/model/sum.js';
import { counted } from '../../core/model/wording.js';
import { entriesQuery } from '../../core/runs/dlq-entries.js';
import { asLanded } from '../../core/runs/sifting.js';
import { FATES, STAGED } from '../../core/runs/staging.js';
import { NO_COUNTS } from '../../core/runs/tally.js';
import { join, type Sql, sql } from '../../core/sql/sql.js';
import { audit, requireKept } from './audit.js';
import { withFitNames } from './column-names.js';
import { placesAfter, tallyAfter } from './commit-record.js';
import type { Part } from './delivery.js';
import { liesAt } from './destination.js';
import { withoutSensitiveValues } from './discreet.js';
import { writeDlqFile } from './dlq-files.js';
import { batchOf, type Drafted, draftOf } from './draft.js';
import { guardEachFeed, yieldsOf } from './feeds.js';
import { guardAgainstLoss, guardOthersRows, rewritingOf } from './guards.js';
import { acquiringOf, refuseLoad } from './job.js';
import type { Landing } from './landing.js';
import { writeOutputs } from './outputs.js';
import { evolve } from './places.js';
import { alertOnWriteFailure, publish } from './publish.js';
import { withStreamColumn } from './shared-append.js';
import { withSoftDelete } from './soft-delete.js';
import { holdToBudget, holdToHistory } from './watch.js';

/** The DLQ's entries for one part: those that were set aside on its way, and its own. */
function entriesOf({ attempt, hooks }: Landing, { batch, staged }: Drafted, index: number, id: string): Sql {
  const { journal, services, recipe } = attempt;
  const { stream = '', journey } = batch.parts[index] ?? {};
  const trace = [...new Set([...(acquiringOf(recipe)?.hooks ?? []), ...hooks.map(({ name }) => name)])];
  const head = { prefix: id, run: journal.id, stream, timestamp: services.now().toISOString(), hooks: trace };
  const earlier = (journey?.screened ?? []).map(({ staged: { table, checks } }, at) =>
    entriesQuery(table, 0, checks, { ...head, prefix: `${id}-s${at}` }),
  );
  return join([...earlier, entriesQuery(staged.table, index, staged.checks, head)], ' UNION ALL ');
}

/** A replay leaves the rows that are still at fault where they are, and lists those that are not. */
async function writeDlq(landing: Landing, drafted: Drafted, id: string): Promise<DlqFile[]> {
  const { attempt, dataset, destination } = landing;
  const { batch, staged, verdict } = drafted;
  const { journal, recipe, intent } = attempt;
  const acquiring = acquiringOf(recipe);
  const files: DlqFile[] = [];
  for (const [index, { stream, journey }] of batch.parts.entries()) {
    const { rejected: last, lands, already_landed, superseded } = verdict.counts[index] ?? NO_COUNTS;
    const rejected = last + sum((journey?.screened ?? []).map(({ counts }) => counts.rejected));
    const own = index === 0 ? id : journal.newCommitId();
    const resolved = lands + already_landed + superseded;
    if (intent.kind === 'dlq_replay' && resolved > 0) {
      const ids = sql`SELECT ${STAGED.replayed} AS id FROM ${staged.table} WHERE ${STAGED.part} = ${index} AND ${STAGED.fate} <> ${FATES.rejected}`;
      files.push(await writeDlqFile(attempt, dataset, own, { holds: 'resolved', stream, rows: resolved }, ids));
    } else if (intent.kind !== 'dlq_replay' && rejected > 0 && acquiring?.dlq.isEnabled) {
      const file = await writeDlqFile(
        attempt,
        dataset,
        own,
        { holds: 'rejected', stream, rows: rejected },
        entriesOf(landing, drafted, index, own),
      );
      journal.log('warn', `${counted(rejected, 'row')} of ${stream} went to ${file.location}.`, 'dlq');
      if (destination.location !== undefined && liesAt(file.location, destination.location))
        journal.warn(`The DLQ lies within ${destination.label}, whose readers may take its rows for good ones.`, 'dlq');
      files.push(file);
    }
  }
  return files;
}

const columnsOf = ({ columns }: Rule): string[] => columns.map(({ physicalName }) => physicalName);

/** `isFinal` says that these parts' streams have no more to deliver in this run. */
export async function commitParts(
  landing: Landing,
  delivered: readonly Part[],
  { isFinal }: { isFinal: boolean },
): Promise<void> {
  const { attempt, dataset, holding, replaces } = landing;
  const { journal, bench, intent, services } = attempt;
  guardOthersRows(landing);
  const parts = delivered.map((part) =>
    withSoftDelete(landing, withStreamColumn(landing, withFitNames(landing, part))),
  );
  const changes = parts.map((part) => evolve(attempt, dataset, part, landing.placeOf(part.stream)));
  const rewriting = rewritingOf(landing);
  const batch = await batchOf(landing, parts);
  if (batch.shape.slots.length === 0) refuseLoad(`Neither the contract nor the source gives ${dataset.name} a column.`);

  const id = journal.newCommitId();
  let drafted: Drafted | undefined;
  try {
    drafted = await draftOf(landing, batch, id);
    const { draft, change } = drafted;
    for (const { message } of parts.flatMap(({ source }) => source.warnings())) journal.warn(message);
    // A source that says that it was emptied has not merely failed to deliver.
    if (!parts.some(({ truncates }) => truncates)) {
      guardAgainstLoss(landing, drafted);
      guardEachFeed(landing, yieldsOf(drafted));
    }
    const { keys, whole } = batch.rules;
    const unique = keys.map(columnsOf);
    // Rows are compared only with the batch, so held ones must once be shown to keep a key that is new to them.
    const unproven = keys.filter(
      (rule) =>
        !replaces &&
        holding.hasRows &&
        !holding.commit?.unique?.some((known) => known.every((name) => columnsOf(rule).includes(name))),
    );
    const results = (await audit(attempt, batch.shape.dataset, [...whole, ...unproven], draft)).filter(
      ({ id: rule, status }) => status !== 'passed' || !unproven.some((each) => each.id === rule),
    );
    journal.noteRules(results, { adds: false });
    requireKept(attempt, results);

    const streams = await placesAfter(landing, drafted);
    const tally = tallyAfter(landing, drafted, streams, changes, isFinal);
    await holdToBudget(attempt, tally);
    if (isFinal)
      await holdToHistory(
        attempt,
        tally.filter(({ name }) => parts.some(({ stream }) => stream === name)),
        { isLive: false },
      );
    const dlq = await writeDlq(landing, drafted, id);
    const loadedAt =
      intent.kind === 'load' || intent.kind === 'full_refresh' || replaces
        ? services.now().toISOString()
        : (holding.commit?.loadedAt ?? null);
    // The DLQ of data that has since been deleted is no part of what starts now.
    const kind = holding.commit === undefined && !holding.hasRows ? 'replace' : change.kind;
    const hasRows = draft.count > 0 || (!replaces && holding.hasRows);
    await publish(
      landing,
      draft,
      { id, kind, columns: change.columns, ...rewriting, unique, streams, dlq, tally, loadedAt },
      hasRows,
    );
  } catch (error) {
    alertOnWriteFailure(landing, error);
    throw withoutSensitiveValues(error, [dataset]);
  } finally {
    await drafted?.draft.discard();
  }
  const entries = join(
    parts.map((_, index) => entriesOf(landing, drafted, index, id)),
    ' UNION ALL ',
  );
  await writeOutputs(attempt, dataset, asLanded(batch.shape.slots, drafted.staged.table), entries);
  await bench.rows(sql`DROP TABLE ${drafted.staged.table}`);
  await journal.sendAlerts();
}
