import type { TestOutcome } from '../../src/core/model/http-api.js';
import { toneOf } from '../parts/badge.js';
import { compact, counted, shortTime, spaced } from '../parts/format.js';

const [WIDTH, HEIGHT] = [256, 52];
const PLOT = { left: 44, right: WIDTH - 6, top: 7, bottom: 33 };

const hasRun = ({ status }: TestOutcome): boolean => status === 'passed' || status === 'failed';

/** A measured number or, of a measured time, its age in hours. */
function measureOf({ actual, at }: TestOutcome): { readonly value: number; readonly unit: string } | undefined {
  if (actual === null) return undefined;
  const [, digits, unit = ''] = /^(-?\d+(?:\.\d+)?(?:e[+-]?\d+)?) ?(%?)$/i.exec(actual) ?? [];
  const measure = /^\d{4}-\d\d-\d\d/.test(actual)
    ? { value: (Date.parse(at) - Date.parse(actual)) / 3_600_000, unit: ' h' }
    : { value: Number(digits), unit };
  return Number.isFinite(measure.value) ? measure : undefined;
}

/** What is drawn: what was measured, else the violations. Where neither is known, only pass and fail are. */
function seriesOf(history: readonly TestOutcome[]) {
  const judged = history.filter(hasRun);
  const unit = judged.map(measureOf).findLast(Boolean)?.unit;
  const isCounted = judged.every(
    ({ violations, status }) => violations !== null && (violations > 0 || status === 'passed'),
  );
  const values = history.map((outcome) => {
    if (!hasRun(outcome)) return undefined;
    if (unit !== undefined) return measureOf(outcome)?.value;
    return isCounted ? (outcome.violations ?? undefined) : Number(outcome.status === 'failed');
  });
  const known = values.filter((value) => value !== undefined);
  const [least, most] = [Math.min(0, ...known), Math.max(0, ...known)];
  const [low, high] =
    unit === undefined && !isCounted ? ['pass', 'fail'] : [compact(least), compact(most) + (unit ?? '')];
  const name = unit === undefined ? (isCounted ? 'Violations' : 'Outcomes') : unit === ' h' ? 'Age' : 'Values';
  return { name, values, least, most, low: known.length > 0 ? low : '', high: most > least ? high : '' };
}

export function foundIn(outcome: TestOutcome): string {
  if (!hasRun(outcome)) return '';
  return outcome.actual ?? (outcome.violations === null ? '' : counted(outcome.violations, 'violation'));
}

/** A check is a filled dot and a load a hollow square. What has no value is a dash, and has no height. */
function Sign({ of, x, y }: { readonly of: 'check' | 'load' | 'nothing'; readonly x: number; readonly y: number }) {
  if (of === 'nothing') return <path class="dash" d={`M${x} ${y - 3}v6`} />;
  return of === 'check' ? (
    <circle class="of-check" cx={x} cy={y} r="3" />
  ) : (
    <rect class="of-load" x={x - 2.4} y={y - 2.4} width="4.8" height="4.8" />
  );
}

export function ChartKey() {
  return (
    <span class="key">
      <span>
        <i class="of-check" /> check of the served data
      </span>
      <span>
        <i class="of-load" /> load of new rows
      </span>
    </span>
  );
}

/** Outcomes stand at even steps, since checks minutes apart and loads days apart would else hide each other. */
export function HistoryChart({ history }: { readonly history: readonly TestOutcome[] }) {
  const [first, last] = [history[0], history.at(-1)];
  if (!first || !last) return <span class="history quiet small">No history yet</span>;
  const { name, values, least, most, low, high } = seriesOf(history);
  const step = (PLOT.right - PLOT.left) / Math.max(1, history.length - 1);
  const xOf = (index: number): number => PLOT.right - (history.length - 1 - index) * step;
  const yOf = (value: number): number =>
    PLOT.bottom - ((value - least) / (most - least || 1)) * (PLOT.bottom - PLOT.top);
  const loads = history.filter(({ run_id }) => run_id !== null).length;
  const failed = history.filter(({ status }) => status === 'failed').length;
  const told = (outcome: TestOutcome): string => [spaced(outcome.status), foundIn(outcome)].filter(Boolean).join(', ');
  const label = `${name} in ${counted(history.length - loads, 'check')} and ${counted(loads, 'load')}, of which ${failed} failed. Last: ${told(last)}.`;
  return (
    <svg
      class="history chart"
      width={WIDTH}
      height={HEIGHT}
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      role="img"
      aria-label={label}
    >
      <path class="axis" d={`M${PLOT.left - 4} ${yOf(0)}H${WIDTH}`} />
      <g text-anchor="end">
        <text x={PLOT.left - 8} y={PLOT.top + 4}>
          {high}
        </text>
        <text x={PLOT.left - 8} y={PLOT.bottom + 3}>
          {low}
        </text>
        <text x={WIDTH} y={HEIGHT - 2}>
          {shortTime(last.at)}
        </text>
      </g>
      <text class="what" x={(PLOT.left + PLOT.right) / 2} y={HEIGHT - 2} text-anchor="middle">
        {low && name.toLowerCase()}
      </text>
      {first !== last && (
        <text x={PLOT.left - 4} y={HEIGHT - 2}>
          {shortTime(first.at)}
        </text>
      )}
      {history.map((outcome, index) => {
        const [x, y] = [xOf(index), yOf(values[index] ?? 0)];
        return (
          <g key={index} data-tone={toneOf(outcome.status)}>
            <title>{`${outcome.run_id === null ? 'Check' : 'Load'}, ${shortTime(outcome.at)}: ${told(outcome)}`}</title>
            <rect class="reach" x={x - Math.min(step, 24) / 2} width={Math.min(step, 24)} height={PLOT.bottom + 6} />
            <path class="stem" d={`M${x} ${yOf(0)}V${y}`} />
            <Sign
              of={values[index] === undefined ? 'nothing' : outcome.run_id === null ? 'check' : 'load'}
              x={x}
              y={y}
            />
          </g>
        );
      })}
    </svg>
  );
}
