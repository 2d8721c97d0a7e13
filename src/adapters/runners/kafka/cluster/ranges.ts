// Stretches of a topic that have an end.
import { FluidError, type Tools } from '../../../../api/index.js';
import type { Cluster, Offsets, Range, Topic } from './cluster.js';
import type { Message } from './records.js';

const EMPTY_FETCHES = 60;

/** The partitions that have more to read. Without `until`, all of them. */
export function rangesOf(from: Offsets, until: Offsets | undefined): Range[] {
  return from
    .map((start, partition) => ({ partition, from: start, until: until && (until[partition] ?? 0n) }))
    .filter((range) => range.until === undefined || range.from < range.until);
}

export function countOffsets(from: Offsets, until: Offsets): bigint {
  return until.reduce((sum, end, partition) => sum + end - (from[partition] ?? 0n), 0n);
}

/** Where the last `count` offsets begin. Partitions share them evenly, and a short one leaves its rest to the others. */
export function startOfLast({ starts, ends }: Pick<Topic, 'starts' | 'ends'>, count: number): Offsets {
  const shortestFirst = ends
    .map((end, partition) => ({ partition, end, length: end - (starts[partition] ?? 0n) }))
    .sort((a, b) => Number(a.length - b.length));
  const from = [...ends];
  let left = BigInt(count);
  for (const [index, { partition, end, length }] of shortestFirst.entries()) {
    const share = left / BigInt(ends.length - index);
    const taken = length < share ? length : share;
    from[partition] = end - taken;
    left -= taken;
  }
  return from;
}

/** The committed messages from these offsets to the topic's ends, which must be stable ones. */
export async function* messagesOf(
  cluster: Cluster,
  topic: Topic,
  from: Offsets,
  { sleep }: Pick<Tools, 'sleep'>,
): AsyncIterable<readonly Message[]> {
  const offsets = [...from];
  for (
    let idle = 0, ranges = rangesOf(offsets, topic.ends);
    ranges.length > 0;
    ranges = rangesOf(offsets, topic.ends)
  ) {
    await sleep(0);
    const fetched = await cluster.fetch(topic, ranges, 500);
    if (fetched === undefined)
      throw new FluidError('connection-failed', `Messages of ${topic.name} were deleted while they were read.`);
    idle = fetched.some(({ partition, next }) => next !== offsets[partition]) ? 0 : idle + 1;
    if (idle > EMPTY_FETCHES) throw new FluidError('timeout', `Kafka does not send the rest of ${topic.name}.`);
    for (const { partition, messages, next } of fetched) {
      offsets[partition] = next;
      yield messages;
    }
  }
}

/** The furthest of several offsets, or 0. */
export function latestOf(offsets: readonly (bigint | undefined)[]): bigint {
  return offsets.map((each) => each ?? 0n).sort((a, b) => Number(b - a))[0] ?? 0n;
}
