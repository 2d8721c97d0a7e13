import picocolors from 'picocolors';
import type { ResolvedTable, SelectionResult, TableOutcome } from '../core/model/tables.js';
import { counted } from '../core/model/wording.js';
import { renderApply } from './run.js';
import { printable } from './summary.js';
import { renderText } from './text.js';

export const tableTitle = ({ table, version }: ResolvedTable): string =>
  printable(version ? `${table} ${version}` : table);

export const outcomeLine = (outcome: TableOutcome): string =>
  `${tableTitle(outcome)}: ${outcome.status}${outcome.check ? ', as a check' : ''}`;

function section(outcome: TableOutcome, colour: boolean): string {
  const { bold, green, red, yellow } = picocolors.createColors(colour);
  const { status, run, check, error } = outcome;
  const errors = (run?.runs ?? []).flatMap((each) =>
    each.state === 'failed' ? `error: ${each.build_id}: ${each.error}`.split(/\n(?= {2})/) : [],
  );
  const lines = [
    ...(run ? renderApply(run, colour) : check ? renderText(check, colour) : '').split('\n'),
    ...[...errors, ...(error?.message.split('\n') ?? [])].map(printable),
  ];
  const paint = { succeeded: green, failed: red, skipped: yellow }[status];
  return [bold(paint(outcomeLine(outcome))), ...lines.filter(Boolean)].join('\n  ');
}

export function renderSelection({ contracts, summary }: SelectionResult, colour: boolean): string {
  if (contracts.length === 0) return 'No live contract has changed, so nothing ran.\n';
  const counts = Object.entries(summary).map(([status, count]) => `${count} ${status}`);
  const conclusion = `Of ${counted(contracts.length, 'contract')}, ${counts.join(', ')}.`;
  return `${[...contracts.map((outcome) => section(outcome, colour)), conclusion].join('\n\n')}\n`;
}
