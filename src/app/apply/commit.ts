// One commit: the audit of its draft, its DLQ files, its record, and its publication.
import type { Draft } from '../../api/sink.js';
import { hasCode, interrupted } from '../../core/diagnostics/errors.js';
import { COMMIT_FORMAT, type Commit, type DlqFile, type StreamPlace } from '../../core/model/commit.js';
import { compareCursors } from '../../core/model/cursor.js';
import { OWN_DATA } from '../../core/model/history.js';
import type { SchemaChange, StreamRun } from '../../core/model/run.js';
import { counted } from '../../core/model/wording.js';
import { entriesQuery } from '../../core/runs/dlq-entries.js';
import { FATES, STAGED } from '../../core/runs/staging.js';
import { NO_COUNTS, sum, withCounts } from '../../core/runs/tally.js';
import { sql } from '../../core/sql/sql.js';
import { audit, requireKept } from './audit.js';
import type { Part } from './delivery.js';
import { writeDlqFile } from './dlq-files.js';
import { batchOf, type Drafted, draftOf } from './draft.js';
import { tokenizedColumns } from './hooks.js';
import { acquiringOf, refuseLoad } from './job.js';
import type { Landing } from './landing.js';
import { cursorAt, evolve, seenFields } from './places.js';
import { rangeOf } from './sift.js';
import { holdToBudget, holdToHistory } from './watch.js';

type Rewriting = Pick<Commit, 'tokenized' | 'hookVersions'>;

/** Rows that are rewritten in another way than the held ones would not match them, or would leave those in clear. */
function rewritingOf({ attempt, dataset, hooks, holding, replaces, destination }: Landing): Rewriting {
  const tokenized = tokenizedColumns(attempt, attempt.recipe, dataset);
  const hookVersions = Object.fromEntries(
    hooks.flatMap(({ name, effect }) => (effect.version === undefined ? [] : [[name, effect.version]])),
  );
  const { commit } = holding;
  if (commit && holding.hasRows && !replaces) {
    const again = 'Put it back, or load it all again with --full-refresh.';
    const turned = commit.columns.find(
      ({ name }) =>
        commit.tokenized.includes(name) !== tokenized.includes(name) &&
        dataset.columns.some(({ physicalName }) => physicalName === name),
    );
    if (turned)
      refuseLoad(
        `${turned.name} is ${tokenized.includes(turned.name) ? 'in clear' : 'tokenized'} in ${destination.label}, and the contract now says otherwise. ${again}`,
      );
    const changed = Object.keys(hookVersions).find(
      (name) => (commit.hookVersions?.[name] ?? hookVersions[name]) !== hookVersions[name],
    );
    if (changed)
      refuseLoad(`The key of ${changed} is not the one with which ${destination.label} was written. ${again}`);
  }
  return { tokenized, hookVersions };
}

function guardAgainstLoss({ attempt, replaces, holding, destination }: Landing, { verdict }: Drafted): void {
  if (!replaces || attempt.options.allowDataLoss) return;
  const lands = sum(verdict.counts.map((counts) => counts.lands));
  const rejected = sum(verdict.counts.map((counts) => counts.rejected));
  const advice = 'If that is meant, add --allow-data-loss.';
  if (lands === 0 && rejected > 0)
    refuseLoad(`No row keeps the rules, so ${destination.label} would be empty. ${advice}`);
  if (lands === 0 && holding.hasRows)
    refuseLoad(`The source has no rows, so ${destination.label} would be emptied. ${advice}`);
}

/** Only a load moves a stream on, and only forward. Rejected rows do not, since a wrong time could lie far ahead. */
async function placesAfter(
  landing: Landing,
  { batch: { shape, parts }, staged }: Drafted,
): Promise<Record<string, StreamPlace>> {
  const { attempt, dataset, replaces, holding } = landing;
  const { kind } = attempt.intent;
  const places = replaces ? {} : { ...holding.commit?.streams };
  for (const [index, part] of parts.entries()) {
    const key = landing.placeKey(part.stream);
    const place = places[key];
    const known = kind === 'full_refresh' ? place : (place ?? landing.placeOf(part.stream));
    const fields = kind === 'dlq_replay' ? place?.fields : seenFields(dataset, part, known);
    const moves = kind === 'load' || kind === 'full_refresh';
    const isSound = sql`${STAGED.part} = ${index} AND ${STAGED.fate} <> ${FATES.rejected} AND ${STAGED.entry} IS NULL OR ${STAGED.part} = ${index} AND ${STAGED.fate} = ${FATES.lands}`;
    const [, highest] = shape.cursor && moves ? await rangeOf(attempt.bench, staged.table, shape.cursor, isSound) : [];
    const earlier = cursorAt(place, landing.cursor);
    const isAhead =
      shape.cursor &&
      highest !== undefined &&
      (earlier === undefined || compareCursors(shape.cursor.kind, highest, earlier) > 0);
    places[key] = {
      cursor: shape.cursor && isAhead ? { field: shape.cursor.landed.name, value: highest } : place?.cursor,
      checkpoint: moves && part.checkpoint !== undefined ? part.checkpoint : place?.checkpoint,
      fields,
    };
  }
  return places;
}

function tallyAfter(
  landing: Landing,
  { batch, verdict, draft }: Drafted,
  places: Commit['streams'],
  changes: readonly SchemaChange[][],
  isFinal: boolean,
): StreamRun[] {
  const { journal, services, recipe } = landing.attempt;
  const hasFingerprint = acquiringOf(recipe)?.evolution.fingerprint !== 'disabled';
  return journal.streamsOf(landing.dataset.name).map((earlier) =>
    batch.parts.reduce((stream, { stream: name, bytes, fields }, index): StreamRun => {
      if (name !== stream.name) return stream;
      const outline = JSON.stringify(fields.map((field) => [field.name, field.type]).sort());
      const found = (changes[index] ?? []).filter(
        ({ column, change }) => !stream.schema_changes.some((each) => each.column === column && each.change === change),
      );
      return {
        ...withCounts(stream, verdict.counts[index] ?? NO_COUNTS),
        state: isFinal ? 'succeeded' : 'running',
        bytes: stream.bytes + (bytes ?? Math.round(draft.bytes / batch.parts.length)),
        duration_seconds: journal.seconds,
        cursor_after: cursorAt(places[landing.placeKey(name)], landing.cursor) ?? null,
        fingerprint: hasFingerprint && fields.length > 0 ? `sha256:${services.sha256(outline)}` : stream.fingerprint,
        schema_changes: [...stream.schema_changes, ...found],
      };
    }, earlier),
  );
}

/** A replay leaves the rows that are still at fault where they are, and lists those that are not. */
async function writeDlq(
  { attempt, dataset, hooks }: Landing,
  { batch, staged, verdict }: Drafted,
  id: string,
): Promise<DlqFile[]> {
  const { journal, services, recipe, intent } = attempt;
  const acquiring = acquiringOf(recipe);
  const files: DlqFile[] = [];
  for (const [index, { stream }] of batch.parts.entries()) {
    const { rejected, lands, already_landed, superseded } = verdict.counts[index] ?? NO_COUNTS;
    const own = index === 0 ? id : journal.newCommitId();
    const resolved = lands + already_landed + superseded;
    if (intent.kind === 'dlq_replay' && resolved > 0) {
      const ids = sql`SELECT ${STAGED.replayed} AS id FROM ${staged.table} WHERE ${STAGED.part} = ${index} AND ${STAGED.fate} <> ${FATES.rejected}`;
      files.push(await writeDlqFile(attempt, dataset, own, { holds: 'resolved', stream, rows: resolved }, ids));
    } else if (intent.kind !== 'dlq_replay' && rejected > 0 && acquiring?.dlq.isEnabled) {
      const trace = [...new Set([...acquiring.hooks, ...hooks.map(({ name }) => name)])];
      const head = { prefix: own, run: journal.id, stream, timestamp: services.now().toISOString(), hooks: trace };
      const file = await writeDlqFile(
        attempt,
        dataset,
        own,
        { holds: 'rejected', stream, rows: rejected },
        entriesQuery(staged.table, index, staged.checks, head),
      );
      journal.log('warn', `${counted(rejected, 'row')} of ${stream} went to ${file.location}.`, 'dlq');
      files.push(file);
    }
  }
  return files;
}

export function alertOnWriteFailure({ attempt: { journal }, destination }: Landing, error: unknown): void {
  if (
    hasCode(
      error,
      'unwritable-file',
      'write-failed',
      'write-conflict',
      'out-of-resources',
      'connection-failed',
      'access-denied',
    )
  )
    journal.alert('destination_write_failed', 'error', `${destination.label} could not be written: ${error.code}.`);
}

/** Publishes a draft under the lock, and then records it. A death between the two is mended by the next run. */
export async function publish(
  landing: Landing,
  draft: Pick<Draft, 'count' | 'prepare' | 'publish'>,
  content: Omit<Commit, 'format' | 'product' | 'expose' | 'run' | 'lockToken' | 'at'>,
  hasRows: boolean,
): Promise<void> {
  const { attempt, dataset, destination } = landing;
  const { journal, lock, state, key, services, signal } = attempt;
  const head = {
    format: COMMIT_FORMAT,
    product: key.product,
    expose: dataset.name,
    run: journal.id,
    lockToken: lock.token,
  } as const;
  const commit = { ...head, at: services.now().toISOString(), ...content };
  await draft.prepare?.();
  if (signal.aborted) throw interrupted();
  await lock.guard(() => draft.publish(commit));
  landing.holding = { exists: true, hasRows, commit };
  journal.adopt(commit);
  journal.outputs.set(dataset.name, {
    dataset,
    namespace: destination.namespace,
    name: destination.name,
    columns: commit.columns,
    kind: commit.kind,
  });
  journal.log('info', `Published ${counted(draft.count, 'row')} to ${destination.label}, as the commit ${commit.id}.`);
  await journal.save();
  await state.saveCommit(key, commit);
  const profile = journal.profiles.get(dataset.name);
  if (profile) await state.addProfile(key, { dataset: dataset.name, origin: OWN_DATA }, profile);
}

/** `isFinal` says that these parts' streams have no more to deliver in this run. */
export async function commitParts(
  landing: Landing,
  parts: readonly Part[],
  { isFinal }: { isFinal: boolean },
): Promise<void> {
  const { attempt, dataset, destination, holding, replaces } = landing;
  const { journal, bench, options, intent, services } = attempt;
  if (replaces && holding.isForeign && !options.allowDataLoss)
    refuseLoad(
      `${destination.label} holds files that others wrote, and a full refresh would delete them. If that is meant, add --allow-data-loss.`,
    );
  const changes = parts.map((part) => evolve(attempt, dataset, part, landing.placeOf(part.stream)));
  const rewriting = rewritingOf(landing);
  const batch = await batchOf(landing, parts);
  if (batch.shape.slots.length === 0) refuseLoad(`Neither the contract nor the source gives ${dataset.name} a column.`);

  const id = journal.newCommitId();
  let drafted: Drafted | undefined;
  try {
    drafted = await draftOf(landing, batch, id);
    const { draft, change, verdict } = drafted;
    for (const { message } of parts.flatMap(({ source }) => source.warnings())) journal.warn(message);
    guardAgainstLoss(landing, drafted);
    const results = await audit(attempt, batch.shape.dataset, batch.rules.whole, draft);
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
    const hasRows =
      sum(verdict.counts.map(({ lands, deleted }) => lands - deleted)) > 0 || (!replaces && holding.hasRows);
    await publish(
      landing,
      draft,
      { id, kind, columns: change.columns, ...rewriting, streams, dlq, tally, loadedAt },
      hasRows,
    );
  } catch (error) {
    alertOnWriteFailure(landing, error);
    throw error;
  } finally {
    await drafted?.draft.discard();
  }
  await bench.rows(sql`DROP TABLE ${drafted.staged.table}`);
  await journal.sendAlerts();
}
