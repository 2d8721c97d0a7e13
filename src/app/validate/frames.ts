import type { Finding } from '../../core/diagnostics/finding.js';
import { withoutSecrets } from '../../core/model/secrets.js';
import type { FramedFinding } from '../../core/model/validation.js';

/** How much of a long line is shown on either side of the place. */
const REACH = 80;
/** A secret is sought this far before what is shown, since its key may stand there. */
const CONTEXT = 1000;

/** The findings of one file, in the order of its lines, each with its code frame. */
export function withFrames(findings: readonly Finding[], text: string): FramedFinding[] {
  if (findings.length === 0) return [];
  const lines = text.replace(/^\ufeff/, '').split(/\r\n?|\n/);
  const secrets = findings.filter(({ code }) => code === 'inline-secret');
  for (const { line, column, endColumn } of secrets) {
    const written = lines[line - 1] ?? '';
    lines[line - 1] =
      written.slice(0, column - 1) +
      written.slice(column - 1, endColumn - 1).replace(/\S/g, '*') +
      written.slice(endColumn - 1);
  }
  const secretPaths = new Set(secrets.map(({ path }) => path));
  return findings
    .toSorted((a, b) => a.line - b.line || a.column - b.column)
    .map((finding) => {
      const message = secretPaths.has(finding.path) ? finding.message.replace(/, not ".*/s, '.') : finding.message;
      return {
        ...finding,
        message: message.includes('://') ? withoutSecrets(message) : message,
        frame: frameOf(lines[finding.line - 1] ?? '', finding),
      };
    });
}

function frameOf(written: string, { line, column, endColumn }: Finding): string {
  const start = Math.max(column - 1 - REACH, 0);
  const from = Math.max(start - CONTEXT, 0);
  const end = column - 1 + REACH;
  const shown = withoutSecrets(written.slice(from, end + CONTEXT))
    .slice(start - from, end - from)
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, ' ');
  const [before, after] = [start > 0 ? '…' : '', end < written.length ? '…' : ''];
  const indent = ' '.repeat(before.length + [...shown.slice(0, column - 1 - start)].length);
  return `${line} | ${before}${shown}${after}\n${' '.repeat(String(line).length)} | ${indent}${'^'.repeat(Math.min(endColumn - column, REACH))}`;
}
