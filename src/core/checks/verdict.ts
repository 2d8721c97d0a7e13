import { holdsSensitive } from '../model/contract.js';
import { before, type Duration } from '../model/duration.js';
import type { RuleResult } from '../model/results.js';
import type { Demand, Metric, Rule, Threshold } from '../model/rule.js';
import { counted, listed, shortened } from '../model/wording.js';
import type { Frame } from './frame.js';
import { MASK } from './samples.js';
import { answerMeets, describeThreshold, formatRatio, meets, type Ratio } from './thresholds.js';
import type { Unrunnable } from './unrunnable.js';

export type Verdict = Pick<RuleResult, 'status' | 'violations' | 'reason' | 'expected' | 'actual' | 'fault'> & {
  /** Whether the rows that the rule counted are what is wrong. Too few nulls has no rows to show. */
  readonly blamesRows?: boolean;
  /** In place of the rule's own. */
  readonly severity?: RuleResult['severity'];
};

/** What the engine found for one rule. */
export interface Observation {
  readonly rows: number;
  readonly malformed: number;
  readonly flagged: number;
  /** Duplicates or orphans. */
  readonly offenders: number;
  readonly totals: readonly (bigint | undefined)[];
}

const PASSED: Verdict = { status: 'passed', violations: 0, reason: null };
const DAY = 86_400_000;

/** A rule about the dataset as a whole counts one violation; a service level counts none. */
function broken(rule: Rule, reason: string): Verdict {
  return { status: 'failed', violations: rule.isServiceLevel ? 0 : 1, reason };
}

export function unrunnableVerdict({
  status,
  message,
  fault = 'request',
}: Pick<Unrunnable, 'status' | 'message'> & Partial<Pick<Unrunnable, 'fault'>>): Verdict {
  return { status, violations: 0, reason: message, ...(status === 'errored' && { fault }) };
}

/** A rule that has nothing to compare with stands in nobody's way, or no history could ever start. */
export function lackingHistory(reason: string): Verdict {
  return { status: 'not_run', violations: 0, reason, severity: 'informational' };
}

export function judge(frame: Frame, rule: Rule, seen: Observation, now: Date): Verdict {
  const { demand } = rule;
  const absent = (demand.is === 'schema' ? frame.dataset.columns : rule.columns)
    .filter(frame.lacks)
    .map(({ physicalName }) => physicalName);
  const isKnownAbsent = absent.length > 0 && (frame.source.hasHeader || seen.rows > seen.malformed);
  const absence = `${listed(absent)} ${absent.length === 1 ? 'is' : 'are'} not in the data.`;

  switch (demand.is) {
    case 'metric':
      return judgeMetric(rule, demand, seen);
    case 'freshness':
    case 'retention':
      return judgeAge(rule, demand.is, demand.within, seen.totals[0], now);
    case 'schema':
      if (isKnownAbsent) return broken(rule, absence);
      return seen.flagged === 0
        ? PASSED
        : broken(rule, `A value has the wrong type in ${counted(seen.flagged, 'row')}.`);
    default: {
      const count = seen.flagged + seen.offenders;
      const needsColumn = demand.is === 'required' || (demand.is === 'primaryKey' && (count > 0 || seen.rows === 0));
      if (isKnownAbsent && needsColumn)
        return { status: 'failed', violations: Math.max(count, 1), reason: absence, blamesRows: true };
      if (count === 0) return isKnownAbsent ? { ...PASSED, reason: `${absence} No value breaks the rule.` } : PASSED;
      return {
        status: 'failed',
        violations: count,
        reason: `${counted(count, 'row')} of ${seen.rows} ${count === 1 ? 'breaks' : 'break'} it.`,
        blamesRows: true,
      };
    }
  }
}

const METRIC_NAMES: Readonly<Record<Metric['of'], readonly [counted: string, sound: string]>> = {
  rows: ['rows', 'rows'],
  nulls: ['null values', 'values that are present'],
  nullCells: ['null values', 'values that are present'],
  missing: ['missing values', 'values that are not missing'],
  invalid: ['invalid values', 'valid values'],
  duplicates: ['duplicates', 'distinct values'],
};

function judgeMetric(rule: Rule, { metric, unit, threshold }: Demand & { is: 'metric' }, seen: Observation): Verdict {
  const readable = BigInt(seen.rows - seen.malformed);
  const summed = seen.totals.reduce<bigint>((sum, total) => sum + (total ?? 0n), 0n);
  const found =
    metric.of === 'nullCells' ? summed : BigInt(metric.of === 'rows' ? seen.rows : seen.flagged + seen.offenders);
  const cells = metric.of === 'nullCells' ? readable * BigInt(seen.totals.length) : readable;
  const whole = metric.of === 'duplicates' && unit === 'soundShare' ? summed : cells;
  // Of no rows, none is bad: 0 percent, and a sound share of 1.
  const denominator = whole === 0n ? 1n : whole;
  const ratioOf = (count: bigint): Ratio => {
    if (unit === 'rows') return { numerator: count, denominator: 1n };
    return { numerator: unit === 'percent' ? count * 100n : denominator - count, denominator };
  };

  const suffix = unit === 'percent' ? '%' : '';
  const figures = {
    actual: formatRatio(ratioOf(found), threshold) + suffix,
    expected: describeThreshold(threshold, suffix),
  };
  if (meets(ratioOf(found), threshold)) return { ...PASSED, ...figures };
  const [bad, sound] = METRIC_NAMES[metric.of];
  const subject = { rows: `The number of ${bad}`, percent: `The share of ${bad}`, soundShare: `The share of ${sound}` }[
    unit
  ];
  const exceedsBand =
    threshold.is === 'between' &&
    threshold.inside &&
    meets(ratioOf(found), { is: 'comparison', comparison: '>=', limit: threshold.high });
  const blamesRows = exceedsBand || meets(ratioOf(0n), threshold);
  return {
    ...broken(rule, `${subject} is ${figures.actual}; it must be ${figures.expected}.`),
    ...figures,
    blamesRows,
  };
}

function judgeAge(
  rule: Rule,
  kind: 'freshness' | 'retention',
  within: Duration,
  millis: bigint | undefined,
  now: Date,
): Verdict {
  const [column] = rule.columns;
  const expected = `at most ${within.text} old`;
  if (column === undefined || millis === undefined) {
    return kind === 'retention'
      ? { ...PASSED, expected }
      : { ...broken(rule, `${column?.label} has no value, so nothing is fresh.`), expected };
  }
  // A date stands for its whole day.
  const isDate = column.type.kind === 'date';
  const moment = Number(millis) + (isDate ? DAY - 1 : 0);
  const spelled = new Date(Number(millis)).toJSON() ?? 'out of range';
  const actual = holdsSensitive(column) ? MASK : spelled.replace(isDate ? /T.*/ : /\.000(?=Z)/, '');
  if (moment >= before(now, within).getTime()) return { ...PASSED, expected, actual };
  return {
    ...broken(
      rule,
      `The ${kind === 'freshness' ? 'newest' : 'oldest'} ${column.label} is ${actual}; it must be ${expected}.`,
    ),
    expected,
    actual,
  };
}

/** Judges the one value of a contract's query. `isSecret` hides an answer that may be a sensitive value. */
export function judgeAnswer(rule: Rule, answer: string | null, threshold: Threshold, isSecret: boolean): Verdict {
  const actual =
    answer !== null && isSecret && !/^(true|false)$/.test(answer) ? MASK : shortened(answer ?? 'null', 200);
  const figures = { actual, expected: describeThreshold(threshold) };
  if (answer !== null && answerMeets(answer, threshold)) return { ...PASSED, ...figures };
  const reason =
    rule.demand.is === 'expression'
      ? `The expression is ${actual}.`
      : `The query gives ${actual}; it must be ${figures.expected}.`;
  return { ...broken(rule, reason), ...figures };
}
