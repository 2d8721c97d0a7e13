import picocolors from 'picocolors';
import type { ApplyResult } from '../core/model/plan.js';
import type { RuleResult } from '../core/model/results.js';
import type { Run, StreamRun } from '../core/model/run.js';
import { counted } from '../core/model/wording.js';
import { printable } from './summary.js';

const SKIPPED = {
  behind_cursor: 'outside the window of the cursor',
  already_landed: 'already landed',
  superseded: 'superseded',
} as const;

function streamLine({
  name,
  records,
  records_read,
  records_rejected,
  records_deleted,
  records_flagged = 0,
  skipped,
  cursor_before,
  cursor_after,
}: StreamRun): string {
  const skips = Object.entries(SKIPPED).map(([key, words]) => [skipped[key as keyof typeof SKIPPED], words] as const);
  const counts = [
    `${records_read} read`,
    `${records} landed${records_deleted > 0 ? ` (${counted(records_deleted, 'delete')})` : ''}`,
    ...(records_flagged > 0 ? [`${records_flagged} flagged as deleted`] : []),
    `${records_rejected} rejected`,
    ...skips.flatMap(([count, words]) => (count > 0 ? [`${count} ${words}`] : [])),
  ];
  const cursor =
    cursor_after === null
      ? ''
      : `; the cursor ${cursor_after === cursor_before ? 'stays at' : 'is now'} ${cursor_after}`;
  return `${name}: ${counts.join(', ')}${cursor}`;
}

function ruleLines({ id, status, severity, reason, samples }: RuleResult): string[] {
  if (status === 'passed') return [];
  const head = `${status.replace('_', ' ')} ${id}${severity === 'blocking' ? '' : ` (${severity})`}: ${reason}`;
  return [head, ...samples.map(({ message }) => `  ${message}`)];
}

function details(run: Run): string[] {
  const { streams, rules, anomalies, classifications, warnings, unenforced, facets } = run;
  const isMoved = run.state === 'succeeded' || run.records_read > 0;
  return [
    ...(isMoved ? streams.map(streamLine) : []),
    ...(isMoved ? facets.landed.destinations.map((destination) => `in ${destination}`) : []),
    ...rules.filter(({ id }) => !id.startsWith('dlp_scan.') || run.records_rejected > 0).flatMap(ruleLines),
    ...classifications.map(
      ({ expose, column, kind, rows }) => `personal data: ${kind} in ${expose}.${column}, in ${counted(rows, 'row')}`,
    ),
    ...anomalies.flatMap(({ signal, stream, status, severity, message }) =>
      status === 'not_run'
        ? [`not run ${signal} in ${stream}: ${message}`]
        : status === 'failed' && severity === 'info'
          ? [`${signal} in ${stream}: ${message}`]
          : [],
    ),
    ...warnings.map((warning) => `warning: ${warning}`),
    ...unenforced.map(({ key, reason }) => `not enforced: ${key}: ${reason}`),
  ];
}

/** Each run with its counts and all that was not plain. The error of one that failed is for standard error. */
export function renderApply({ runs, unenforced, records_rejected, product_id }: ApplyResult, colour: boolean): string {
  const { bold, dim, green, red, yellow } = picocolors.createColors(colour);
  const sections = runs.map((run) => {
    const paint = { succeeded: green, failed: red, skipped: yellow, running: yellow }[run.state];
    const why = run.state === 'skipped' ? ` ${printable(run.error ?? '')}` : '';
    const head = `${bold(printable(`${run.product_id} ${run.build_id}`))}: ${paint(run.state)} in ${run.duration_seconds.toFixed(1)} s.${why} ${dim(`Run ${run.run_id}`)}`;
    return [head, ...details(run).map((line) => `  ${printable(line)}`)].join('\n');
  });
  const closing = [
    ...unenforced
      .slice(runs.flatMap((run) => run.unenforced).length)
      .map(({ key, reason }) => `not enforced: ${key}: ${reason}`),
    ...(records_rejected > 0 ? [`See the rejected rows with: fluid dlq list ${product_id}`] : []),
  ];
  return `${[...sections, ...(closing.length > 0 ? [closing.map(printable).join('\n')] : [])].join('\n\n')}\n`;
}
