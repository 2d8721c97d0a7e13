// Holds rows to some rules on their way, as landing would, and keeps the rejected for the commit's DLQ.
import type { Column } from '../../../core/model/contract.js';
import type { Rule } from '../../../core/model/rule.js';
import { columnOf, type Table, withColumns } from '../../../core/runs/operations.js';
import { LANDS } from '../../../core/runs/sifting.js';
import { type Controls, STAGED, stagedValue } from '../../../core/runs/staging.js';
import { NO_COUNTS } from '../../../core/runs/tally.js';
import { duckdbDialect } from '../../../core/sql/duckdb/dialect.js';
import { printSql } from '../../../core/sql/printer.js';
import { cast, join, name, type Sql, sql } from '../../../core/sql/sql.js';
import { audit, requireKept } from '../audit.js';
import { type Part, partOfSource, type Screened } from '../delivery.js';
import { batchOf, skipKnownRejects, sparingThrowingRules } from '../draft.js';
import { holdToPolicy, judgeBatch } from '../judge-batch.js';
import type { Landing } from '../landing.js';
import { stored } from '../links.js';
import { type Batch, stageInTable } from '../stage.js';

const ROW = '_fluid_row';

export interface Sieve {
  /** Those whose values must be of their types, and have them afterwards. */
  readonly columns: readonly Column[];
  readonly rules: readonly Rule[];
}

/** A value that a transformation has made is text where the contract says so, and a list is then JSON. */
export function asDeclared(table: Table, columns: readonly Column[]): Sql {
  const texts = columns.flatMap(({ physicalName, type }) => {
    const { storage, name: own = '' } = columnOf(table, physicalName) ?? {};
    if (type.kind !== 'string' || storage === undefined || storage.kind === 'text') return [];
    const isNested = ['list', 'map', 'struct'].includes(storage.kind);
    return [[own, cast(isNested ? sql`to_json(${name(own)})` : name(own), 'text')] as const];
  });
  return withColumns(table, texts);
}

export async function screenPart(
  landing: Landing,
  part: Part,
  { columns, rules }: Sieve,
): Promise<Screened & { readonly batch: Batch }> {
  const { attempt } = landing;
  const dataset = { ...landing.dataset, columns, rules };
  return sparingThrowingRules(attempt, await batchOf(landing, [part], dataset), async (batch) => {
    const staged = await stageInTable(attempt, batch, false);
    await skipKnownRejects(landing, batch, staged);
    const verdict = await judgeBatch(attempt, batch, staged);
    const merged = async () => ({ engine: attempt.bench, source: part.source, settings: part.settings });
    const whole = await audit(attempt, batch.shape.dataset, batch.rules.whole, { merged });
    attempt.journal.noteRules(whole, { adds: false });
    holdToPolicy(attempt, batch, verdict, 0);
    requireKept(attempt, [...verdict.unrouted, ...whole]);
    return { batch, staged, counts: verdict.counts[0] ?? NO_COUNTS, blamed: verdict.blamed };
  });
}

export async function screenRows(
  landing: Landing,
  stream: string,
  rows: Table,
  sieve: Sieve,
  controlsOf: (part: Part) => Controls,
): Promise<{ readonly rows: Awaited<ReturnType<typeof stored>>; readonly screened: Screened }> {
  const { attempt } = landing;
  const numbered = sql`(SELECT ${join([asDeclared(rows, sieve.columns), sql`rowid AS ${name(ROW)}`])} FROM ${rows.relation} AS source)`;
  const all = await attempt.bench.sourceOf(
    numbered,
    stream,
    sieve.columns.map(({ physicalName }) => physicalName),
  );
  const part = partOfSource(stream, { ...all, columns: all.columns.filter((cell) => cell.name !== ROW) });
  const controls = { ...controlsOf(part), sequence: all.columns.find((cell) => cell.name === ROW)?.sql };
  const { batch, ...screened } = await screenPart(landing, { ...part, controls }, sieve);
  const typed = batch.shape.slots
    .slice(0, sieve.columns.length)
    .map((slot) => [slot.landed.name, sql`staged.${stagedValue(slot)}`] as const);
  const kept = sql`SELECT ${withColumns(rows, typed)} FROM ${rows.relation} AS source
    JOIN ${screened.staged.table} AS staged ON source.rowid = staged.${STAGED.sequence} WHERE ${LANDS} ORDER BY source.rowid`;
  return { rows: await stored(attempt, kept), screened };
}

export function predicate({ dataset }: Landing, id: string, test: Sql): Rule {
  const demand = { is: 'expression', sql: printSql(test, duckdbDialect) } as const;
  return { id, kind: id, severity: 'blocking', columns: [], demand, at: dataset.at };
}
