import type { Engine, EngineOptions } from '../../api/engine.js';
import type { Delivery } from '../../core/checks/frame.js';
import type { Dataset } from '../../core/model/contract.js';
import { groupBy } from '../../core/model/group-by.js';
import type { Location } from '../check/locate.js';
import type { Services } from '../services.js';

/** One engine, with the datasets that are open on it. */
export interface Site {
  readonly engine: Engine;
  readonly deliveries: readonly Delivery[];
  /** The datasets whose tables are not there, with the names that were sought. */
  readonly missing: ReadonlyMap<Dataset, string>;
  /** Why each dataset that was located and is not open here cannot be read here. */
  readonly outOfReach: ReadonlyMap<Dataset, string>;
}

/** Tables in two schemas of one database share a connection, so that a rule can join them. */
export function siteKey({ address }: Location): string {
  return JSON.stringify({ ...address, schema: undefined });
}

/** Opens an engine for each place that holds a wanted dataset, with the supporting ones that lie there too. */
export async function withSites<T>(
  wanted: readonly Location[],
  supporting: readonly Location[],
  options: EngineOptions,
  services: Services,
  work: (sites: readonly Site[]) => Promise<T>,
): Promise<T> {
  const all = [...wanted, ...supporting];
  const engines: Engine[] = [];
  try {
    const sites: Site[] = [];
    for (const locations of groupBy(all, siteKey).values()) {
      if (!wanted.includes(locations[0])) continue;
      const engine = await services.openEngine(locations[0].address, options);
      engines.push(engine);
      sites.push(await openSite(engine, locations, all));
    }
    return await work(sites);
  } finally {
    await Promise.all(engines.map((engine) => engine.close()));
  }
}

async function openSite(engine: Engine, locations: readonly Location[], all: readonly Location[]): Promise<Site> {
  const sources = await engine.open(locations.map(({ request }) => request));
  const deliveries: Delivery[] = [];
  const missing = new Map<Dataset, string>();
  for (const [index, { dataset, request }] of locations.entries()) {
    const source = sources[index];
    if (source === undefined) throw new TypeError(`The engine opened no source for ${dataset.name}.`);
    if ('missing' in source) missing.set(dataset, source.missing);
    else deliveries.push({ dataset, source, settings: request.settings, dialect: engine.dialect });
  }
  const elsewhere = all.filter((location) => !locations.includes(location));
  const outOfReach = new Map([
    ...[...missing].map(([dataset, table]) => [dataset, `The table ${table} does not exist.`] as const),
    ...elsewhere.map(({ dataset }) => [dataset, 'It lives on another server, and no query reads two.'] as const),
  ]);
  return { engine, deliveries, missing, outOfReach };
}
