// Waiting for connectors to do their work.
import { listed, type RunContext } from '../../../../api/index.js';
import type { Cluster, Topic } from '../cluster/cluster.js';
import { latestOf, messagesOf } from '../cluster/ranges.js';
import { numberOption } from '../options.js';
import { Patience } from '../patience.js';
import type { Connector } from './connector.js';

const QUIET_SECONDS = 10;
const POLL_MILLISECONDS = 250;

/**
 * A source connector never says that it is done. So it is given until it runs and its topics have stood still for a
 * while, or else, where they never do, for as long as a run waits.
 */
export async function awaitSource(
  context: RunContext,
  source: Connector,
  cluster: Cluster,
  names: readonly string[],
): Promise<void> {
  const quiet = context.follow ? 0 : numberOption(context, 'quiet_seconds', QUIET_SECONDS) * 1000;
  const patience = new Patience(context);
  let [seen, since] = ['', 0];
  while (!context.follow?.aborted) {
    const isRunning = await source.watch();
    const ends: (string | undefined)[] = [];
    for (const name of names) ends.push((await cluster.describe(name))?.ends.join());
    const missing = names.filter((_, index) => ends[index] === undefined);
    if (!isRunning || missing.length > 0) {
      patience.require(`the connector ${source.name} to ${isRunning ? `create the topic ${listed(missing)}` : 'run'}`);
      seen = '';
    } else {
      if (ends.join(' ') !== seen) [seen, since] = [ends.join(' '), performance.now()];
      if (performance.now() - since >= quiet) return;
      if (patience.isOver)
        return context.log('warn', `The connector ${source.name} is still writing. The rest is left to the next run.`);
    }
    await context.sleep(POLL_MILLISECONDS);
  }
}

/** A sink commits the offset after its last message, which transactions' markers may still follow. */
async function isTaken(
  context: RunContext,
  cluster: Cluster,
  topic: Topic,
  committed: readonly bigint[],
): Promise<boolean> {
  const stable = await cluster.describe(topic.name, { isStable: true });
  if (stable === undefined || topic.ends.some((end, partition) => end > (stable.ends[partition] ?? 0n))) return false;
  const from = topic.ends.map((_, partition) => latestOf([stable.starts[partition], committed[partition]]));
  for await (const messages of messagesOf(cluster, topic, from, context)) if (messages.length > 0) return false;
  return true;
}

/** Until the sink has committed every message that these topics had. */
export async function awaitSink(
  context: RunContext,
  sink: Connector,
  cluster: Cluster,
  topics: readonly Topic[],
): Promise<void> {
  const patience = new Patience(context);
  for (const topic of topics) {
    for (let seen = ''; ; await context.sleep(2 * POLL_MILLISECONDS)) {
      const isRunning = await sink.watch();
      const committed = isRunning ? await sink.committedIn(topic.name) : [];
      if (isRunning && (await isTaken(context, cluster, topic, committed))) break;
      if (isRunning && committed.join() !== seen) patience.renew();
      if (isRunning) seen = committed.join();
      patience.require(`the connector ${sink.name} to commit the messages of ${topic.name}`);
    }
  }
}
