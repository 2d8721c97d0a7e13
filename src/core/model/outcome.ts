import type { CheckResult, RuleResult } from './results.js';

export interface Gate {
  /** Whether rules of every severity can fail the command. */
  readonly strict: boolean;
  readonly allowNotRun: boolean;
}

/** Whether this result keeps the command from passing, `--allow-not-run` aside. */
export function standsInTheWay(rule: RuleResult, strict: boolean): boolean {
  if (rule.status === 'passed') return false;
  if (rule.severity === 'blocking') return true;
  return strict && (rule.status !== 'not_run' || rule.severity === 'degrading');
}

/** The overall status and exit code: a failure outranks an error, which outranks a rule that did not run. */
export function outcome(rules: readonly RuleResult[], gate: Gate): Pick<CheckResult, 'status' | 'exitCode'> {
  const obstacles = rules.filter((rule) => standsInTheWay(rule, gate.strict));
  if (obstacles.some((rule) => rule.status === 'failed')) return { status: 'failed', exitCode: 1 };
  const errored = obstacles.filter((rule) => rule.status === 'errored');
  if (errored.length > 0) {
    return { status: 'errored', exitCode: errored.every((rule) => rule.fault === 'environment') ? 3 : 2 };
  }
  if (obstacles.length > 0 && !gate.allowNotRun) return { status: 'not_run', exitCode: 2 };
  return { status: 'passed', exitCode: 0 };
}
