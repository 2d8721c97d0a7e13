// Takes deliveries through the rules and the hooks, into a table or straight on to a sink.

import type { Sizes } from '../../core/checks/frame.js';
import { Unrunnable } from '../../core/checks/unrunnable.js';
import { unrunnableVerdict, type Verdict } from '../../core/checks/verdict.js';
import { holdsSensitive } from '../../core/model/contract.js';
import { isConstraint, type Rule } from '../../core/model/rule.js';
import { landingFrame } from '../../core/runs/landed-values.js';
import { asLinkPredicate } from '../../core/runs/link-predicate.js';
import type { Shape } from '../../core/runs/shape.js';
import { asLanded, LANDS } from '../../core/runs/sifting.js';
import { type Check, type PreparedHook, planStaging, STAGED, type Staging } from '../../core/runs/staging.js';
import { choose, isNull, type Sql, sql, TRUE, text } from '../../core/sql/sql.js';
import { attempt, findCulprits, messageWithoutValues } from '../check/attempt.js';
import { isRowPredicate } from '../check/own-queries.js';
import type { Part } from './delivery.js';
import type { Attempt } from './job.js';
import { linksOfRules, openLinks } from './links.js';

export interface SortedRules {
  /** Those that each row of a batch keeps or breaks. */
  readonly rows: readonly Rule[];
  /** The blocking ones that no two rows may have the same values for. */
  readonly keys: readonly Rule[];
  /** Those that are about all the rows together. */
  readonly whole: readonly Rule[];
}

export interface Batch {
  readonly shape: Shape;
  readonly parts: readonly Part[];
  readonly rules: SortedRules;
  readonly hooks: readonly PreparedHook[];
  /** For each part, the digits of its numbers, where SQL of the contract's computes with them. */
  readonly sizes: readonly Sizes[];
  /** The row rules that threw on some value, and were taken out of `rules`. */
  readonly spoiled?: ReadonlyMap<Rule, Verdict> | undefined;
}

export interface Staged {
  readonly table: Sql;
  readonly checks: readonly Check[];
  readonly unrunnable: ReadonlyMap<Rule, Unrunnable>;
}

/** `tokenized` columns have their values only in the batch, so a metric of those values is taken there. */
export async function sortRules(
  run: Attempt,
  shape: Shape,
  [part]: readonly Part[],
  tokenized: readonly string[],
): Promise<SortedRules> {
  const { bench, contract, links } = run;
  const { dataset } = shape;
  await openLinks(run, linksOfRules(run, dataset.rules));
  const frame = part && landingFrame({ dataset, source: part.source, settings: part.settings });
  const sorted = { rows: [] as Rule[], keys: [] as Rule[], whole: [] as Rule[] };
  for (const stated of dataset.rules) {
    const rule = asLinkPredicate(stated, contract, links);
    const { demand, columns, severity } = rule;
    const isOfValues = demand.is === 'metric' && ['invalid', 'missing'].includes(demand.metric.of);
    if (demand.is === 'unique' || demand.is === 'primaryKey') {
      const routes = severity === 'blocking' && columns.every((column) => dataset.columns.includes(column));
      (routes ? sorted.keys : sorted.whole).push(rule);
      if (routes && demand.is === 'primaryKey') sorted.rows.push(rule);
    } else if (isConstraint(demand) || demand.is === 'type' || demand.is === 'required') sorted.rows.push(rule);
    else if (isOfValues && columns.some(({ physicalName }) => tokenized.includes(physicalName))) sorted.rows.push(rule);
    else {
      const isOfRows =
        frame &&
        (await attempt(() => isRowPredicate({ engine: bench, frame, frames: [frame] }, rule)).catch(unlessUnrunnable));
      if (isOfRows === true) sorted.rows.push(rule);
      else sorted.whole.push(stated);
    }
  }
  return sorted;
}

/** The audit meets the same fault, and reports it under the rule. */
function unlessUnrunnable(error: unknown): false {
  if (error instanceof Unrunnable) return false;
  throw error;
}

function plan(
  { shape, rules, hooks, sizes }: Batch,
  { source, settings, controls }: Part,
  part: number,
  keepsEntries: boolean,
): Staging {
  const frame = landingFrame({ dataset: shape.dataset, source, settings }, sizes[part]);
  return planStaging({ shape, frame, part, controls, rowRules: rules.rows, keyRules: rules.keys, hooks, keepsEntries });
}

/** After staging has thrown, the batch without the row rules that throw. Undefined where no rule is at fault. */
export async function withoutThrowingRules({ bench }: Attempt, batch: Batch): Promise<Batch | undefined> {
  const { rules, parts, shape, hooks } = batch;
  async function trial(rows: readonly Rule[]): Promise<void> {
    const bare = { ...batch, hooks: [], rules: { ...rules, rows } };
    for (const [index, part] of parts.entries())
      await bench.rows(sql`SELECT max(${STAGED.broken}) FROM (${plan(bare, part, index, false).query})`);
  }
  const error = await attempt(() => trial(rules.rows));
  if (error === undefined || error.fault === 'environment' || (await attempt(() => trial([])))) return undefined;
  const spoiled = new Map<Rule, Verdict>();
  for (const [rule, own] of await findCulprits(rules.rows, error, trial)) {
    if (own.fault === 'environment') throw own;
    const reason = messageWithoutValues(own, hooks.length > 0 || shape.dataset.columns.some(holdsSensitive));
    spoiled.set(rule, unrunnableVerdict({ status: 'errored', message: reason }));
  }
  return { ...batch, rules: { ...rules, rows: rules.rows.filter((rule) => !spoiled.has(rule)) }, spoiled };
}

export async function stageInTable({ bench }: Attempt, batch: Batch, keepsEntries: boolean): Promise<Staged> {
  const [first, ...rest] = batch.parts.map((part, index) => plan(batch, part, index, keepsEntries));
  if (first === undefined) throw new TypeError('There is no delivery to stage.');
  const { relation: table } = await bench.store(first.query);
  for (const { query } of rest) await bench.rows(sql`INSERT INTO ${table} BY NAME ${query}`);
  return { ...first, table };
}

/**
 * Rows that stream from the source to the sink in one pass. Those that break a rule leave by a tap, and once the sink
 * has read the rest, `marked` gives a table of them alone.
 */
export function stageAsStream({ bench }: Attempt, batch: Batch, part: Part): { rows: Sql; marked(): Promise<Staged> } {
  const staging = plan(batch, part, 0, false);
  const tap = bench.tap();
  const line = sql`CAST(json_array(${STAGED.fate}, ${STAGED.broken}, ${STAGED.entry}) AS VARCHAR)`;
  const goesOn = choose([
    [isNull(STAGED.broken), TRUE],
    [tap.keep(line), LANDS],
  ]);
  return {
    // With the tap's call in a column and not in the filter, the engine cannot push it down and judge each row twice.
    rows: asLanded(
      batch.shape.slots,
      sql`(SELECT *, ${goesOn} AS _fluid_goes_on FROM (${staging.query}))`,
      sql`_fluid_goes_on`,
    ),
    async marked() {
      const lines = sql`read_json_objects(${text(await tap.finish())}, format = 'newline_delimited', maximum_object_size = 100000000)`;
      const { relation: table } =
        await bench.store(sql`SELECT 0 AS ${STAGED.part}, CAST(json ->> 0 AS TINYINT) AS ${STAGED.fate},
        json ->> 1 AS ${STAGED.broken}, json ->> 2 AS ${STAGED.entry}, FALSE AS ${STAGED.isDelete} FROM ${lines}`);
      return { ...staging, table };
    },
  };
}
