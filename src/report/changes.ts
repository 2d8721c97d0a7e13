// The result of `diff` for a terminal and for a pull request.
import picocolors from 'picocolors';
import type { Change, ChangedContract, Consumer, DiffResult, VersionAdvice } from '../core/model/change.js';
import { counted, shortened } from '../core/model/wording.js';
import { printable } from './summary.js';

const LABELS = { breaking: 'breaking', waived: 'waived', non_breaking: 'compatible', info: 'info' } as const;
const MAX_DESCRIPTION = 300;
/** A comment on a pull request holds 65,536 characters. */
const MAX_MARKDOWN = 60_000;

function headline({ summary, compared, bump }: DiffResult): string {
  if (summary.total === 0) return `No changes in ${counted(compared, 'contract')}.`;
  const others = (['waived', 'non_breaking', 'info'] as const)
    .filter((key) => summary[key] > 0)
    .map((key) => `, ${summary[key]} ${LABELS[key]}`);
  return `${counted(summary.breaking, 'breaking change')}${others.join('')} in ${counted(compared, 'contract')}. The bump that is due is ${bump}.`;
}

/** The changed contracts, those that break first, each with its changes. */
function sections({ contracts, breaking, waived, non_breaking, info }: DiffResult): [ChangedContract, Change[]][] {
  const byFile = new Map(contracts.map((contract) => [contract.file, [] as Change[]]));
  for (const change of [...breaking, ...waived, ...non_breaking, ...info]) byFile.get(change.file)?.push(change);
  const breaks = (changes: readonly Change[]): number => Number(changes[0]?.severity === 'breaking');
  return contracts
    .map((contract): [ChangedContract, Change[]] => [contract, byFile.get(contract.file) ?? []])
    .sort(([, a], [, b]) => breaks(b) - breaks(a));
}

function versionLine({ dataset, due, before, after, next, isMet }: VersionAdvice): string {
  const subject = `A ${due} version is due${dataset === null ? '' : ` for ${dataset}`}`;
  if (before === null) return `${subject}.`;
  return isMet
    ? `${subject}, and ${before} has become ${after}.`
    : `${subject}: raise ${before}${next === null ? '' : ` to ${next}`}.`;
}

const consumerName = ({ id, file, owner }: Consumer): string => `${id} (${[file, owner].filter(Boolean).join(', ')})`;
const parties = ({ breaks }: Change): string => breaks.map((party) => `${party}s`).join(' and ');

export function renderChanges(result: DiffResult, colour: boolean): string {
  const { bold, dim, green, red, yellow } = picocolors.createColors(colour);
  const paint = { breaking: red, waived: yellow, non_breaking: green, info: dim };
  const lines = (change: Change): string[] => [
    `  ${paint[change.severity](LABELS[change.severity])} ${bold(printable(change.path))}: ${printable(shortened(change.description, MAX_DESCRIPTION))}`,
    ...(change.breaks.length > 0 ? [`    Breaks ${parties(change)}. ${dim(printable(`(${change.id})`))}`] : []),
    ...(change.reason === null ? [] : [`    ${printable(change.reason)}`]),
  ];
  const blocks = sections(result).map(([{ id, file, versions, consumers }, changes]) => [
    bold(printable(`${id} (${file})`)),
    ...changes.flatMap(lines),
    ...versions.map((advice) => `  ${printable(versionLine(advice))}`),
    ...consumers.map((consumer) => `  Consumed by ${printable(consumerName(consumer))}`),
  ]);
  const ending = [
    ...result.warnings.map((warning) => `${yellow('warning:')} ${printable(warning)}`),
    (result.breaking.length > 0 ? red : green)(headline(result)),
  ];
  return `${[...blocks, ending].map((block) => block.join('\n')).join('\n\n')}\n`;
}

/** Text that makes no markup, link or mention. */
function plain(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]<>|~&$!]/g, (mark, at, whole) =>
      mark === '_' && /^[^\W_]_[^\W_]$/.test(whole.slice(at - 1, at + 2)) ? mark : `\\${mark}`,
    )
    .replace(/[@#](?=\w)|:(?=\/\/)|(?<=www)\./g, '$&&#8203;');
}

export function renderChangesAsMarkdown(result: DiffResult): string {
  const row = (change: Change): string => {
    const label = change.severity === 'breaking' ? '**breaking**' : LABELS[change.severity];
    const what = [shortened(change.description, MAX_DESCRIPTION), change.reason].filter(Boolean).join('. ');
    return `| ${[label, plain(change.path), plain(what), parties(change), change.breaks.length > 0 ? plain(change.id) : ''].join(' | ')} |`;
  };
  const lines = [
    '## Contract changes',
    '',
    headline(result),
    ...result.warnings.flatMap((warning) => ['', `> Warning: ${plain(warning)}`]),
    ...sections(result).flatMap(([{ id, file, versions, consumers }, changes]) => [
      ...[
        '',
        `### ${plain(`${id} (${file})`)}`,
        '',
        '| Verdict | What | Change | Breaks | Id for a waiver |',
        '|---|---|---|---|---|',
      ],
      ...changes.map(row),
      ...versions.flatMap((advice) => ['', plain(versionLine(advice))]),
      ...(consumers.length > 0 ? ['', 'These contracts consume what broke:', ''] : []),
      ...consumers.map((consumer) => `- Contract ${plain(consumerName(consumer))}`),
    ]),
  ];
  const text = `${lines.join('\n')}\n`;
  if (text.length <= MAX_MARKDOWN) return text;
  return `${text.slice(0, text.lastIndexOf('\n', MAX_MARKDOWN))}\n\nThe rest does not fit a comment. The text and JSON reports have it all.\n`;
}
