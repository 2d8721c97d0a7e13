// The tables that a pipeline reads besides its files: its source, and its links.
import { FluidError } from '../../../core/diagnostics/errors.js';
import type { Link } from '../../../core/model/link.js';
import { standsInTheWay } from '../../../core/model/outcome.js';
import { describeUnset } from '../../../core/model/variable.js';
import { listed } from '../../../core/model/wording.js';
import { landedColumn } from '../../../core/runs/landed-types.js';
import { typedRows } from '../../../core/runs/landed-values.js';
import { queryOf, type Table } from '../../../core/runs/operations.js';
import { noRows } from '../../../core/sql/duckdb/types.js';
import { name, type Sql, sql } from '../../../core/sql/sql.js';
import { check } from '../../check/check.js';
import { findUpstreams, type Upstream } from '../consumes.js';
import { type Attempt, refuseLoad } from '../job.js';
import type { Landing } from '../landing.js';
import { openInput, openUpstream } from '../sql-inputs.js';

export async function stored(
  { bench }: Pick<Attempt, 'bench'>,
  query: Sql,
): Promise<Table & { readonly count: number }> {
  const { relation, count } = await bench.store(query);
  return { relation, count, columns: await bench.columnsOf(sql`FROM ${relation}`) };
}

/** What the table holds now, in the contract's columns. */
export async function heldRows({ dataset, sink, holding, replaces }: Landing): Promise<Sql> {
  const columns = dataset.columns.map((column) => landedColumn(column, undefined, undefined));
  const held = holding.hasRows && !replaces ? await sink.held({ is: 'all' }) : undefined;
  return held ? typedRows(held, columns, dataset) : noRows(columns);
}

/** Rows that are looked up in bad data would be wrong with no sign of it. */
async function requireSound(
  { services, signal, options, journal }: Attempt,
  link: Link,
  { contract, dataset, env }: Upstream,
): Promise<void> {
  const request = {
    env,
    signal,
    datasets: [dataset.name],
    stateRoot: options.stateRoot,
    memoryLimit: options.memoryLimit,
  };
  const { rules } = await check(contract, request, services);
  const broken = rules.filter(
    (rule) => standsInTheWay(rule, false) && (rule.status !== 'not_run' || !options.allowNotRun),
  );
  if (broken.length > 0)
    refuseLoad(
      `The reference ${link.name} does not keep its own contract, ${contract.source.file}: ${listed(
        broken.map(({ id }) => id),
        5,
      )}.`,
    );
  const doubted = rules.filter(({ status, severity }) => status === 'failed' && severity === 'degrading');
  if (doubted.length > 0)
    journal.warn(
      `The reference ${link.name} breaks ${listed(
        doubted.map(({ id }) => id),
        5,
      )}.`,
    );
}

export interface References {
  /** By name. The workbench has a view of each too. */
  readonly links: ReadonlyMap<string, Table>;
  rowsOf(link: Link): Promise<Sql>;
}

export async function openReferences(landing: Landing): Promise<References> {
  const { attempt, dataset } = landing;
  const { bench, contract, cookbook } = attempt;
  const found = await findUpstreams(attempt, () => true);
  const upstreamOf = ({ to }: Link): Upstream | undefined =>
    found[cookbook.consumes.findIndex(({ product }) => to.is === 'table' && product === to.contract)];

  async function rowsOf(link: Link): Promise<Sql> {
    const { to } = link;
    if (to.is === 'table') {
      const upstream = upstreamOf(link);
      return upstream ? openUpstream(attempt, upstream) : heldRows(landing);
    }
    if (to.server.unsetVariables.length > 0)
      throw new FluidError('unset-variable', `In the link ${link.name}, ${describeUnset(to.server.unsetVariables)}`);
    const bare = { ...dataset, name: link.name, physicalName: link.name, columns: [], rules: [] };
    return openInput(attempt, { dataset: bare, path: to.path, server: to.server });
  }

  const links = new Map<string, Table>();
  for (const link of contract.links ?? []) {
    const upstream = upstreamOf(link);
    if (upstream) await requireSound(attempt, link, upstream);
    let table = await stored(attempt, sql`SELECT * FROM ${await rowsOf(link)}`);
    for (const operation of [
      link.filter === undefined ? undefined : ({ is: 'filter', sql: link.filter } as const),
      link.query === undefined ? undefined : ({ is: 'query', sql: link.query } as const),
      link.columns === undefined ? undefined : ({ is: 'select', columns: link.columns } as const),
    ])
      if (operation) table = await stored(attempt, queryOf(operation, table, [link.name]));
    await bench.rows(sql`CREATE OR REPLACE VIEW ${name(link.name)} AS FROM ${table.relation}`);
    links.set(link.name, table);
  }
  return { links, rowsOf };
}
