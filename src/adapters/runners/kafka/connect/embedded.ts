// A Connect worker of the run's own. What it must remember is in topics, so the next run's worker goes on from there.
import { once } from 'node:events';
import { constants } from 'node:fs';
import { access } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import type { RunContext, ServerAddress } from '../../../../api/index.js';
import { type ClusterAddress, clientProperties } from '../cluster/address.js';
import { ownName, textOption } from '../options.js';
import { Patience } from '../patience.js';

/** As Apache and Confluent name it. */
const SCRIPTS = ['connect-distributed.sh', 'connect-distributed'] as const;
const STORES = ['config', 'offset', 'status'];
const JSON_CONVERTER = 'org.apache.kafka.connect.json.JsonConverter';
const REMEDY =
  'Unpack Apache Kafka from https://kafka.apache.org/downloads and set KAFKA_HOME, or use a running Kafka Connect with deployment.mode: bring-your-own.';

export function workerTopics(context: RunContext): string[] {
  return STORES.map((store) => `${ownName(context)}.connect-${store}`);
}

async function findScript({ variable }: RunContext): Promise<string> {
  const home = variable('KAFKA_HOME');
  const folders = [...(home ? [join(home, 'bin')] : []), ...(variable('PATH') ?? '').split(delimiter).filter(Boolean)];
  for (const path of folders.flatMap((folder) => SCRIPTS.map((script) => join(folder, script))))
    if (
      await access(path, constants.X_OK).then(
        () => true,
        () => false,
      )
    )
      return path;
  return SCRIPTS[0];
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Java reads the file as Latin-1, and gives a meaning to backslashes and line ends. */
function spellProperties(properties: Readonly<Record<string, string>>): string {
  const escaped = (value: string): string =>
    value.replace(/[^ -[\]-~]|^ /g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return Object.entries(properties)
    .map(([key, value]) => `${key}=${escaped(value)}\n`)
    .join('');
}

async function propertiesOf(
  context: RunContext,
  address: ClusterAddress,
  url: string,
): Promise<Record<string, string>> {
  const client = Object.entries(clientProperties(address));
  const written = textOption(context, 'plugin_path') ?? context.variable('CONNECT_PLUGIN_PATH');
  const plugins = await Promise.all((written?.split(',') ?? []).map((each) => context.resolvePath(each.trim())));
  const stores = workerTopics(context).flatMap((topic, index) => [
    [`${STORES[index]}.storage.topic`, topic],
    [`${STORES[index]}.storage.replication.factor`, '-1'],
  ]);
  return {
    ...Object.fromEntries(
      ['', 'producer.', 'consumer.', 'admin.'].flatMap((prefix) => client.map(([key, value]) => [prefix + key, value])),
    ),
    ...Object.fromEntries(stores),
    ...(plugins.length > 0 && { 'plugin.path': plugins.join(',') }),
    ...(context.guarantee === 'exactly_once' && { 'exactly.once.source.support': 'enabled' }),
    'group.id': `${ownName(context)}.connect`,
    listeners: url,
    'key.converter': JSON_CONVERTER,
    'value.converter': JSON_CONVERTER,
    'offset.storage.partitions': '1',
    'status.storage.partitions': '1',
    'offset.flush.interval.ms': '1000',
    // The last run's worker will not be back, which Connect would otherwise await for five minutes.
    'scheduled.rebalance.max.delay.ms': '0',
  };
}

/** The worker is ended when the work is, and the work fails if the worker ends first. */
export async function withOwnWorker<T>(
  context: RunContext,
  address: ClusterAddress,
  work: (worker: ServerAddress) => Promise<T>,
): Promise<T> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const file = await context.privateFile(
    'connect.properties',
    spellProperties(await propertiesOf(context, address, url)),
  );
  const program = {
    ...{ command: await findScript(context), args: [file], label: 'Kafka Connect', remedy: REMEDY },
    env: { LOG_DIR: context.scratchPath() },
  };
  return context.runProgram(program, async ({ output, note, failure }) => {
    let ended: unknown;
    const listening = (async () => {
      for await (const lines of output) for (const line of lines.split('\n')) note(line);
      throw failure('ended before the run did.');
    })().catch((error: unknown) => {
      ended = error;
    });
    try {
      const patience = new Patience(context);
      while (!(await isUp(url, context))) {
        if (ended) throw ended;
        patience.require('Kafka Connect to start');
        await context.sleep(200);
      }
      return await work({ url, authorization: undefined });
    } catch (error) {
      await Promise.race([listening, context.sleep(100)]);
      throw ended ?? error;
    }
  });
}

/** Not by `context.request`, whose pauses between tries would outlast the start. */
function isUp(url: string, { signal }: RunContext): Promise<boolean> {
  return fetch(`${url}/connectors`, { signal: AbortSignal.any([signal, AbortSignal.timeout(5000)]) }).then(
    async (reply) => (await reply.text()).startsWith('[') && reply.ok,
    () => false,
  );
}
