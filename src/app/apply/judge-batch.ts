// The counts of a staged batch, the verdicts of its row rules, and whether it may land.

import { MASK } from '../../core/checks/samples.js';
import { judge, unrunnableVerdict, type Verdict } from '../../core/checks/verdict.js';
import { holdsSensitive } from '../../core/model/contract.js';
import { groupBy } from '../../core/model/group-by.js';
import type { RuleResult, Sample } from '../../core/model/results.js';
import type { Rule } from '../../core/model/rule.js';
import { sum } from '../../core/model/sum.js';
import { counted, listed, shortened } from '../../core/model/wording.js';
import { breaksCheck } from '../../core/runs/dlq-entries.js';
import { landingFrame } from '../../core/runs/landed-values.js';
import { IS_REJECTED } from '../../core/runs/sifting.js';
import { type Check, FATES, STAGED } from '../../core/runs/staging.js';
import { type Counts, NO_COUNTS } from '../../core/runs/tally.js';
import { NULL, sql, text } from '../../core/sql/sql.js';
import { toRuleResult } from '../check/results.js';
import { NO_ROWS } from './delivery.js';
import { type Attempt, acquiringOf, refuseLoad } from './job.js';
import type { Batch, Staged } from './stage.js';

const SAMPLES = 3;
const FATE_NAMES = Object.keys(FATES) as (keyof typeof FATES)[];

export interface BatchVerdict {
  /** For each part. */
  readonly counts: readonly Counts[];
  readonly results: readonly RuleResult[];
  /** The checks that rejected a row. */
  readonly blamed: readonly Check[];
  /** The rules that are not about single rows and that stand in the way. */
  readonly unrouted: readonly RuleResult[];
}

async function samplesOf(
  { bench }: Attempt,
  { hooks }: Batch,
  { table }: Staged,
  check: Check,
  index: number,
): Promise<Sample[]> {
  const [column, ...others] = check.rule.columns;
  const isShown = column !== undefined && others.length === 0 && hooks.length === 0 && !holdsSensitive(column);
  const value = isShown
    ? sql`${STAGED.entry} -> 'record' ->> ${text(`/${column.physicalName.replaceAll('~', '~0').replaceAll('/', '~1')}`)}`
    : NULL;
  const rows = await bench.rows(
    sql`SELECT ${STAGED.entry} ->> 'file', ${value}, ${STAGED.entry} -> 'malformed' ->> 'line' FROM ${table} WHERE ${IS_REJECTED} AND ${breaksCheck(index)} LIMIT ${SAMPLES}`,
  );
  return rows.map(([file, found, line]) => {
    const shown = typeof found === 'string' ? shortened(found, 200) : isShown || column === undefined ? null : MASK;
    const message = `${check.problem}${typeof line === 'string' ? `: line ${line}` : ''}${typeof found === 'string' ? `: '${shown}'` : ''}`;
    return {
      file: String(file ?? ''),
      row: null,
      column: column?.label ?? null,
      value: shown,
      problem: check.problem,
      message,
    };
  });
}

/** `streamed` is the count of the rows that went straight to the sink, where the table has only the marked ones. */
export async function judgeBatch(
  attempt: Attempt,
  batch: Batch,
  staged: Staged,
  streamed?: number,
): Promise<BatchVerdict> {
  const { bench, contract, journal, services } = attempt;
  const { dataset } = batch.shape;
  const { checks } = staged;
  const groups = (
    await bench.rows(
      sql`SELECT ${STAGED.part}, ${STAGED.fate}, ${STAGED.isDelete}, ${STAGED.broken}, count(*) FROM ${staged.table} GROUP BY ALL`,
    )
  ).map(([part, fate, isDelete, broken, rows]) => ({
    part: Number(part),
    fate: FATE_NAMES[Number(fate)] ?? 'lands',
    isDelete,
    broken: String(broken ?? ''),
    rows: Number(rows),
  }));
  const total = (some: typeof groups): number => sum(some.map(({ rows }) => rows));
  const counts = batch.parts.map((_, index): Counts => {
    const own = groups.filter(({ part }) => part === index);
    const byFate = Object.fromEntries(FATE_NAMES.map((name) => [name, total(own.filter(({ fate }) => fate === name))]));
    const deleted = total(own.filter(({ fate, isDelete }) => fate === 'lands' && isDelete === true));
    return { ...NO_COUNTS, ...byFate, deleted, ...(streamed !== undefined && { lands: streamed }) };
  });

  const judged = groups.filter(({ fate }) => fate === 'lands' || fate === 'rejected');
  const rows = sum(counts.map(({ lands, rejected }) => lands + rejected));
  const hits = checks.map((_, index) => total(judged.filter(({ broken }) => broken[index] === '1')));
  const frame = landingFrame({ dataset, source: { ...NO_ROWS }, settings: {} });
  function verdictOf(rule: Rule, flagged: number): Verdict {
    const unrunnable = staged.unrunnable.get(rule);
    if (unrunnable) return unrunnableVerdict(unrunnable);
    const seen = { rows, malformed: 0, flagged, offenders: 0, totals: [] };
    return judge({ ...frame, lacks: () => false }, rule, seen, services.now());
  }

  const results: RuleResult[] = [];
  for (const [rule, own] of groupBy([...checks.entries()], ([, check]) => check.rule)) {
    const flagged = sum(own.map(([index]) => hits[index] ?? 0));
    const [[, { hook, columns }]] = own;
    if (hook === 'dlp_scan' && flagged > 0)
      journal.noteClassification({ expose: dataset.name, column: columns[0] ?? '', kind: rule.kind, rows: flagged });
    const isImplied = hook !== undefined || rule.demand.is === 'readable';
    if (isImplied && flagged === 0) continue;
    const samples = [];
    for (const [index, check] of own)
      if (check.rejects && hits[index]) samples.push(...(await samplesOf(attempt, batch, staged, check, index)));
    results.push(toRuleResult(contract, dataset, { ...verdictOf(rule, flagged), rule, samples }));
  }
  for (const [rule, verdict] of batch.spoiled ?? [])
    results.push(toRuleResult(contract, dataset, { ...verdict, rule }));
  const blamed = checks.filter(({ rejects }, index) => rejects && hits[index]);
  journal.noteRules(results, { adds: true });
  return { counts, results, blamed, unrouted: results.filter(({ id }) => !blamed.some(({ rule }) => rule.id === id)) };
}

/** Refuses the load where rejected rows have nowhere to go, or are too many. `earlier` were rejected by this run's other commits. */
export function holdToPolicy(
  { recipe, journal, intent }: Attempt,
  { shape }: Batch,
  verdict: BatchVerdict,
  earlier: number,
): void {
  const rejected = sum(verdict.counts.map((counts) => counts.rejected));
  if (rejected === 0 || intent.kind === 'dlq_replay') return;
  const acquiring = acquiringOf(recipe);
  const { blamed } = verdict;
  const what = `${counted(rejected, 'row')} of ${shape.dataset.name} ${rejected === 1 ? 'breaks' : 'break'} ${listed([...new Set(blamed.map(({ rule }) => rule.id))], 5)}`;
  const lands =
    acquiring?.onError === 'best_effort' || (acquiring?.onError === 'route_to_dlq' && acquiring.dlq.isEnabled);
  const kinds = blamed.map(({ hook, rule }) => {
    if (hook === 'dlp_scan' || hook === 'tokenize_pii') return 'pii_classification_failed';
    return rule.demand.is === 'type' || rule.kind === 'malformed-row' ? 'schema_violation' : 'quality_gate_failed';
  });
  for (const kind of new Set(kinds)) journal.alert(kind, lands ? 'warn' : 'error', `${what}.`);

  if (acquiring === undefined) refuseLoad(`${what}, so it was left as it was.`);
  if (acquiring.onError === 'abort_run') refuseLoad(`${what}, and onError is abort_run.`);
  if (!lands)
    refuseLoad(`${what}, and with the DLQ turned off they would be lost. Turn it on, or say onError: best_effort.`);
  if (acquiring.onError === 'route_to_dlq' && earlier + rejected > acquiring.dlq.maxRecords) {
    const message = `${what}, which takes the run past the DLQ's maxRecordsBeforeAbort of ${acquiring.dlq.maxRecords}.`;
    journal.alert('dlq_overflow', 'error', message);
    refuseLoad(message);
  }
  if (!acquiring.dlq.isEnabled) journal.warn(`${what}. With best_effort and no DLQ, they are not kept.`, 'dlq');
}
