// The text of `registry list`, `check` and `activate`, and of `impact`.
import picocolors from 'picocolors';
import type { Activation, Impact, ListedTable, RegistryCheck, RegistryList } from '../core/model/tables.js';
import { counted } from '../core/model/wording.js';
import { aligned, asText } from './aligned.js';
import { findingAnnotations, findingBlocks } from './findings.js';
import { tableTitle } from './selection.js';
import { printable } from './summary.js';

function standingOf({ status, registry, id }: ListedTable): string {
  return [status, status === 'live' && registry === null && 'by name', id === null && 'unreadable']
    .filter(Boolean)
    .join(', ');
}

export function renderList({ contracts }: RegistryList): string {
  const rows = contracts.map((each) => [
    each.domain ?? '',
    each.layer ?? '',
    each.table,
    each.version ?? '',
    standingOf(each),
    each.path,
  ]);
  return asText(aligned([['DOMAIN', 'LAYER', 'TABLE', 'VERSION', 'STATUS', 'PATH'], ...rows]));
}

function conclusion({ summary: { contracts, registries, errors, warnings } }: RegistryCheck): string {
  const subject = `${counted(contracts, 'contract')} and ${registries} ${registries === 1 ? 'registry' : 'registries'}`;
  return `${subject}: ${counted(errors, 'error')}, ${counted(warnings, 'warning')}.`;
}

export function renderRegistryCheck(result: RegistryCheck, colour: boolean): string {
  const { green, red } = picocolors.createColors(colour);
  return `${[...findingBlocks(result.findings, colour), (result.valid ? green : red)(conclusion(result))].join('\n\n')}\n`;
}

export const renderRegistryCheckForGithub = (result: RegistryCheck): string =>
  asText([...findingAnnotations(result.findings), conclusion(result)]);

const warningLines = (warnings: readonly string[]): string[] =>
  warnings.map((warning) => `warning: ${printable(warning)}`);

export function renderActivation({
  status,
  registry,
  after,
  consumers,
  obstacles,
  changes,
  warnings,
}: Activation): string {
  const [title, file] = [tableTitle(after), printable(registry)];
  const checked = `It breaks none of ${counted(consumers, 'live consumer')}.`;
  const head = {
    activated: `${title} is now live in ${file}. ${checked}`,
    possible: `${title} could be made live. ${checked} This was a dry run, so nothing was changed.`,
    unchanged: `${title} is live already.`,
    refused: `${title} was not made live, since it would break ${counted(obstacles.length, 'consumer')}:`,
  }[status];
  const details =
    status === 'refused'
      ? [
          ...obstacles.flatMap((each) => [
            `  ${tableTitle(each)} (${printable([each.path, each.owner].filter(Boolean).join(', '))})`,
            ...each.reasons.map((reason) => `    ${printable(reason)}`),
          ]),
          `Give it an entry of its own in ${file}, so that both versions run until these have moved.`,
        ]
      : changes
          .filter(({ severity }) => severity === 'breaking' || severity === 'waived')
          .map(({ path, description }) => printable(`  ${path}: ${description}`));
  return asText([head, ...details, ...warningLines(warnings)]);
}

export function renderImpact({ tables, column, affected, unaffected, warnings }: Impact): string {
  const subject = (column === null ? '' : `${printable(column)} of `) + tables.map(tableTitle).join(' and ');
  const rows = affected.map((each) => [tableTitle(each), `reads ${each.through}`, each.owner ?? '', each.path]);
  return asText([
    `Without ${subject}, ${affected.length === 0 ? 'no live contract would break.' : `${counted(affected.length, 'contract')} would break:`}`,
    ...aligned(rows).map((line) => `  ${line}`),
    ...(unaffected.length > 0 ? [`It is not used by ${counted(unaffected.length, 'other reader')} of the table.`] : []),
    ...warningLines(warnings),
  ]);
}
