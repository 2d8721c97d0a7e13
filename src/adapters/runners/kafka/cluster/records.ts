// The committed messages in what a broker has sent of one partition.
import type { fetchV13 } from '@platformatic/kafka';

const IS_TRANSACTIONAL = 1 << 4;
const IS_CONTROL = 1 << 5;
const HAS_APPEND_TIME = 1 << 3;
const ABORT = 0;

export interface Message {
  readonly partition: number;
  readonly offset: bigint;
  /** Milliseconds since 1970. */
  readonly timestamp: bigint;
  readonly key: Buffer | null;
  /** Null in a tombstone. */
  readonly value: Buffer | null;
}

export interface Fetched {
  readonly partition: number;
  readonly messages: readonly Message[];
  /** Where to go on. It lies past transactions' markers, aborted messages, and those that compaction has removed. */
  readonly next: bigint;
}

/** A broker sends whole batches, so some messages may lie before `from` or at and after `until`. */
export function committedIn(
  { partitionIndex: partition, records = [], abortedTransactions }: fetchV13.FetchResponsePartition,
  from: bigint,
  until: bigint | undefined,
): Fetched {
  const messages: Message[] = [];
  const aborting = new Set<bigint>();
  const upcoming = [...abortedTransactions].sort((a, b) => Number(b.firstOffset - a.firstOffset));
  let next = from;
  for (const batch of records) {
    const end = batch.firstOffset + BigInt(batch.lastOffsetDelta) + 1n;
    for (let first = upcoming.at(-1); first && first.firstOffset < end; first = upcoming.at(-1)) {
      aborting.add(first.producerId);
      upcoming.pop();
    }
    if (batch.attributes & IS_CONTROL) {
      if (batch.records[0]?.key?.readInt16BE(2) === ABORT) aborting.delete(batch.producerId);
    } else if (!(batch.attributes & IS_TRANSACTIONAL && aborting.has(batch.producerId))) {
      for (const { offsetDelta, timestampDelta, key, value } of batch.records) {
        const offset = batch.firstOffset + BigInt(offsetDelta);
        const timestamp =
          batch.attributes & HAS_APPEND_TIME ? batch.maxTimestamp : batch.firstTimestamp + timestampDelta;
        if (offset >= from && (until === undefined || offset < until))
          messages.push({ partition, offset, timestamp, key, value });
      }
    }
    if (end > next) next = end;
  }
  return { partition, messages, next: until !== undefined && next > until ? until : next };
}
