import picocolors from 'picocolors';
import type { TemplateResult } from '../core/model/template.js';
import { counted } from '../core/model/wording.js';
import { findingBlocks } from './findings.js';
import { printable } from './summary.js';

function conclusion({ contracts, findings, dryRun }: TemplateResult): string {
  if (findings.length > 0) return `Nothing was written: the result would have ${counted(findings.length, 'error')}.`;
  const changed = `${contracts.filter((contract) => contract.changed).length} of ${counted(contracts.length, 'contract')}`;
  return dryRun ? `Would update ${changed}. Nothing was written.` : `Updated ${changed}.`;
}

/** Anywhere but on a terminal, the diffs are exact, so that `git apply` takes them. */
export function renderTemplating(
  result: TemplateResult,
  { colour, isTerminal }: { colour: boolean; isTerminal: boolean },
): string {
  const { cyan, green, red, yellow } = picocolors.createColors(colour);
  const paints: Readonly<Record<string, (line: string) => string>> = { '+': green, '-': red, '@': cyan };
  const painted = (line: string): string => (paints[line.charAt(0)] ?? String)(printable(line.replace(/\r$/, '')));
  const { contracts, findings, warnings, written } = result;
  const diffs = contracts.map(({ diff }) => diff ?? '').join('');
  const told = (findings.length > 0 ? [] : contracts).flatMap(({ file, changed, notes }) => [
    ...(changed && written > 0 ? [`updated ${printable(file)}`] : []),
    ...notes.map((note) => `${yellow('note')} ${printable(`${file}: ${note}`)}`),
  ]);
  const lines = [
    ...told,
    ...warnings.map((warning) => `${yellow('warning')} ${printable(warning)}`),
    ...findingBlocks(findings, colour).map((block) => `${block}\n`),
    (findings.length > 0 ? red : green)(conclusion(result)),
  ];
  return `${isTerminal ? diffs.split('\n').map(painted).join('\n') : diffs}${lines.join('\n')}\n`;
}
