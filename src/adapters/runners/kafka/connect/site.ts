// A build's Kafka and its Connect, in any deployment mode.
import type { RunContext, ServerAddress } from '../../../../api/index.js';
import { addressFor } from '../cluster/address.js';
import { type Cluster, withCluster } from '../cluster/cluster.js';
import { Connector } from './connector.js';
import { withOwnWorker, workerTopics } from './embedded.js';
import { askerOf } from './rest.js';

export interface Site {
  readonly cluster: Cluster;
  /** An embedded worker runs for as long as the work does. */
  withConnect<T>(work: (connector: (name: string) => Connector) => Promise<T>): Promise<T>;
  /** Removes the connectors of the build, and names what it has removed. */
  remove(names: readonly string[]): Promise<string[]>;
}

export async function removeTopics(cluster: Cluster, topics: readonly string[]): Promise<string[]> {
  const removed: string[] = [];
  for (const topic of topics) if (await cluster.remove(topic)) removed.push(`the topic ${topic}`);
  return removed;
}

export async function withSite<T>(context: RunContext, work: (site: Site) => Promise<T>): Promise<T> {
  const { mode, server } = context.deployment;
  // A managed deployment may bring the brokers with it.
  const deployed = mode === 'managed' ? await server() : undefined;
  const address = await addressFor(context, deployed?.brokers);
  const connectorsOf = (worker: ServerAddress) => (name: string) =>
    new Connector(name, askerOf(worker, context), context);
  return withCluster(address, context, (cluster) =>
    work({
      cluster,
      withConnect: async (use) =>
        mode === 'embedded'
          ? withOwnWorker(context, address, (worker) => use(connectorsOf(worker)))
          : use(connectorsOf(deployed ?? (await server()))),
      async remove(names) {
        // Between runs, an embedded worker's connectors are no more than messages in these.
        if (mode === 'embedded') return removeTopics(cluster, workerTopics(context));
        const connector = connectorsOf(deployed ?? (await server()));
        const removed: string[] = [];
        for (const name of names) if (await connector(name).remove()) removed.push(`the connector ${name}`);
        return removed;
      },
    }),
  );
}
