// The tables that a pipeline reads besides its files: its source, and its links.
import type { Link } from '../../../core/model/link.js';
import { landedColumn } from '../../../core/runs/landed-types.js';
import { typedRows } from '../../../core/runs/landed-values.js';
import type { Table } from '../../../core/runs/operations.js';
import { noRows } from '../../../core/sql/duckdb/types.js';
import type { Sql } from '../../../core/sql/sql.js';
import type { Landing } from '../landing.js';
import { openLinks, rowsBehind } from '../links.js';

/** What the table holds now, in the contract's columns. */
export async function heldRows({ dataset, sink, holding, replaces }: Landing): Promise<Sql> {
  const columns = dataset.columns.map((column) => landedColumn(column, undefined, undefined));
  const held = holding.hasRows && !replaces ? await sink.held({ is: 'all' }) : undefined;
  return held ? typedRows(held, columns, dataset) : noRows(columns);
}

export interface References {
  /** By name. The workbench has a view of each too. */
  readonly links: ReadonlyMap<string, Table>;
  rowsOf(source: Link): Promise<Sql>;
}

export async function openReferences(landing: Landing): Promise<References> {
  const { attempt } = landing;
  const ownRows = () => heldRows(landing);
  await openLinks(attempt, attempt.contract.links ?? [], { ownRows });
  return {
    links: new Map([...attempt.links].map(([{ name }, table]) => [name, table])),
    rowsOf: (source) => rowsBehind(attempt, source, { ownRows, isSource: true }),
  };
}
