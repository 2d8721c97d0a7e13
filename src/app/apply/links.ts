// A contract's links as tables of the workbench, for a pipeline, a build's SQL and the rules about single rows.
import { readsTable, sqlOf } from '../../core/checks/own-sql.js';
import { FluidError, hasCode } from '../../core/diagnostics/errors.js';
import { spellTable } from '../../core/model/address.js';
import type { Dataset } from '../../core/model/contract.js';
import { type Link, targetOf } from '../../core/model/link.js';
import type { Rule } from '../../core/model/rule.js';
import { queryOf, type Table } from '../../core/runs/operations.js';
import { name, type Sql, sql } from '../../core/sql/sql.js';
import { check } from '../check/check.js';
import {
  bareDataset,
  linkedDataset,
  linkedFiles,
  refuseTable,
  tableBeside,
  type Upstream,
} from '../check/locate-link.js';
import { soundnessOf } from '../check/soundness.js';
import { knownKindOf } from '../connect/server-kind.js';
import { holdToNeeds, suppliersOf } from './consumes.js';
import { withoutSensitiveValues } from './discreet.js';
import { type Attempt, refuseLoad } from './job.js';
import { openInput, openUpstream } from './sql-inputs.js';

export async function stored(
  { bench }: Pick<Attempt, 'bench'>,
  query: Sql,
): Promise<Table & { readonly count: number }> {
  const { relation, count } = await bench.store(query);
  return { relation, count, columns: await bench.columnsOf(sql`FROM ${relation}`) };
}

async function requireSound(attempt: Attempt, link: Link, upstream: Upstream): Promise<void> {
  const { contract, recipe, services, signal, options, journal } = attempt;
  const { stateRoot, memoryLimit, allowNotRun } = options;
  const reading = { env: upstream.env, signal, stateRoot, memoryLimit, allowNotRun };
  const asker = { contract, datasets: recipe.outputs };
  const { fault, doubt } = await soundnessOf(link.name, upstream, asker, reading, check, services);
  if (fault?.fault === 'environment') throw new FluidError('engine-unavailable', fault.message);
  if (fault) refuseLoad(fault.message);
  if (doubt) journal.warn(doubt);
}

export interface Opening {
  /** The rows of the build's own output, which may have no table yet. */
  readonly ownRows?: ((dataset: Dataset) => Promise<Sql>) | undefined;
  /** A pipeline's source is named as a link is, but its rows are judged one by one. */
  readonly isSource?: boolean;
}

/** All the rows behind a link, before its filter and its query. */
export async function rowsBehind(attempt: Attempt, link: Link, { ownRows, isSource }: Opening = {}): Promise<Sql> {
  const { contract, recipe, options, services } = attempt;
  const { to } = link;
  if (to.is === 'files') {
    const dataset = linkedFiles(link, to.server);
    if (knownKindOf(to.server) === 'files') return openInput(attempt, { dataset, path: to.path, server: to.server });
    return openUpstream(attempt, { contract, dataset, env: options.env });
  }
  const upstream = await linkedDataset(link, { contract, env: options.env }, suppliersOf(attempt), services);
  if (upstream?.contract === contract)
    return ownRows && recipe.outputs.includes(upstream.dataset)
      ? ownRows(upstream.dataset)
      : openUpstream(attempt, upstream);
  if (upstream) {
    if (upstream.standing !== 'live')
      attempt.journal.warn(`${upstream.contract.source.file} is ${upstream.standing}, and is still consumed.`);
    const need = { product: upstream.contract.id, expose: upstream.dataset.name, requiredPolicies: [] };
    await holdToNeeds(
      attempt,
      { ...need, versionConstraint: undefined, maxAge: undefined, minCompleteness: undefined },
      upstream,
    );
    if (!isSource) await requireSound(attempt, link, upstream);
    return openUpstream(attempt, upstream);
  }
  if (to.is !== 'table') throw new TypeError(`The link ${link.name} has no contract.`);
  const home = recipe.outputs[0]?.binding;
  const kind = home && knownKindOf(home);
  if (home === undefined || !['duckdb', 'postgres', 'spark'].includes(kind ?? '')) return refuseTable(link, to);
  const dataset = bareDataset(link, spellTable(to), tableBeside(home, to));
  return openUpstream(attempt, { contract, dataset, env: options.env }).catch((error: unknown) => {
    if (!hasCode(error, 'file-not-found')) throw error;
    throw new FluidError(
      error.code,
      `The link ${link.name} names ${to.written}, which is neither a contract's table nor on the server of ${recipe.outputs[0]?.name}.`,
    );
  });
}

const isReadBy = (source: string, { name: own }: Link): boolean => readsTable(source, { name: own, physicalName: own });

/** The workbench then has a view of each under its name. A link is opened once in a run, after those that it reads. */
export async function openLinks(attempt: Attempt, links: readonly Link[], opening?: Opening): Promise<void> {
  const all = attempt.contract.links ?? [];
  for (const link of links) {
    if (attempt.links.has(link)) continue;
    const own = `${link.filter ?? ''}\n${link.query ?? ''}`;
    await openLinks(
      attempt,
      all.slice(0, all.indexOf(link)).filter((earlier) => isReadBy(own, earlier)),
      opening,
    );
    let table = await stored(attempt, sql`SELECT * FROM ${await rowsBehind(attempt, link, opening)}`);
    for (const operation of [
      link.filter === undefined ? undefined : ({ is: 'filter', sql: link.filter } as const),
      link.query === undefined ? undefined : ({ is: 'query', sql: link.query } as const),
      link.columns === undefined ? undefined : ({ is: 'select', columns: link.columns } as const),
    ])
      if (operation)
        table = await stored(attempt, queryOf(operation, table, [link.name])).catch((error: unknown) => {
          const cause = withoutSensitiveValues(error, attempt.contract.datasets);
          throw hasCode(cause, 'query-failed')
            ? new FluidError(cause.code, `The link ${link.name} failed. ${cause.message}`)
            : cause;
        });
    await attempt.bench.rows(sql`CREATE OR REPLACE VIEW ${name(link.name)} AS FROM ${table.relation}`);
    attempt.links.set(link, table);
  }
}

export function linksInSql({ contract }: Attempt, sources: readonly string[]): Link[] {
  return (contract.links ?? []).filter((link) => sources.some((source) => isReadBy(source, link)));
}

export function linksOfRules(attempt: Attempt, rules: readonly Rule[]): Link[] {
  const targets = rules.flatMap(({ demand }) =>
    demand.is === 'relationship' ? demand.to.map((to) => targetOf(attempt.contract, to)) : [],
  );
  return [
    ...targets.flatMap((target) => (target.is === 'link' ? [target.link] : [])),
    ...linksInSql(
      attempt,
      rules.flatMap((rule) => sqlOf(rule) ?? []),
    ),
  ];
}
