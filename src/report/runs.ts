// Past runs, their usage, the audit trail and a sweep, for people.
import picocolors from 'picocolors';
import type { AuditRecord } from '../core/model/access.js';
import type { LogEntry, Run } from '../core/model/run.js';
import type { Amount, BuildStats, RunsDiff, RunsStatus, Stats, SweepResult } from '../core/model/run-reports.js';
import { AMOUNTS } from '../core/model/run-reports.js';
import { counted, shortened } from '../core/model/wording.js';
import { aligned, asText } from './aligned.js';
import { printable } from './summary.js';

/** In the largest of the units that it fills. */
function inUnits(amount: number, units: Readonly<Record<string, number>>): string {
  const all = Object.entries(units);
  const [unit, size] = all.findLast(([, each]) => amount >= each) ?? all[0] ?? ['', 1];
  return `${Number((amount / size).toFixed(1))} ${unit}`;
}

const span = (seconds: number): string => inUnits(seconds, { s: 1, min: 60, h: 3600, d: 86_400 });
const size = (bytes: number): string => inUnits(bytes, { B: 1, kB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12 });
const signed = (delta: number): string => (delta > 0 ? `+${delta}` : `${delta}`);

function notesOf({ error, anomalies, warnings }: Run): string[] {
  const odd = anomalies
    .filter(({ status }) => status === 'failed')
    .map(({ signal, message }) => `${signal}: ${message}`);
  return [...(error?.split('\n') ?? []), ...odd, ...warnings].map((note) => `  ${printable(note)}`);
}

export function renderStatus(status: RunsStatus, colour: boolean): string {
  const { bold, red } = picocolors.createColors(colour);
  const { product_id, environment, last_state, freshness_seconds: age, error_rate_24h, facets, runs } = status;
  const name = printable(environment === 'default' ? product_id : `${product_id} in ${environment}`);
  if (last_state === null) return `${name} has no runs.\n`;
  const [head = '', ...lines] = aligned([
    ['run', 'build', 'kind', 'state', 'started', 'took', 'read', 'landed', 'rejected', 'skipped'],
    ...runs.map((run) => [
      run.run_id,
      run.build_id,
      run.kind,
      run.state,
      run.started_at.replace(/\.\d+/, ''),
      run.finished_at === null ? '' : span(run.duration_seconds),
      run.records_read,
      run.records_total,
      run.records_rejected,
      run.records_skipped,
    ]),
  ]);
  return asText([
    `${name}: ${last_state}, ${age === null ? 'never loaded' : `loaded ${span(age)} ago`}. ` +
      `${Math.round(error_rate_24h * 100)}% of the last day's runs failed.`,
    '',
    bold(head),
    ...runs.flatMap((run, index) => [
      run.state === 'failed' ? red(lines[index]) : (lines[index] ?? ''),
      ...notesOf(run),
    ]),
    ...(facets.total_runs_seen > runs.length
      ? ['', `${runs.length} of ${facets.total_runs_seen} runs. --last shows more.`]
      : []),
  ]);
}

export function renderLogs(entries: readonly LogEntry[]): string {
  return asText(
    aligned(
      entries.map(({ timestamp, run_id, level, component, message }) => [timestamp, run_id, level, component, message]),
    ),
  );
}

export function renderRunsDiff(diff: RunsDiff): string {
  const { records_rejected_a: rejectedA, records_rejected_b: rejectedB } = diff;
  const errorOf = (run: string, error: string | null): string[] =>
    error === null ? [] : [printable(`${run}: ${error}`)];
  return asText([
    ...aligned([
      ['', diff.run_a, diff.run_b, 'change'],
      ['state', diff.state_a, diff.state_b],
      ['seconds', diff.duration_a, diff.duration_b, signed(diff.duration_delta)],
      ['rejected', rejectedA, rejectedB, signed(rejectedB - rejectedA)],
      ['landed', diff.records_total_a, diff.records_total_b, signed(diff.records_delta)],
      ...diff.streams.map(({ name, records_a, records_b, delta }) => [
        `  ${name}`,
        records_a,
        records_b,
        signed(delta),
      ]),
    ]),
    ...errorOf(diff.run_a, diff.error_a),
    ...errorOf(diff.run_b, diff.error_b),
  ]);
}

const SPELL: Readonly<Record<Amount, (amount: number) => string>> = {
  rows: String,
  bytes: size,
  minutes: (minutes) => String(Number(minutes.toFixed(2))),
};

function againstBudget(build: BuildStats, amount: Amount): string {
  const limit = build.budget?.[amount] ?? null;
  return SPELL[amount](build[amount]) + (limit === null ? '' : ` of ${SPELL[amount](limit)}`);
}

export function renderStats({ month, builds, chargeback }: Stats): string {
  if (builds.length === 0) return `Nothing was used in ${month}.\n`;
  const usage = aligned([
    ['product', 'major', 'environment', 'build', 'runs', ...AMOUNTS, 'budget'],
    ...builds.map((build) => [
      build.product_id,
      build.major,
      build.environment,
      build.build_id,
      build.runs,
      ...AMOUNTS.map((amount) => againstBudget(build, amount)),
      build.exceeded.length > 0
        ? `over in ${build.exceeded.join(', ')} (${build.budget?.on_exceed})`
        : build.budget
          ? 'within'
          : 'none',
    ]),
  ]);
  const charged = aligned([
    ['charged to', 'runs', ...AMOUNTS],
    ...chargeback.map((each) => [
      Object.entries(each.labels)
        .map(([key, value]) => `${key}=${value}`)
        .join(', ') || 'nobody',
      each.runs,
      ...AMOUNTS.map((amount) => SPELL[amount](each[amount])),
    ]),
  ]);
  const isCharged = chargeback.some(({ labels }) => Object.keys(labels).length > 0);
  return asText([`Usage in ${month}`, '', ...usage, ...(isCharged ? ['', ...charged] : [])]);
}

/** A client chooses its own name. It must neither push the other columns out of sight nor pass for two of them. */
const claimed = (text: string | null): string => shortened(printable(text || '-').replace(/\s+/g, ' '), 60);

export function renderAudit(records: readonly AuditRecord[]): string {
  if (records.length === 0) return 'No audit record matches.\n';
  return asText(
    aligned([
      ['time', 'decision', 'rows', 'tokens', 'product', 'expose', 'tool', 'principal', 'model', 'use case', 'reason'],
      ...records.map(({ timestamp_utc, payload }) => [
        timestamp_utc.replace(/\.\d+/, ''),
        payload.decision,
        payload.rows,
        payload.tokens,
        ...(['productId', 'exposeId', 'tool', 'principal', 'modelId', 'useCase', 'reason'] as const).map((key) =>
          claimed(payload[key]),
        ),
      ]),
    ]),
  );
}

export function renderSweep({ dry_run, deleted_paths, bytes_freed, by_category: counts, errors }: SweepResult): string {
  const removed = [
    counted(counts.run_state, 'run or check record'),
    counted(counts.run_logs, 'log line'),
    counted(counts.lineage, 'lineage file'),
    counted(counts.dlq, 'DLQ file'),
    ...(counts.audit === undefined ? [] : [counted(counts.audit, 'audit record')]),
  ];
  return asText([
    ...deleted_paths.map(printable),
    ...errors.map(({ path, message }) => printable(`Left ${path}. ${message}`)),
    `${dry_run ? 'Would remove' : 'Removed'} ${removed.join(', ')}: ${size(bytes_freed)}.`,
  ]);
}
