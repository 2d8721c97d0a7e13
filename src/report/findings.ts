// The findings of `validate` for people, for SARIF and for GitHub.
import picocolors from 'picocolors';
import type { FindingKind, FindingSeverity } from '../core/diagnostics/finding.js';
import { formatPosition } from '../core/diagnostics/position.js';
import type { FramedFinding, ValidationResult } from '../core/model/validation.js';
import { counted } from '../core/model/wording.js';
import { annotation } from './github.js';
import { sarifLocation, sarifLog, sarifMessage } from './sarif.js';
import { printable } from './summary.js';

export interface TextStyle {
  readonly colour: boolean;
  /** `quiet` shows only what fails; `verbose` also lists each file. */
  readonly detail?: 'quiet' | 'verbose' | undefined;
}

function conclusion({ valid, contracts, errors, warnings, skipped }: ValidationResult): string {
  if (contracts.length === 0) return 'No contract has changed.';
  const invalid = contracts.filter((contract) => !contract.valid).length;
  const counts = `${counted(errors.length, 'error')}, ${counted(warnings.length, 'warning')}`;
  const verdict = valid
    ? `${counted(contracts.length, 'contract')} valid`
    : `${invalid} of ${counted(contracts.length, 'contract')} invalid`;
  return `${verdict}: ${counts}.${skipped.length > 0 ? ` Passed over ${counted(skipped.length, 'other file')}.` : ''}`;
}

export function findingBlocks(findings: readonly FramedFinding[], colour: boolean): string[] {
  const { bold, dim, red, yellow } = picocolors.createColors(colour);
  const paint = { error: red, warning: yellow, info: dim };
  return findings.map((finding) =>
    [
      `${bold(printable(formatPosition(finding)))} ${paint[finding.severity](finding.severity)} ${finding.code}`,
      printable(finding.message),
      ...finding.frame.split('\n').map(dim),
    ].join('\n  '),
  );
}

export function renderFindings(result: ValidationResult, { colour, detail }: TextStyle): string {
  if (detail === 'quiet' && result.valid) return '';
  const { green, red } = picocolors.createColors(colour);
  const failing = result.errors.length > 0 ? 'error' : 'warning';
  const shown = result.findings.filter(({ severity }) => detail !== 'quiet' || severity === failing);
  const files = [
    ...result.contracts.map(({ file, valid, format, schemaVersion, layer, productType }) =>
      [valid ? 'valid' : 'invalid', file, format?.toUpperCase(), schemaVersion, layer, productType]
        .filter(Boolean)
        .join(' '),
    ),
    ...result.skipped.map((file) => `not a contract ${file}`),
  ];
  const listing = detail === 'verbose' ? [files.map(printable).join('\n')] : [];
  return `${[...findingBlocks(shown, colour), ...listing, (result.valid ? green : red)(conclusion(result))].join('\n\n')}\n`;
}

const levelOf = (severity: FindingSeverity, lowest: string): string => (severity === 'info' ? lowest : severity);

export function findingAnnotations(findings: readonly FramedFinding[]): string[] {
  return findings.map(({ severity, file, line, column, endColumn, code, message }) =>
    annotation(levelOf(severity, 'notice'), { file, line, col: column, endColumn, title: code }, message),
  );
}

export function renderFindingsForGithub(result: ValidationResult): string {
  return [...findingAnnotations(result.findings), conclusion(result), ''].join('\n');
}

export function renderFindingsAsSarif(
  { findings, valid }: Pick<ValidationResult, 'findings' | 'valid'>,
  kinds: ReadonlyMap<string, FindingKind>,
  version: string,
): string {
  return sarifLog(version, new Map([...kinds].map(([code, { summary }]) => [code, summary])), {
    invocations: [{ executionSuccessful: true, exitCode: valid ? 0 : 1 }],
    results: findings.map((finding) => ({
      ruleId: finding.code,
      level: levelOf(finding.severity, 'note'),
      message: sarifMessage(finding.message),
      locations: [sarifLocation(finding)],
    })),
  });
}
