// The engine `kafka-connect`: a source connector fills topics, and they are landed or handed to a sink connector.
import { FluidError, OF_LANDING, type RunContext, type Runner, type RunResult } from '../../../api/index.js';
import { writtenBrokers } from './cluster/address.js';
import {
  isJdbc,
  sinkConfig,
  sinkName,
  sinkTopics,
  sourceClassOf,
  sourceConfig,
  sourceName,
  topicOf,
} from './connect/configs.js';
import { type Site, withSite } from './connect/site.js';
import { awaitSink, awaitSource } from './connect/waits.js';
import { Decoder } from './decode/decoder.js';
import { registryFor } from './decode/registry.js';
import { drain, follow, replay, type Watch } from './land/drain.js';
import type { Pump } from './land/pump.js';
import { columnsInTopic, pumpFor, type Reader, requireTopic } from './land/topics.js';
import { COMMON_OPTIONS, flagOption, mappingOption, optionAt, textOf } from './options.js';
import { refuseBackfill, reportUnread } from './unread.js';

const succeeded = ({ runId }: RunContext): RunResult => ({ runId, state: 'succeeded' });

async function readerOf(context: RunContext, { cluster }: Site): Promise<Reader> {
  const decoder = new Decoder(await registryFor(context), 'kafka-connect.schema_registry.url', context);
  return { context, cluster, decoder };
}

async function pumpsOf(context: RunContext, site: Site): Promise<Pump[]> {
  const reader = await readerOf(context, site);
  const pumps: Pump[] = [];
  for (const stream of context.streams)
    pumps.push(pumpFor(reader, stream, await requireTopic(site.cluster, topicOf(context, stream))));
  return pumps;
}

async function land(context: RunContext, site: Site, watch: Watch): Promise<void> {
  if (context.follow?.aborted) return;
  const pumps = await pumpsOf(context, site);
  if (context.follow) await follow(context.follow, pumps, watch);
  else for (const pump of pumps) await drain(context, pump, pump.route.topic.ends);
  await watch();
  const owing = pumps.flatMap(({ route }) => route.feeds).find(({ isComplete }) => !isComplete);
  if (owing) throw owing.incompleteError();
}

function reportIdleOptions(context: RunContext, hasSource: boolean): void {
  const report = (isIdle: boolean, keys: string, reason: string): void => {
    for (const key of keys.split(' '))
      if (isIdle && optionAt(context, key) !== undefined) context.report(`kafka-connect.${key}`, reason);
  };
  const { writesInPlace } = context;
  report(!hasSource, 'connector_config quiet_seconds', 'There is no source connector.');
  report(!hasSource && !writesInPlace, 'connector_name tasks_max plugin_path', 'There is no connector.');
  report(!writesInPlace, 'sink_connector_name sink_topics iceberg_catalog_overrides', 'There is no sink connector.');
  report(!flagOption(context, 'iceberg_sink_enabled'), 'streamingSink', 'It needs iceberg_sink_enabled.');
  report(writesInPlace, 'batch_size skip_undecodable accept_gaps', 'The sink connector reads the topics itself.');
  reportUnread(context, { readsCursor: isJdbc(context) });
  if (writesInPlace && context.guarantee === 'exactly_once')
    throw new FluidError(
      'load-refused',
      'Nothing shows that a sink connector writes each message once. Ask for at_least_once.',
    );
  if (writesInPlace && context.startsOver)
    throw new FluidError(
      'usage',
      'A sink connector keeps its own offsets and its own rows, so --full-refresh cannot act on it.',
    );
}

async function run(context: RunContext, site: Site): Promise<void> {
  const { cluster } = site;
  const registry = await registryFor(context);
  const config = await sourceConfig(context, registry);
  reportIdleOptions(context, config !== undefined);
  if (config === undefined && !context.writesInPlace) return land(context, site, async () => {});
  const ofSink = context.writesInPlace ? await sinkConfig(context, registry) : undefined;
  const names = ofSink ? sinkTopics(context) : context.streams.map((stream) => topicOf(context, stream));
  await site.withConnect(async (connector) => {
    const source = config && connector(sourceName(context));
    if (source) {
      await source.deploy(config);
      await awaitSource(context, source, cluster, names);
    }
    if (ofSink === undefined) return land(context, site, async () => source?.watch());
    const topics = [];
    for (const name of names) topics.push(await requireTopic(cluster, name));
    const sink = connector(sinkName(context));
    await sink.deploy(ofSink);
    await awaitSink(context, sink, cluster, topics);
    await source?.watch();
  });
}

export const connectRunner: Runner = {
  name: 'kafka-connect',
  declaredCapabilities: ['streaming', 'cdc', 'exactly_once', ...OF_LANDING],
  declaredModes: ['embedded', 'bring-your-own', 'managed'],
  declaredOptions: [
    ...COMMON_OPTIONS,
    ...['tasks_max', 'schema_registry', 'quiet_seconds', 'accept_gaps', 'sink_connector_name'],
    ...['sink_connector_config', 'sink_topics', 'iceberg_sink_enabled', 'iceberg_catalog_overrides', 'streamingSink'],
  ],

  async plan(context) {
    const { source, streams } = context;
    const own = mappingOption(context, 'kafka');
    const brokers = writtenBrokers(
      (key) => textOf(own[key]) ?? (source.kind === 'kafka' ? source.written[key] : undefined),
    );
    const namespace = `kafka://${brokers?.split(',')[0]?.replace(/^\w+:\/\/(.*@)?/, '') ?? ''}`;
    return {
      reads: streams.map((stream) => {
        const name = topicOf(context, stream);
        const filler = sourceClassOf(context);
        return {
          stream: stream.name,
          from: `the topic ${name}${filler ? `, which ${filler} fills` : ''}`,
          dataset: { namespace, name },
        };
      }),
    };
  },

  async run(context) {
    refuseBackfill(context);
    await withSite(context, (site) => run(context, site));
    return succeeded(context);
  },

  async replay(context) {
    if (context.writesInPlace)
      throw new FluidError('usage', 'A sink connector keeps its own offsets, so its runs cannot be replayed.');
    await withSite(context, async (site) => {
      for (const pump of await pumpsOf(context, site)) await replay(context, pump);
    });
    return succeeded(context);
  },

  fingerprint: (context) =>
    withSite(context, async (site) => {
      const reader = await readerOf(context, site);
      const entries = [];
      for (const stream of context.streams)
        entries.push([stream.name, await columnsInTopic(reader, stream, topicOf(context, stream))] as const);
      return Object.fromEntries(entries);
    }),

  async teardown(context) {
    const names = [
      ...(sourceClassOf(context) ? [sourceName(context)] : []),
      ...(context.writesInPlace ? [sinkName(context)] : []),
    ];
    return names.length === 0 ? [] : withSite(context, (site) => site.remove(names));
  },
};
