import type { Commit, StreamPlace } from '../../core/model/commit.js';
import { compareCursors } from '../../core/model/cursor.js';
import type { SchemaChange, StreamRun } from '../../core/model/run.js';
import { FATES, STAGED } from '../../core/runs/staging.js';
import { NO_COUNTS, withCounts, withJourney } from '../../core/runs/tally.js';
import { sql } from '../../core/sql/sql.js';
import type { Drafted } from './draft.js';
import { feedsAfter, yieldsOf } from './feeds.js';
import { acquiringOf } from './job.js';
import type { Landing } from './landing.js';
import { cursorAt, seenFields } from './places.js';
import { namesAllRows } from './shared-append.js';
import { rangeOf } from './sift.js';

/** To resume from a rejected row that lies beyond the cursor would be to miss all rows up to it. */
async function overshoots(
  { attempt }: Landing,
  { batch: { shape, parts }, staged }: Drafted,
  index: number,
  reached: string | undefined,
): Promise<boolean> {
  const part = parts[index];
  if (!part?.resumesByCursor || !shape.cursor) return false;
  const [, read] = await rangeOf(attempt.bench, staged.table, shape.cursor, sql`${STAGED.part} = ${index}`);
  if (read === undefined || (reached !== undefined && compareCursors(shape.cursor.kind, read, reached) <= 0))
    return false;
  attempt.journal.warn(
    `A rejected row of ${part.stream} lies beyond the cursor, so the connector's state stays, and the next run reads these rows again.`,
  );
  return true;
}

/** Only a load moves a stream on, and only forward. Rejected rows do not, since a wrong time could lie far ahead. */
export async function placesAfter(landing: Landing, drafted: Drafted): Promise<Record<string, StreamPlace>> {
  const { attempt, dataset, replaces, holding } = landing;
  const {
    batch: { shape, parts },
    staged,
  } = drafted;
  const { kind } = attempt.intent;
  const yields = yieldsOf(drafted);
  const places = replaces ? {} : { ...holding.commit?.streams };
  for (const [index, part] of parts.entries()) {
    const key = landing.placeKey(part.stream);
    const place = places[key];
    const known = kind === 'full_refresh' ? place : (place ?? landing.placeOf(part.stream));
    const fields = kind === 'dlq_replay' ? place?.fields : seenFields(dataset, part, known);
    const moves = kind === 'load' || kind === 'full_refresh';
    // A row that is skipped as being in the DLQ already has an entry, and is no sounder for that.
    const isSound = sql`${STAGED.part} = ${index} AND (${STAGED.fate} = ${FATES.lands} OR ${STAGED.entry} IS NULL)`;
    const [, highest] = shape.cursor && moves ? await rangeOf(attempt.bench, staged.table, shape.cursor, isSound) : [];
    const earlier = cursorAt(place, landing.cursor);
    const isAhead =
      shape.cursor &&
      highest !== undefined &&
      (earlier === undefined || compareCursors(shape.cursor.kind, highest, earlier) > 0);
    const takesCheckpoint =
      moves &&
      part.checkpoint !== undefined &&
      !(await overshoots(landing, drafted, index, isAhead ? highest : earlier));
    places[key] = {
      cursor: shape.cursor && isAhead ? { field: shape.cursor.landed.name, value: highest } : place?.cursor,
      checkpoint: takesCheckpoint ? part.checkpoint : (part.truncates ? known : place)?.checkpoint,
      fields,
      feeds: feedsAfter(landing, part.stream, yields),
      ...(namesAllRows(landing, part.stream) && { isNamed: true }),
      ...(!moves && (kind !== 'dlq_replay' || place?.isOutrun) && { isOutrun: true }),
    };
  }
  return places;
}

export function tallyAfter(
  landing: Landing,
  { batch, verdict, draft }: Drafted,
  places: Commit['streams'],
  changes: readonly SchemaChange[][],
  isFinal: boolean,
): StreamRun[] {
  const { journal, services, recipe } = landing.attempt;
  const hasFingerprint = acquiringOf(recipe)?.evolution.fingerprint !== 'disabled';
  return journal.streamsOf(landing.dataset.name).map((earlier) =>
    batch.parts.reduce((stream, { stream: name, bytes, fields, journey }, index): StreamRun => {
      if (name !== stream.name) return stream;
      const counts = verdict.counts[index] ?? NO_COUNTS;
      const outline = JSON.stringify(fields.map((field) => [field.name, field.type]).sort());
      const found = (changes[index] ?? []).filter(
        ({ column, change }) => !stream.schema_changes.some((each) => each.column === column && each.change === change),
      );
      return {
        ...(journey
          ? withJourney(
              stream,
              counts,
              journey.read,
              journey.screened.map((each) => each.counts),
            )
          : withCounts(stream, counts)),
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
