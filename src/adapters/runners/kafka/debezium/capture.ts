// A build's connector and its topic: started anew, or taken up where the last run left them.
import { FluidError, listed, type RunContext, type Stream } from '../../../../api/index.js';
import type { Topic } from '../cluster/cluster.js';
import type { Config } from '../connect/connector.js';
import { removeTopics, type Site } from '../connect/site.js';
import { Decoder } from '../decode/decoder.js';
import { indispensable } from '../decode/exact.js';
import { follow, replay } from '../land/drain.js';
import { Feed } from '../land/feed.js';
import { gapError, gapIn, type Place, placeIn, resumeAt } from '../land/place.js';
import { Pump, type Route } from '../land/pump.js';
import { textOption } from '../options.js';
import { catchUp } from './catch-up.js';
import { type Capture, captureName, configOf, historyTopic, snapshotModeOf } from './config.js';
import { Events } from './events.js';
import { spellTable, type Table } from './origin.js';

type Tables = ReadonlyMap<Stream, Table>;

const connectorName = (context: RunContext): string => textOption(context, 'connector_name') ?? captureName(context);

async function tablesOf({ context, origin }: Capture): Promise<Tables> {
  const tables = new Map<Stream, Table>();
  for (const stream of context.streams) tables.set(stream, await origin.tableOf(stream));
  // Events are told apart by these names, in any case.
  const names = new Set([...tables.values()].map(spellTable));
  if (new Set([...names].map((name) => name.toLowerCase())).size < names.size)
    throw new FluidError('ambiguous-input', 'Tables whose names differ only in case need a build each.');
  return tables;
}

/** The topic goes before the slot, so that a removal that is cut short still shows as a gap. */
export async function removeCapture({ context, cluster, origin, own }: Capture, site: Site): Promise<string[]> {
  const connectors = await site.remove([connectorName(context)]);
  return [...connectors, ...(await removeTopics(cluster, [own, historyTopic(own)])), ...(await origin.release())];
}

function idsOf(tables: Tables): Place['tables'] {
  return Object.fromEntries([...tables.values()].map((table) => [spellTable(table), table.id ?? null]));
}

/** Why the changes in the topic would not make the exposes equal to their tables. */
async function gapOf(
  { context, origin, own }: Capture,
  tables: Tables,
  topic: Topic | undefined,
): Promise<string | undefined> {
  const places = [...tables.keys()].map(({ checkpoint }) => placeIn(checkpoint));
  if (topic === undefined)
    return places.some(Boolean)
      ? `The topic ${own} is gone, as after a teardown, and with it the changes since the last run.`
      : undefined;
  const wanted = snapshotModeOf(context) === 'no_data' ? [] : [...tables.values()].map(spellTable);
  const added = wanted.filter((table) => places.some((place) => place && !Object.hasOwn(place.tables, table)));
  if (added.length > 0) return `The connector has not been reading ${listed(added)}.`;
  // The log has no deletes for a dropped table's rows, and the publication does not take on the new table.
  const remade = Object.entries(idsOf(tables))
    .filter(([table, id]) => places.some((place) => (place?.tables[table] ?? id) !== id))
    .map(([table]) => table);
  if (remade.length > 0) return `The database has made ${listed(remade)} anew since the last run.`;
  const gap = places.map((place) => gapIn(topic, place ?? { topicId: topic.id, offsets: [] })).find(Boolean);
  return gap ?? (topic.ends.some((end) => end > 0n) ? origin.loss() : undefined);
}

/** Debezium takes no snapshot of a table that is added later. Without a checkpoint, only its config shows what it has read. */
function lacksSnapshot(context: RunContext, topic: Topic, held: Config | undefined, wanted: Config): boolean {
  const hasBegun = topic.ends.some((end) => end > 0n);
  if (!hasBegun || snapshotModeOf(context) === 'no_data' || context.streams.some(({ checkpoint }) => checkpoint))
    return false;
  const [read, asked] = [held, wanted].map((config) => config?.['table.include.list']?.split(',') ?? []);
  return asked?.some((table) => !read?.includes(table)) ?? false;
}

function open({ context, cluster }: Capture, tables: Tables, topic: Topic): { pump: Pump; events: Events } {
  const captured = idsOf(tables);
  const feeds = [...tables].map(
    ([stream, table]) =>
      [new Feed(context, stream, resumeAt(topic, placeIn(stream.checkpoint)), captured), table] as const,
  );
  const decoder = new Decoder(undefined, 'debezium.connector_config', context);
  const events = new Events(decoder, feeds, snapshotModeOf(context) !== 'no_data');
  const route = { cluster, topic, decoder, feeds: feeds.map(([feed]) => feed) };
  const changesIn: Route['changesIn'] = (message) => indispensable(() => events.changesIn(message));
  return { events, pump: new Pump(context, { ...route, changesIn }) };
}

function warnOfSnapshot({ log, deployment }: RunContext): void {
  const next =
    deployment.mode === 'embedded'
      ? 'An embedded worker ends with its run, and the next starts the snapshot again, so take a long one without --follow.'
      : 'The next run lands the rest.';
  log('warn', `The run ended during a snapshot, so not all rows have landed. ${next}`);
}

/** Gives a gap, where the connector turns out to have one. Nothing has then been changed. */
async function landFrom(capture: Capture, site: Site, tables: Tables, topic: Topic): Promise<string | undefined> {
  const { context, origin } = capture;
  if (topic.ends.length > 1)
    return `The topic ${topic.name} has several partitions, so its changes have lost their order.`;
  const config = await configOf(capture, [...tables.values()], topic);
  const { pump, events } = open(capture, tables, topic);
  const owing = (): Feed | undefined => pump.route.feeds.find(({ isComplete }) => !isComplete);
  return site.withConnect(async (connectorNamed) => {
    const connector = connectorNamed(connectorName(context));
    if (lacksSnapshot(context, topic, await connector.config(), config))
      return `The connector ${connector.name} has not been reading all of these tables.`;
    await connector.deploy(config);
    const reading = { context, connector, pump, events };
    if (context.follow) await follow(context.follow, [pump], () => connector.watch());
    else await catchUp(origin.proof, reading);
    // Debezium cannot fetch a value from a row that has been deleted since, and that delete comes before a new mark.
    if (owing()) await catchUp(origin.proof, reading);
    await pump.land({ isLast: true });
    if (events.isInSnapshot) warnOfSnapshot(context);
    const error = owing()?.incompleteError();
    return error && Promise.reject(error);
  });
}

export async function runCapture(capture: Capture, site: Site): Promise<void> {
  const { context, cluster, origin, own, database } = capture;
  const tables = await tablesOf(capture);
  if (!context.startsOver) {
    const topic = await cluster.describe(own);
    let gap = await gapOf(capture, tables, topic);
    if (topic && gap === undefined) {
      if (origin.proof.is === 'snapshot' && context.follow === undefined)
        throw new FluidError(
          'usage',
          `After its snapshot, nothing shows that a run has caught up with ${database.kind}. Add --follow, or --full-refresh.`,
        );
      gap = await landFrom(capture, site, tables, topic);
      if (gap === undefined) return;
    }
    if (gap && !['when_needed', 'always'].includes(snapshotModeOf(context))) throw gapError(gap);
    if (gap) context.log('warn', `${gap} A new snapshot is taken.`);
  }
  await removeCapture(capture, site);
  const topic = await cluster.create(own, { 'cleanup.policy': 'delete' });
  const gap = await landFrom(capture, site, tables, topic);
  if (gap) throw gapError(gap);
}

export async function replayCapture(capture: Capture): Promise<void> {
  const tables = await tablesOf(capture);
  const topic = await capture.cluster.describe(capture.own);
  const gap = await gapOf(capture, tables, topic);
  if (gap || topic === undefined) throw gapError(gap ?? `The topic ${capture.own} is gone.`);
  await replay(capture.context, open(capture, tables, topic).pump);
}
