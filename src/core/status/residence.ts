// Where a product's data lies, and whose strict sovereignty forbids that.
import type { Contract, Dataset } from '../model/contract.js';
import type { Evidence } from '../model/facts.js';
import type { Sovereignty } from '../model/product.js';
import type { Server } from '../model/server.js';
import type { Cause } from '../model/status.js';
import { hasVariable } from '../model/variable.js';
import { findRegion, type Region } from '../policy/regions.js';
import { objectionTo, statedRegion } from '../policy/sovereignty.js';
import type { Standing } from './standing.js';

export function serverIn({ servers }: Contract, dataset: Dataset, environment: string): Server | undefined {
  const own =
    servers.length === 1 ? servers : servers.filter((each) => (each.environment ?? each.name) === environment);
  return dataset.binding ?? own[0];
}

/** What the last check or load resolved, else what is written without a variable. `evidence` is newest first. */
export function regionOf(server: Server | undefined, evidence: readonly Evidence[]): Region | undefined {
  const seen = evidence.find(({ failure }) => failure === null)?.region;
  if (seen) return { name: seen.name, country: seen.country };
  const written = server && statedRegion(server, 'as-written');
  return written === undefined || hasVariable(written) ? undefined : findRegion(written, server?.type, new Map());
}

/** A variable among the places that are allowed could stand for any region. */
function withoutVariables(sovereignty: Sovereignty): Sovereignty {
  const { regions, pinnedTo } = sovereignty;
  return {
    ...sovereignty,
    regions: regions.allowed?.some(({ value }) => hasVariable(value)) ? { denied: regions.denied } : regions,
    pinnedTo: hasVariable(pinnedTo ?? '') ? undefined : pinnedTo,
  };
}

export const isSovereign = ({ contract }: Standing): boolean => contract.product.sovereignty?.mode === 'strict';

/** `sovereign` is the product itself, or one upstream. */
export function breachesOf(standing: Standing, sovereign: Standing): Cause[] {
  const { id, product } = sovereign.contract;
  if (product.sovereignty === undefined || !isSovereign(sovereign)) return [];
  const rules = withoutVariables(product.sovereignty);
  return standing.datasets.flatMap(({ dataset: { name: dataset }, region }): Cause[] => {
    const objection = region && objectionTo(region, rules);
    if (region === undefined || objection?.kind !== 'forbidden') return [];
    const message = `Under the sovereignty of ${id}, the region of ${dataset}, ${region.name}, ${objection.words}.`;
    return [
      { status: 'blocked', code: 'sovereignty', message, dataset, ...(sovereign !== standing && { upstream: id }) },
    ];
  });
}
