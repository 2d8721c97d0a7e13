// Whether a server can be reached, and holds what the contract says. No row is read.
import { asFinding, hasCode } from '../../core/diagnostics/errors.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import type { DatasetPresence, ServerDiagnosis } from '../../core/model/diagnosis.js';
import { schemeOf } from '../../core/model/secret.js';
import type { Server } from '../../core/model/server.js';
import { listed } from '../../core/model/wording.js';
import { sql } from '../../core/sql/sql.js';
import { candidateServers, type Location, locateOnServer, selectDatasets } from '../check/locate.js';
import type { CheckOptions } from '../check/request.js';
import { withTopics } from '../check/topics.js';
import { withDeadline } from '../connect/deadline.js';
import { isKafka, kindOf } from '../connect/server-kind.js';
import { withSites } from '../connect/sites.js';
import type { Services } from '../services.js';
import type { Attempt } from './needs.js';

/** A server, with the datasets that it should hold. */
export interface Target {
  readonly server: Server;
  readonly datasets: readonly Dataset[];
}

export interface Examination extends Attempt {
  readonly server: Server;
  readonly diagnosis: ServerDiagnosis;
}

/** As in a check, a dataset's own binding counts unless a server is picked. */
export function targetsOf(contract: Contract, options: Pick<CheckOptions, 'server' | 'env'>): Target[] {
  const datasets = selectDatasets(contract);
  const isPicked = options.server !== undefined;
  const bound = datasets.flatMap((dataset) =>
    dataset.binding ? { server: dataset.binding, datasets: [dataset] } : [],
  );
  const picked = bound.filter(({ server }) => server.name === options.server);
  if (picked.length > 0) return picked;
  const shared = candidateServers(contract, options).map((server) => ({
    server,
    datasets: datasets.filter(({ binding }) => isPicked || binding === undefined),
  }));
  return isPicked ? shared : [...shared.filter((each) => each.datasets.length > 0), ...bound];
}

export async function examineServer(
  contract: Contract,
  { server, datasets }: Target,
  options: Pick<CheckOptions, 'timeout' | 'signal'>,
  services: Services,
): Promise<Examination> {
  const seen = new Map<Dataset, Omit<DatasetPresence, 'name'>>();
  const tables: Location[] = [];
  let paths: string[] = [];
  let secret: ServerDiagnosis['secret'] = null;

  async function resolveSecret(signal: AbortSignal | undefined): Promise<void> {
    const reference = server.setting('secretRef');
    if (reference === undefined) return;
    secret = { scheme: schemeOf(reference) ?? null, resolved: false };
    await services.readSecret(reference, signal);
    secret = { ...secret, resolved: true };
  }

  /** Files are only listed, since an engine reads some formats whole to learn their columns. */
  async function locate(dataset: Dataset, signal: AbortSignal | undefined): Promise<void> {
    const alone = { ...contract, servers: [server] };
    try {
      const location = await locateOnServer(alone, dataset, { server: server.name, signal }, services);
      if (location.request.kind === 'table') return void tables.push(location);
      const labels = location.request.files.map(({ label }) => label);
      paths = paths.concat(labels);
      seen.set(dataset, { status: 'found', detail: listed(labels, 3) });
    } catch (error) {
      if (!hasCode(error, 'file-not-found')) throw error;
      seen.set(dataset, { status: 'missing', detail: error.message });
    }
  }

  function openTables(signal: AbortSignal | undefined): Promise<void> {
    return withSites(tables, [], { signal }, services, async (sites) => {
      for (const { engine, missing, deliveries } of sites) {
        for (const [dataset, table] of missing)
          seen.set(dataset, { status: 'missing', detail: `The table ${table} does not exist.` });
        for (const { dataset, source } of deliveries)
          seen.set(dataset, { status: 'found', detail: source.files[0]?.path ?? dataset.physicalName });
        // Finding a table may take only a catalog, as with Glue, and that shows no right to run a query.
        await engine.rows(sql`SELECT 1`);
      }
    });
  }

  function readTopics(signal: AbortSignal | undefined): Promise<void> {
    return withTopics(contract, { messages: 1, signal }, services, async ({ locate: read }) => {
      for (const dataset of datasets) {
        try {
          await read(dataset, server);
          seen.set(dataset, { status: 'found', detail: server.setting('topic') ?? dataset.physicalName });
        } catch (error) {
          if (!hasCode(error, 'unknown-name')) throw error;
          seen.set(dataset, { status: 'missing', detail: error.message });
        }
      }
    });
  }

  const failure = await withDeadline(options, async (signal) => {
    if (!isKafka(server)) kindOf(server);
    await resolveSecret(signal);
    if (isKafka(server)) return void (await readTopics(signal));
    for (const dataset of datasets) await locate(dataset, signal);
    await openTables(signal);
    return undefined;
  }).catch(asFinding);

  const diagnosis: ServerDiagnosis = {
    name: server.name,
    type: server.type,
    secret,
    problem: failure ? { code: failure.code, message: failure.message } : null,
    datasets: datasets.map((dataset) => ({
      name: dataset.name,
      ...(seen.get(dataset) ?? { status: 'unknown', detail: 'It could not be looked for.' }),
    })),
  };
  return { server, diagnosis, failure, paths };
}
