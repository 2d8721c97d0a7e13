import type { CheckResult, RuleResult } from '../core/model/results.js';
import { details, escapeMarkup, failsCommand, warningText } from './summary.js';

type Outcome = 'failure' | 'error' | 'skipped' | 'system-out';

/** A CI server turns red on any failure, so only a rule that fails the command is one. */
function outcomeOf(rule: RuleResult, result: CheckResult): Outcome | undefined {
  if (rule.status === 'passed') return undefined;
  if (failsCommand(rule, result)) return rule.status === 'failed' ? 'failure' : 'error';
  return rule.status === 'failed' ? 'system-out' : 'skipped';
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([key, value]) => ` ${key}="${escapeMarkup(String(value))}"`)
    .join('');
}

/** A suite for each dataset and a test case for each rule. */
export function renderJunit(result: CheckResult): string {
  function counts(rules: readonly RuleResult[]): Record<string, number> {
    const count = (outcome: Outcome): number => rules.filter((rule) => outcomeOf(rule, result) === outcome).length;
    return { tests: rules.length, failures: count('failure'), errors: count('error'), skipped: count('skipped') };
  }

  function testCase(rule: RuleResult): string {
    const open = `    <testcase${attributes({ name: rule.id, classname: [result.contract.id, rule.dataset ?? []].flat().join('.'), file: rule.position.file, line: rule.position.line })}`;
    const outcome = outcomeOf(rule, result);
    if (outcome === undefined) return `${open}/>`;
    const isNote = outcome === 'system-out';
    const head = isNote
      ? ''
      : attributes({ message: rule.reason ?? '', ...(outcome !== 'skipped' && { type: rule.kind }) });
    const body = (isNote ? `Failed, but only ${rule.severity}. ` : '') + details(rule);
    return `${open}>\n      <${outcome}${head}>${escapeMarkup(body)}</${outcome}>\n    </testcase>`;
  }

  const suites = [...new Set([...result.rules, ...result.warnings].map(({ dataset }) => dataset))].flatMap(
    (dataset) => {
      const rules = result.rules.filter((rule) => rule.dataset === dataset);
      const warnings = result.warnings
        .filter((warning) => warning.dataset === dataset)
        .map((warning) => warningText(warning, result));
      return [
        `  <testsuite${attributes({ name: dataset ?? result.contract.id, ...counts(rules), timestamp: result.startedAt.slice(0, 19) })}>`,
        ...rules.map(testCase),
        ...(warnings.length > 0 ? [`    <system-out>${escapeMarkup(warnings.join('\n'))}</system-out>`] : []),
        '  </testsuite>',
      ];
    },
  );
  const root = attributes({ name: result.contract.id, ...counts(result.rules), time: result.durationMs / 1000 });
  return ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites${root}>`, ...suites, '</testsuites>', ''].join('\n');
}
