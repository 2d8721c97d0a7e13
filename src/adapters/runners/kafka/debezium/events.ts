// Sorts the messages of a connector's topic: changes to tables, news of snapshots, and marks.
import { isMapping, listed } from '../../../../api/index.js';
import type { Message } from '../cluster/records.js';
import type { Decoder, Row } from '../decode/decoder.js';
import { type Change, changesOfEnvelope, isEnvelope } from '../land/changes.js';
import type { Feed } from '../land/feed.js';
import { gapError } from '../land/place.js';
import { spellTable, type Table } from './origin.js';

type Changes = (readonly [Feed, Change])[];

export class Events {
  /** How many events of the database have been read. Heartbeats show no progress, and do not count. */
  news = 0;
  /** As the text of its bytes. */
  lastMark: unknown;
  hasSnapshotEnded = false;
  /** Whether the last that was read is part of a snapshot that has more to come. */
  isInSnapshot = false;
  readonly #decoder: Decoder;
  readonly #tables: readonly (readonly [Feed, string])[];
  readonly #takesRows: boolean;
  /** Those that the snapshot under way has yet to come to. */
  #unscanned: readonly Feed[] = [];

  /** `takesRows` says whether snapshots are to have rows. */
  constructor(decoder: Decoder, tables: readonly (readonly [Feed, Table])[], takesRows: boolean) {
    this.#decoder = decoder;
    this.#tables = tables.map(([feed, table]) => [feed, `.${spellTable(table)}`.toLowerCase()]);
    this.#takesRows = takesRows;
  }

  /** The name may begin with the database's. */
  #feedsOf(name: unknown): Feed[] {
    const whole = `.${name}`.toLowerCase();
    return this.#tables.filter(([, own]) => whole.endsWith(own)).map(([feed]) => feed);
  }

  changesIn({ value: bytes, offset }: Message): Changes {
    // A tombstone only repeats the delete before it.
    if (bytes === null) return [];
    const decoded = this.#decoder.decode(bytes);
    const { value } = decoded;
    if (!isEnvelope(value))
      return isMapping(value) && value.aggregate_type === 'Initial Snapshot' ? this.#ofSnapshot(value, offset) : [];
    this.news++;
    // The rows of an incremental snapshot come among the changes, and have no such end.
    this.isInSnapshot = value.op === 'r' && value.source.snapshot !== 'incremental';
    if (value.op === 'm' && isMapping(value.message)) this.lastMark = value.message.content;
    const { schema, db, table } = value.source;
    return this.#feedsOf(`${schema ?? db}.${table}`).flatMap((feed) =>
      changesOfEnvelope(decoded, feed.stream).map((change) => [feed, change] as const),
    );
  }

  #ofSnapshot({ type, additional_data: details }: Row, offset: bigint): Changes {
    this.isInSnapshot = ['STARTED', 'IN_PROGRESS', 'TABLE_SCAN_COMPLETED'].includes(String(type));
    if (type === 'STARTED' && this.#takesRows)
      this.#unscanned = this.#tables.map(([feed]) => feed).filter(({ from: [first = 0n] }) => first <= offset);
    if (type === 'COMPLETED') {
      // Debezium passes over a table that it cannot see, and calls that a success.
      if (this.#unscanned.length > 0)
        throw gapError(
          `Debezium's snapshot left out ${listed(this.#unscanned.map(({ stream }) => stream.name))}. Check the names, and that the user may read them.`,
        );
      this.hasSnapshotEnded = true;
    }
    if (type !== 'IN_PROGRESS' || !isMapping(details)) return [];
    const scanned = this.#feedsOf(details.current_collection_in_progress);
    this.#unscanned = this.#unscanned.filter((feed) => !scanned.includes(feed));
    // It has no events for the rows that have gone since an earlier snapshot, so it starts by emptying the table.
    return scanned.map((feed) => [feed, { is: 'truncate' }]);
  }
}
