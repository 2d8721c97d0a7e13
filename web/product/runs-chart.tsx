import type { RunSummary } from '../../src/core/model/http-api.js';
import { compact, counted, number, shortTime } from '../parts/format.js';

const [TOP, BOTTOM] = [16, 84];

const percent = (part: number): string => `${(part * 100).toFixed(2)}%`;

/** `runs` are newest first, as the API has them. */
export function RunsChart({ runs }: { readonly runs: readonly RunSummary[] }) {
  const bars = runs
    .toReversed()
    .map((run) => ({ run, landed: run.records_landed ?? 0, rejected: run.records_rejected ?? 0 }));
  const most = Math.max(1, ...bars.map(({ landed, rejected }) => landed + rejected));
  // A few rows beside many must still show.
  const heightOf = (rows: number): number => (rows === 0 ? 0 : Math.max(2, (rows / most) * (BOTTOM - TOP)));
  const sum = (key: 'landed' | 'rejected'): string => number(bars.reduce((total, bar) => total + bar[key], 0));
  const slot = 1 / Math.max(bars.length, 5);
  return (
    <figure class="runs-chart">
      <svg
        class="chart"
        height="102"
        role="img"
        aria-label={`In ${counted(bars.length, 'run')}, ${sum('landed')} rows landed and ${sum('rejected')} were rejected.`}
      >
        <line class="axis" x2="100%" y1={BOTTOM} y2={BOTTOM} />
        {bars.map(({ run, landed, rejected }, index) => {
          const across = { x: percent((index + 0.2) * slot), width: percent(0.6 * slot) };
          const middle = percent((index + 0.5) * slot);
          const top = BOTTOM - heightOf(landed) - heightOf(rejected);
          return (
            <g key={run.run_id} text-anchor="middle">
              <title>{`${shortTime(run.started_at)}: ${run.state}, ${number(landed)} landed, ${number(rejected)} rejected`}</title>
              <rect class="landed" {...across} y={BOTTOM - heightOf(landed)} height={heightOf(landed)} />
              <rect class="rejected" {...across} y={top} height={heightOf(rejected)} />
              <text x={middle} y={top - 4} data-tone={run.state === 'failed' ? 'bad' : undefined}>
                {run.state === 'succeeded' ? compact(landed) : run.state}
              </text>
              <text x={middle} y={BOTTOM + 14} class={index % 2 ? 'wide-only' : undefined}>
                {shortTime(run.started_at).replace(/,? (at )?\d\d:\d\d$/, '')}
              </text>
            </g>
          );
        })}
      </svg>
      <figcaption class="key">
        <span>
          <i class="landed" /> rows landed
        </span>
        <span>
          <i class="rejected" /> rows rejected
        </span>
      </figcaption>
    </figure>
  );
}
