// The verdicts of `anomaly_detection` and `drift_detection`: a dataset's profile against its earlier ones.
import { lackingHistory, type Verdict } from '../checks/verdict.js';
import { before } from '../model/duration.js';
import type { ColumnProfile, Profile } from '../model/history.js';
import type { HistoryDemand, Rule } from '../model/rule.js';
import { counted } from '../model/wording.js';
import { HISTORY_NEEDED, usualBand } from './outliers.js';
import { stabilityIndex } from './stability.js';

const LEAST_NULL_SPREAD = 0.005;

/** One figure, judged; or how many earlier ones there are, where those are too few. */
type Finding =
  { readonly isOdd: boolean; readonly subject: string; readonly actual: string; readonly expected: string } | number;

type Measured = ColumnProfile & { readonly rows: number };

const rounded = (figure: number): string =>
  String(Math.abs(figure) >= 1000 ? Math.round(figure) : Number(figure.toPrecision(4)));

function measured(profiles: readonly Profile[], label: string): Measured[] {
  return profiles.flatMap(({ rows, columns }) =>
    columns.filter((column) => rows > 0 && column.label === label).map((column) => ({ ...column, rows })),
  );
}

function anomalies(
  { limit }: HistoryDemand,
  labels: readonly string[],
  now: Profile,
  earlier: readonly Profile[],
): Finding[] {
  function against(subject: string, figure: number, past: readonly number[], noise: number, least: number): Finding {
    const band = usualBand(past, 'ewma', limit, noise);
    if (band === undefined) return past.length;
    const expected = `${rounded(Math.max(least, band.low))} to ${rounded(band.high)}`;
    return { isOdd: figure < band.low || figure > band.high, subject, actual: rounded(figure), expected };
  }

  if (labels.length === 0)
    return [
      against(
        'The number of rows',
        now.rows,
        earlier.map(({ rows }) => rows),
        0,
        0,
      ),
    ];
  return labels
    .flatMap((label) => measured([now], label))
    .flatMap(({ label, rows, nulls, mean }) => {
      const past = measured(earlier, label);
      const shares = past.map((each) => each.nulls / each.rows);
      const share = shares.at(-1) ?? 0;
      // The standard errors, by which a figure of few rows moves by chance.
      const nullNoise = Math.max(LEAST_NULL_SPREAD, Math.sqrt((share * (1 - share)) / rows));
      const meanNoise = (past.at(-1)?.deviation ?? 0) / Math.sqrt(rows - nulls);
      const means = past.flatMap((each) => each.mean ?? []);
      const isNumber = mean !== undefined && means.length >= HISTORY_NEEDED.ewma;
      return [
        ...(isNumber ? [against(`The mean of ${label}`, mean, means, meanNoise, -Infinity)] : []),
        against(`The share of nulls in ${label}`, nulls / rows, shares, nullNoise, 0),
      ];
    });
}

function drifts(
  { limit, isStrict }: HistoryDemand,
  labels: readonly string[],
  now: Profile,
  earlier: readonly Profile[],
): Finding[] {
  const sampled = ({ rows, nulls, spread }: Measured) => ({ rows, nulls, pairs: spread?.pairs ?? [] });
  return labels
    .flatMap((label) => measured([now], label))
    .map((column) => {
      const by = column.spread?.by;
      const past = measured(earlier, column.label).filter(({ spread }) => spread?.by === by);
      if (past.length === 0) return 0;
      const index = stabilityIndex(sampled(column), past.map(sampled), by === 'value');
      return {
        isOdd: isStrict ? index >= limit : index > limit,
        subject: `The stability index (PSI) of ${column.label}${by === 'rank' ? ', by the ranks of its values,' : ''}`,
        actual: rounded(Number(index.toFixed(6))),
        expected: `${isStrict ? 'below' : 'at most'} ${limit}`,
      };
    });
}

/** `labels` are the columns that the rule watches. `history` is oldest first. */
export function judgeProfile(
  rule: Rule,
  demand: HistoryDemand,
  labels: readonly string[],
  now: Profile,
  history: readonly Profile[],
): Verdict {
  const { of, window } = demand;
  const start = window ? before(new Date(now.at), window).getTime() : -Infinity;
  const earlier = history.filter(({ at }) => Date.parse(at) >= start);
  const findings = (of === 'anomaly' ? anomalies : drifts)(demand, labels, now, earlier);
  const judged = findings.filter((finding) => typeof finding !== 'number');
  const short = findings.filter((finding) => typeof finding === 'number');
  const odd = judged.filter(({ isOdd }) => isOdd);
  const [shown] = [...odd, ...judged];
  if (findings.length === 0)
    return lackingHistory(
      now.rows === 0 ? 'There are no rows to compare.' : 'It has no column to watch. Add a selector.',
    );
  if (shown === undefined || (odd.length === 0 && short.length > 0))
    return tooLittleHistory(demand, Math.min(...short));
  const figures = { actual: shown.actual, expected: shown.expected };
  if (odd.length === 0) return { status: 'passed', violations: 0, reason: null, ...figures };
  const verb = of === 'anomaly' ? 'usual is' : 'it must be';
  const reason = odd.map(({ subject, actual, expected }) => `${subject} is ${actual}; ${verb} ${expected}.`).join(' ');
  return { status: 'failed', violations: rule.isServiceLevel ? 0 : 1, reason, ...figures };
}

export function tooLittleHistory({ of, window }: HistoryDemand, found: number): Verdict {
  const needed = counted(of === 'anomaly' ? HISTORY_NEEDED.ewma : 1, 'earlier record');
  const within = window ? ` within ${window.text}` : '';
  return lackingHistory(
    `It needs a history of ${needed}${within}, and has ${found}. "check --record" and "apply" add to it.`,
  );
}
