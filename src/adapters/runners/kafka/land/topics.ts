// Lands topics that each feed one stream.
import { FluidError, type RunContext, type SourceField, type Stream } from '../../../../api/index.js';
import type { Cluster, Offsets, Topic } from '../cluster/cluster.js';
import { messagesOf, startOfLast } from '../cluster/ranges.js';
import type { Message } from '../cluster/records.js';
import { type Decoder, rowIn } from '../decode/decoder.js';
import { Undecodable, Unusable } from '../decode/exact.js';
import { flagOption } from '../options.js';
import { type Change, changeOfTombstone, changesOfEnvelope, columnsOf, isEnvelope } from './changes.js';
import { Feed } from './feed.js';
import { gapError, gapIn, placeIn, resumeAt } from './place.js';
import { Pump } from './pump.js';

const SAMPLED_MESSAGES = 100;

export interface Reader {
  readonly context: RunContext;
  readonly cluster: Cluster;
  readonly decoder: Decoder;
}

export async function requireTopic(cluster: Cluster, name: string, isStable = false): Promise<Topic> {
  const topic = await cluster.describe(name, { isStable });
  if (topic === undefined) throw new FluidError('unknown-name', `Kafka has no topic ${name}.`);
  return topic;
}

function changesOf(message: Message, { context, decoder }: Reader, stream: Stream, topic: Topic): Change[] {
  const decoded = message.value && decoder.decode(message.value);
  if (decoded === null || decoded.value === null) return [changeOfTombstone(message, decoder, stream)];
  if (context.mode !== 'cdc' || !isEnvelope(decoded.value))
    return [{ is: 'upsert', row: rowIn(decoded.value), schema: decoded.schema }];
  // Debezium writes a decimal as base64 and a time as a number, which could pass for values of their columns.
  if (decoded.schema === undefined) throw new Unusable("it is an event of Debezium's without its schema");
  if (decoded.value.op === 't' && topic.ends.length > 1)
    throw new Unusable('it is a TRUNCATE, which has no order among the messages of other partitions');
  return changesOfEnvelope(decoded, stream);
}

function startOf({ context }: Reader, stream: Stream, topic: Topic): Offsets {
  const place = placeIn(stream.checkpoint);
  const gap = place && gapIn(topic, place);
  if (gap && !flagOption(context, 'accept_gaps'))
    throw gapError(gap, ', or set kafka-connect.accept_gaps to go on without them');
  if (gap) context.log('warn', `${gap} It is read from the first message that it has.`);
  return resumeAt(topic, place);
}

export function pumpFor(reader: Reader, stream: Stream, topic: Topic): Pump {
  const { context, cluster, decoder } = reader;
  const feed = new Feed(context, stream, startOf(reader, stream, topic));
  return new Pump(context, {
    ...{ cluster, topic, decoder, feeds: [feed] },
    changesIn: (message) => changesOf(message, reader, stream, topic).map((change) => [feed, change]),
  });
}

/** Of the topic's last messages. */
export async function columnsInTopic(reader: Reader, stream: Stream, name: string): Promise<SourceField[]> {
  const { context, cluster, decoder } = reader;
  const topic = await requireTopic(cluster, name, true);
  const fields = new Map<string, SourceField>();
  for await (const messages of messagesOf(cluster, topic, startOfLast(topic, SAMPLED_MESSAGES), context)) {
    await decoder.prepare(messages, { isLenient: flagOption(context, 'skip_undecodable') });
    for (const message of messages) {
      try {
        for (const change of changesOf(message, reader, stream, topic)) {
          if (change.is !== 'upsert') continue;
          const typed = change.schema && columnsOf(change.schema);
          for (const field of typed ?? Object.keys(change.row).map((each) => ({ name: each, type: null })))
            fields.set(field.name, field);
        }
      } catch (error) {
        // The run that reads it says so.
        if (!(error instanceof Undecodable)) throw error;
      }
    }
  }
  return [...fields.values()];
}
