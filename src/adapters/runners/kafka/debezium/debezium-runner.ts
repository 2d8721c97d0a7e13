// The engine `debezium`: a connector writes a database's changes to a topic, and they are merged by key.
import { randomUUID } from 'node:crypto';
import { FluidError, listed, type RunContext, type Runner, type Stream } from '../../../../api/index.js';
import type { Topic } from '../cluster/cluster.js';
import { removeTopics, type Site, withSite } from '../connect/site.js';
import { databaseOf } from '../database.js';
import { Decoder } from '../decode/decoder.js';
import { spellBytes } from '../decode/logical.js';
import { follow, nowAndThen, replay, type Watch } from '../land/drain.js';
import { Feed } from '../land/feed.js';
import { gapError, gapIn, placeIn, resumeAt } from '../land/place.js';
import { Pump } from '../land/pump.js';
import { COMMON_OPTIONS, textOption } from '../options.js';
import { Patience } from '../patience.js';
import {
  type Capture,
  captureName,
  configOf,
  historyTopic,
  kindFor,
  requireNoReservedKey,
  snapshotModeOf,
} from './config.js';
import { Events } from './events.js';
import { type Origin, spellTable, type Table, unreachedOrigin } from './origin.js';

type Tables = ReadonlyMap<Stream, Table>;

const connectorName = (context: RunContext): string => textOption(context, 'connector_name') ?? captureName(context);

async function withOrigin<T>(context: RunContext, work: (parts: Omit<Capture, 'cluster'>) => Promise<T>): Promise<T> {
  const [database, own] = [await databaseOf(context, kindFor(context)), captureName(context)];
  const origin =
    database.kind === 'postgres'
      ? await (await import('./postgres.js')).openPostgres(context, database, own)
      : unreachedOrigin(context, database);
  try {
    return await work({ context, database, origin, own });
  } finally {
    await origin.close();
  }
}

function withCapture<T>(context: RunContext, work: (capture: Capture, site: Site) => Promise<T>): Promise<T> {
  return withOrigin(context, (parts) => withSite(context, (site) => work({ ...parts, cluster: site.cluster }, site)));
}

async function tablesOf({ streams }: RunContext, origin: Origin): Promise<Tables> {
  const tables = new Map<Stream, Table>();
  for (const stream of streams) tables.set(stream, await origin.tableOf(stream));
  return tables;
}

/** The topic goes before the slot, so that a removal that is cut short still shows as a gap. */
async function removeAll({ context, cluster, origin, own }: Capture, site: Site): Promise<string[]> {
  const connectors = await site.remove([connectorName(context)]);
  return [...connectors, ...(await removeTopics(cluster, [own, historyTopic(own)])), ...(await origin.release())];
}

/** Why the changes in the topic would not make the exposes equal to their tables. */
async function gapOf({ origin, own }: Capture, tables: Tables, topic: Topic | undefined): Promise<string | undefined> {
  const places = [...tables.keys()].map(({ checkpoint }) => placeIn(checkpoint));
  if (topic === undefined)
    return places.some(Boolean)
      ? `The topic ${own} is gone, as after a teardown, and with it the changes since the last run.`
      : undefined;
  const wanted = [...tables.values()].map(spellTable);
  const added = wanted.filter((table) => places.some((place) => place && !place.tables.includes(table)));
  if (added.length > 0) return `The connector has not been reading ${listed(added)}.`;
  const gap = places.map((place) => gapIn(topic, place ?? { topicId: topic.id, offsets: [] })).find(Boolean);
  return gap ?? (topic.ends.some((end) => end > 0n) ? origin.loss() : undefined);
}

function open({ context, cluster }: Capture, tables: Tables, topic: Topic): { pump: Pump; events: Events } {
  const captured = [...new Set([...tables.values()].map(spellTable))].sort();
  const feeds = [...tables].map(
    ([stream, table]) =>
      [new Feed(context, stream, resumeAt(topic, placeIn(stream.checkpoint)), captured), table] as const,
  );
  const decoder = new Decoder(undefined, 'debezium.connector_config', context);
  const events = new Events(decoder, feeds);
  const route = { cluster, topic, decoder, feeds: feeds.map(([feed]) => feed) };
  return { events, pump: new Pump(context, { ...route, changesIn: (message) => events.changesIn(message) }) };
}

/**
 * Reads until a mark that is written now comes back, since all that was committed before it has then been read. One
 * that is written before the connector streams is never sent, so it is written again and again.
 */
async function catchUp(
  { context, origin: { mark } }: Capture,
  pump: Pump,
  events: Events,
  watch: Watch,
): Promise<void> {
  const text = randomUUID();
  const awaited = spellBytes(Buffer.from(text));
  const patience = new Patience(context);
  const look = nowAndThen(async () => {
    await watch();
    await mark?.(text);
  }, 1000);
  while (mark ? events.lastMark !== awaited : !events.hasSnapshotEnded) {
    await look();
    const before = events.news;
    await pump.step(undefined);
    if (events.news > before) patience.renew();
    patience.require(`the connector ${connectorName(context)} to send what the database has committed`);
  }
}

async function run(capture: Capture, site: Site): Promise<void> {
  const { context, cluster, origin, own, database } = capture;
  const tables = await tablesOf(context, origin);
  const held = context.startsOver ? undefined : await cluster.describe(own);
  const gap = context.startsOver ? undefined : await gapOf(capture, tables, held);
  if (gap && !['when_needed', 'always'].includes(snapshotModeOf(context))) throw gapError(gap);
  const kept = gap ? undefined : held;
  if (kept && origin.mark === undefined && context.follow === undefined)
    throw new FluidError(
      'usage',
      `After its snapshot, nothing shows that a run has caught up with ${database.kind}. Add --follow, or --full-refresh.`,
    );
  if (gap) context.log('warn', `${gap} A new snapshot is taken.`);
  if (kept === undefined) await removeAll(capture, site);
  const topic = kept ?? (await cluster.create(own, { 'cleanup.policy': 'delete', 'compression.type': 'lz4' }));
  if (topic.ends.length > 1)
    throw gapError(`The topic ${own} has several partitions, so its changes have lost their order.`);
  const config = await configOf(capture, [...tables.values()], topic);
  const { pump, events } = open(capture, tables, topic);
  const owing = (): Feed | undefined => pump.route.feeds.find(({ isComplete }) => !isComplete);

  await site.withConnect(async (connectorNamed) => {
    const connector = connectorNamed(connectorName(context));
    await connector.deploy(config);
    const watch: Watch = () => connector.watch();
    if (context.follow) await follow(context.follow, [pump], watch);
    else await catchUp(capture, pump, events, watch);
    // Debezium cannot fetch a value from a row that has been deleted since, and that delete comes before a new mark.
    if (owing()) await catchUp(capture, pump, events, watch);
    await pump.land({ isLast: true });
  });
  const error = owing()?.incompleteError();
  if (error) throw error;
}

export const debeziumRunner: Runner = {
  name: 'debezium',
  declaredCapabilities: [
    'cdc',
    'streaming',
    'at_most_once',
    'at_least_once',
    'schema_discovery',
    'schema_evolution',
    'dlp_scan',
  ],
  declaredModes: ['embedded', 'bring-your-own', 'managed'],
  declaredOptions: [...COMMON_OPTIONS, 'snapshot_mode'],

  async plan(context) {
    requireNoReservedKey(context);
    const kind = kindFor(context);
    const { written, schemas } = context.source;
    const { host = '', port, database } = written;
    const namespace = `${kind}://${host}${port ? `:${port}` : ''}`;
    return {
      reads: context.streams.map(({ name: stream }) => {
        const schema = stream.includes('.') ? undefined : (schemas[0] ?? (kind === 'postgres' ? 'public' : undefined));
        const name = [database, schema, stream].filter(Boolean).join('.');
        return {
          stream,
          from: `the changes to ${name}, through the topic ${captureName(context)}`,
          dataset: { namespace, name },
        };
      }),
    };
  },

  async run(context) {
    await withCapture(context, run);
    return { runId: context.runId, state: 'succeeded' };
  },

  async replay(context) {
    await withCapture(context, async (capture) => {
      const tables = await tablesOf(context, capture.origin);
      const topic = await capture.cluster.describe(capture.own);
      const gap = await gapOf(capture, tables, topic);
      if (gap || topic === undefined) throw gapError(gap ?? `The topic ${capture.own} is gone.`);
      await replay(context, open(capture, tables, topic).pump);
    });
    return { runId: context.runId, state: 'succeeded' };
  },

  fingerprint: (context) =>
    withOrigin(context, async ({ origin }) => {
      const entries = [];
      for (const stream of context.streams) entries.push([stream.name, await origin.columnsOf(stream)] as const);
      return Object.fromEntries(entries);
    }),

  teardown: (context) => withCapture(context, removeAll),
};
