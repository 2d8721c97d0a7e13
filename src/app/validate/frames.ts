import type { Finding } from '../../core/diagnostics/finding.js';
import { groupBy } from '../../core/model/group-by.js';
import { holdsSecret, withoutSecrets } from '../../core/model/secrets.js';
import type { FramedFinding } from '../../core/model/validation.js';

/** How much of a long line is shown on either side of the place. */
const REACH = 80;
/** A secret is sought this far around what is shown, since its key may stand there. */
const CONTEXT = 500;
const MAX_FINDINGS = 1000;

/** The findings of one file, each once and in the order of its lines, with their code frames and without secrets. */
export function withFrames(findings: readonly Finding[], text: string): FramedFinding[] {
  if (findings.length === 0) return [];
  const lines = text.replace(/^\ufeff/, '').split(/\r\n?|\n/);
  const secrets = groupBy(
    findings.filter(({ code }) => code === 'inline-secret'),
    ({ line }) => line,
  );
  // What an anchor holds is found again wherever it is used.
  const distinct = new Map(
    findings.toReversed().map((finding) => [`${finding.line}:${finding.column} ${finding.message}`, finding]),
  );
  const all = [...distinct.values()].reverse();
  // Errors are the last to be left out.
  const shown =
    all.length > MAX_FINDINGS
      ? all.toSorted((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'))
      : all;
  const [firstLeft, ...left] = shown.splice(MAX_FINDINGS);
  const rest = firstLeft && {
    ...firstLeft,
    code: 'limit-exceeded',
    message: `${left.length + 1} more findings are not shown.`,
    suggestion: undefined,
  };
  return [...shown.sort((a, b) => a.line - b.line || a.column - b.column), ...(rest ? [rest] : [])].map((finding) =>
    framed(finding, lines[finding.line - 1] ?? '', secrets.get(finding.line) ?? []),
  );
}

/** A message or a path may quote a URI. */
const hide = (words: string): string => (holdsSecret(words) ? withoutSecrets(words) : words);

function framed(finding: Finding, line: string, secrets: readonly Finding[]): FramedFinding {
  const place = finding.column - 1;
  const [from, to] = [Math.max(place - REACH - CONTEXT, 0), place + REACH + CONTEXT];
  const written = line.slice(from, to);
  const near = secrets.filter(({ column, endColumn }) => endColumn > from && column <= to);
  const isSecret = (index: number): boolean =>
    near.some(({ column, endColumn }) => from + index + 1 >= column && from + index + 1 < endColumn);
  const masked = withoutSecrets(written).replace(/\S/g, (character, index) => (isSecret(index) ? '*' : character));

  const isOwn = secrets.some(({ path }) => path === finding.path);
  const message = isOwn ? finding.message.replace(/, not ".*/s, '.') : finding.message;
  const start = Math.max(place - REACH, 0);
  const shown = masked.slice(start - from, place + REACH - from).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, ' ');
  const [before, after] = [start > 0 ? '…' : '', place + REACH < line.length ? '…' : ''];
  const indent = ' '.repeat(before.length + [...shown.slice(0, place - start)].length);
  const marks = '^'.repeat(Math.min(finding.endColumn - finding.column, REACH));
  const frame = `${finding.line} | ${before}${shown}${after}\n${' '.repeat(String(finding.line).length)} | ${indent}${marks}`;
  return {
    ...finding,
    message: hide(message),
    path: hide(finding.path),
    frame,
  };
}
