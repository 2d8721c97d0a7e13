// Creates an expose that has no rows yet, and commits a change of place that moves none.
import type { Commit } from '../../core/model/commit.js';
import { type Dataset, primaryKeyOf } from '../../core/model/contract.js';
import type { Recipe } from '../../core/model/recipe.js';
import { landedColumn } from '../../core/runs/landed-types.js';
import { typedRows } from '../../core/runs/landed-values.js';
import { noRows } from '../../core/sql/duckdb/types.js';
import { type Attempt, refuseLoad } from './job.js';
import { type Landing, withLandings } from './landing.js';
import { publish } from './publish.js';

/** Stands for a build where an expose has none. */
export function provisioning(dataset: Dataset): Recipe {
  return {
    id: `provision_${dataset.name}`,
    engine: 'none',
    outputs: [dataset],
    needs: [],
    retries: { maxAttempts: 1, backoff: 'fixed', initialMilliseconds: 0, maxMilliseconds: 0 },
    timeout: undefined,
    lock: { scope: 'product', onContended: 'abort', waitMilliseconds: 0 },
    region: undefined,
    emitsLineage: false,
    notifications: [],
    work: { is: 'sql', stages: [] },
    unenforced: [],
    unsetVariables: [],
    at: dataset.at,
  };
}

export async function commitNothing(landing: Landing, streams: Commit['streams']): Promise<void> {
  const { attempt, dataset, holding, sink, destination } = landing;
  const { commit } = holding;
  if (commit === undefined && holding.hasRows)
    refuseLoad(`Others wrote ${destination.label}. Apply the contract once first.`);
  const columns = commit?.columns ?? dataset.columns.map((column) => landedColumn(column, undefined, undefined));
  if (columns.length === 0)
    refuseLoad(`${dataset.name} declares no column, so it cannot be created before its first load.`);
  const id = attempt.journal.newCommitId();
  const key = primaryKeyOf(dataset).map(({ physicalName }) => physicalName);
  const draft = await sink.stage({
    id,
    kind: 'append',
    columns,
    rows: noRows(columns),
    count: 0,
    key,
    typed: (held) => typedRows(held, columns, dataset),
  });
  const kept = {
    tokenized: commit?.tokenized ?? [],
    hookVersions: commit?.hookVersions,
    unique: commit?.unique,
    loadedAt: commit?.loadedAt ?? null,
  };
  await publish(
    landing,
    draft,
    { id, kind: 'append', columns, streams, dlq: [], tally: [], ...kept },
    holding.hasRows,
  ).finally(() => draft.discard());
}

/** What exists is left as it is, since others may write it. */
export function provision(attempt: Attempt, dataset: Dataset): Promise<void> {
  return withLandings(attempt, new Map([[dataset, []]]), async (landings) => {
    for (const landing of landings.values()) {
      const { label } = landing.destination;
      attempt.journal.destinations.add(label);
      if (landing.holding.exists)
        attempt.journal.warn(`${label} exists, and was neither written nor checked. fluid check does that.`);
      else await commitNothing(landing, {});
    }
  });
}
