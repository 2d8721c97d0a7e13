// The findings in the files that contracts inherit from.
import type { Finding } from '../../core/diagnostics/finding.js';
import { examineSettings } from '../../core/formats/lakelogic/faults.js';
import { inlineSecret } from '../../core/lint/rules/inline-secret.js';
import type { Config } from '../../core/model/config.js';
import { isMapping, placeRemark, type SettingsFile } from '../../core/model/document.js';

export interface JudgedSettings {
  readonly text: string;
  readonly isParsed: boolean;
  readonly findings: readonly Finding[];
}

/** A promotion stores the file, so it may hold no secret either. */
export function judgeSettings(settings: SettingsFile, { lint }: Config): JudgedSettings {
  const { source, findings } = examineSettings(settings);
  const severity = lint.get(inlineSecret.id) ?? inlineSecret.severity;
  const secrets =
    source === undefined || severity === 'off'
      ? []
      : inlineSecret.check({ source }).map((hit) => placeRemark(source, { ...hit, code: inlineSecret.id, severity }));
  return { text: settings.text, isParsed: isMapping(source?.document), findings: [...findings, ...secrets] };
}
