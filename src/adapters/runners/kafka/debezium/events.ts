// Sorts the messages of a connector's topic: changes to tables, news of snapshots, and marks.
import { isMapping } from '../../../../api/index.js';
import type { Message } from '../cluster/records.js';
import type { Decoder, Row } from '../decode/decoder.js';
import { type Change, changesOfEnvelope, isEnvelope } from '../land/changes.js';
import type { Feed } from '../land/feed.js';
import { spellTable, type Table } from './origin.js';

export class Events {
  /** How many events of the database have been read. Heartbeats show no progress, and do not count. */
  news = 0;
  /** As the text of its bytes. */
  lastMark: unknown;
  hasSnapshotEnded = false;
  readonly #decoder: Decoder;
  readonly #feeds: readonly (readonly [Feed, string])[];

  constructor(decoder: Decoder, feeds: readonly (readonly [Feed, Table])[]) {
    this.#decoder = decoder;
    this.#feeds = feeds.map(([feed, table]) => [feed, spellTable(table).toLowerCase()]);
  }

  changesIn({ value: bytes }: Message): (readonly [Feed, Change])[] {
    // A tombstone only repeats the delete before it.
    if (bytes === null) return [];
    const decoded = this.#decoder.decode(bytes);
    const { value } = decoded;
    if (!isEnvelope(value))
      return isMapping(value) && value.aggregate_type === 'Initial Snapshot' ? this.#ofSnapshot(value) : [];
    this.news++;
    if (value.op === 'm' && isMapping(value.message)) this.lastMark = value.message.content;
    const { schema, db, table } = value.source;
    const changed = `${schema ?? db}.${table}`.toLowerCase();
    return this.#feeds
      .filter(([, own]) => own === changed)
      .flatMap(([feed]) => changesOfEnvelope(decoded, feed.stream).map((change) => [feed, change] as const));
  }

  /** A snapshot of a table has no events for the rows that have gone since an earlier one, so it starts by emptying it. */
  #ofSnapshot({ type, additional_data: details }: Row): (readonly [Feed, Change])[] {
    if (type === 'COMPLETED') this.hasSnapshotEnded = true;
    if (type !== 'IN_PROGRESS' || !isMapping(details)) return [];
    const scanned = `.${details.current_collection_in_progress}`.toLowerCase();
    return this.#feeds.filter(([, own]) => scanned.endsWith(`.${own}`)).map(([feed]) => [feed, { is: 'truncate' }]);
  }
}
