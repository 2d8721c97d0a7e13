// The audit and the commit of a result that a server holds.

import type { TableRequest } from '../../api/engine.js';
import type { Kept, Site } from '../../api/site.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { sum } from '../../core/model/sum.js';
import { landedInPlace, typesBlocking } from '../../core/runs/in-place.js';
import { NO_COUNTS, withCounts } from '../../core/runs/tally.js';
import type { Source } from '../../core/sql/source.js';
import { join, NULL, name, sql } from '../../core/sql/sql.js';
import { audit, requireKept } from './audit.js';
import { requireSomeDeclared } from './column-names.js';
import { partOfSource } from './delivery.js';
import { feedsAfter, guardEachFeed } from './feeds.js';
import { guardOthersRows } from './guards.js';
import { refuseLoad } from './job.js';
import type { Landing } from './landing.js';
import { evolve, seenFields } from './places.js';
import { alertOnWriteFailure, publish } from './publish.js';

async function open(site: Site, request: TableRequest, { table }: Kept): Promise<Source> {
  const [source] = await site.engine.open([{ ...request, candidates: [table] }]);
  if (source === undefined || 'missing' in source)
    throw new FluidError(
      'write-conflict',
      `The result for ${request.names[0]} is gone. Did another run clear it away?`,
    );
  return source;
}

/** The results of all the stages that feed one output, as one. */
async function united(site: Site, request: TableRequest, sources: readonly Source[]): Promise<Source> {
  const [only, other] = sources;
  if (only && other === undefined) return only;
  const names = [...new Set(sources.flatMap(({ columns }) => columns.map((column) => column.name)))];
  const queries = sources.map(({ columns, relation }) => {
    const values = names.map(
      (own) => sql`${columns.find((column) => column.name === own)?.native ?? NULL} AS ${name(own)}`,
    );
    return sql`SELECT ${join(values)} FROM ${relation} AS part`;
  });
  return open(site, request, await site.keep(join(queries, ' UNION ALL ')));
}

/** A row that breaks a blocking rule refuses the whole result, as it does on DuckDB. */
export async function landInPlace(
  landing: Landing,
  site: Site,
  request: TableRequest,
  results: readonly (Kept & { readonly stage: string })[],
): Promise<void> {
  const { attempt, dataset, destination, holding } = landing;
  const { journal, options, services } = attempt;
  const { label, layout } = destination;
  if (results.length === 0) throw new FluidError('invalid-contract', `No stage has ${dataset.name} among its outputs.`);
  guardOthersRows(landing);
  const sources = [];
  for (const result of results) {
    const own = await open(site, request, result);
    requireSomeDeclared(
      landing,
      result.stage,
      own.columns.map((column) => column.name),
    );
    sources.push(own);
  }
  const source = await united(site, request, sources);
  const count = sum(results.map((result) => result.count));
  const stream = dataset.id ?? dataset.name;
  const part = partOfSource(stream, source);
  const changes = evolve(attempt, dataset, part, landing.placeOf(stream));
  if (count === 0 && holding.hasRows && !options.allowDataLoss)
    refuseLoad(`The SQL gave no rows, so ${label} would be emptied. If that is meant, add --allow-data-loss.`);
  const yields = results.map((result) => ({ stream, feed: result.stage, hasGoodRows: result.count > 0 }));
  guardEachFeed(landing, yields);

  const verdicts = await audit(attempt, dataset, typesBlocking(dataset), {
    merged: async () => ({ engine: site.engine, source }),
  });
  journal.noteRules(verdicts, { adds: false });
  requireKept(attempt, verdicts);
  const untried = verdicts.find(({ kind, status }) => kind === 'type' && status === 'not_run');
  if (untried)
    refuseLoad(`${dataset.name} cannot be cast to its types, since ${untried.id} did not run. ${untried.reason}`);

  const { columns, from } = landedInPlace({ dataset, source, settings: {}, dialect: site.engine.dialect });
  const key =
    dataset.rules.find(({ demand, severity }) => demand.is === 'primaryKey' && severity === 'blocking')?.columns ?? [];
  try {
    const draft = await site.stage({
      candidates: request.candidates,
      base: holding.commit?.id,
      key: key.map(({ physicalName }) => physicalName),
      ...{ label, layout, columns, from },
    });
    const tally = journal.streamsOf(dataset.name).map((earlier) => ({
      ...withCounts(earlier, { ...NO_COUNTS, lands: count }),
      state: 'succeeded' as const,
      duration_seconds: journal.seconds,
      schema_changes: changes,
    }));
    const content = {
      id: journal.newCommitId(),
      kind: 'replace' as const,
      columns: columns.map(({ name: own, storage }) => ({ name: own, storage })),
      tokenized: [],
      streams: {
        [landing.placeKey(stream)]: {
          fields: seenFields(dataset, part, landing.placeOf(stream)),
          feeds: feedsAfter(landing, stream, yields),
        },
      },
      dlq: [],
      tally,
      loadedAt: services.now().toISOString(),
    };
    await publish(landing, { ...draft, count }, content, count > 0).finally(() => draft.discard());
  } catch (error) {
    alertOnWriteFailure(landing, error);
    throw error;
  }
  await journal.sendAlerts();
}
