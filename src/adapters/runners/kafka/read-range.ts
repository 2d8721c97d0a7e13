// The last messages of a topic as a file of JSON lines, for a check.
import { appendFile } from 'node:fs/promises';
import { counted, listed, type RunContext, type Tools } from '../../../api/index.js';
import { addressOf, type Setting } from './cluster/address.js';
import { withCluster } from './cluster/cluster.js';
import { countOffsets, messagesOf, startOfLast } from './cluster/ranges.js';
import { Decoder, rowIn } from './decode/decoder.js';
import { spellExactly, Undecodable } from './decode/exact.js';
import { registryAt } from './decode/registry.js';
import { requireTopic } from './land/topics.js';

const NAMED_FAULTS = 5;

interface Request {
  readonly topic: string;
  /** The server's name, and its settings. */
  readonly server: string;
  readonly setting: Setting;
  readonly messages: number;
}

/** A message that cannot be decoded is written as a line that is not JSON, and so is a bad row. */
export async function readRange(
  { topic: name, server, setting, messages: most }: Request,
  tools: Tools & Pick<RunContext, 'resolvePath'>,
): Promise<{ path: string; account: string }> {
  const url = setting('schema_registry_url');
  const registry = url === undefined ? undefined : await registryAt(url, setting('schema_registry_secretRef'), tools);
  const decoder = new Decoder(registry, `schema_registry_url in "${server}"`, tools);
  const path = await tools.privateFile('messages.jsonl', '');
  const faults: string[] = [];
  let [read, tombstones] = [0, 0];

  return withCluster(await addressOf(setting, `"${server}"`, tools), tools, async (cluster) => {
    const topic = await requireTopic(cluster, name, true);
    const from = startOfLast(topic, most);
    for await (const messages of messagesOf(cluster, topic, from, tools)) {
      await decoder.prepare(messages);
      const lines = messages.map(({ partition, offset, value: bytes }) => {
        try {
          const value = bytes && decoder.decode(bytes).value;
          if (value === null) tombstones++;
          return value === null ? '' : `${spellExactly(rowIn(value))}\n`;
        } catch (error) {
          if (!(error instanceof Undecodable)) throw error;
          faults.push(`partition ${partition}, offset ${offset} (${error.message})`);
          return `undecodable: ${faults.at(-1)}\n`;
        }
      });
      read += messages.length;
      await appendFile(path, lines.join(''));
    }
    const spans = topic.ends.flatMap((end, partition) =>
      end > (from[partition] ?? 0n) ? `${from[partition]} to ${end - 1n} of partition ${partition}` : [],
    );
    const earlier = countOffsets(topic.starts, from);
    const sentences = [
      `Read ${counted(read, 'message')} of ${name}${spans.length > 0 ? `, at offsets ${listed(spans, 8)}` : ''}.`,
      earlier > 0n && `The ${earlier} offsets before them were not checked; --messages reads more.`,
      tombstones > 0 && `Left out ${counted(tombstones, 'tombstone')}.`,
      faults.length > 0 && `Could not decode ${listed(faults, NAMED_FAULTS)}.`,
    ];
    return { path, account: sentences.filter(Boolean).join(' ') };
  });
}
