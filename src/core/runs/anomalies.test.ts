import { expect, test } from 'vitest';
import { judgeAnomalies } from './anomalies.js';
import { usualBand } from './outliers.js';
import { NO_COUNTS, startStream, withCounts } from './tally.js';

const run = ({ lands = 100, rejected = 0, ...more } = {}) => ({
  ...withCounts(startStream('s', 't', undefined, undefined), { ...NO_COUNTS, lands, rejected }),
  bytes: 50 * (lands + rejected),
  duration_seconds: 10,
  ...more,
});
const status = (signal, algorithm, now, history, sensitivity) =>
  judgeAnomalies([{ signal, algorithm, sensitivity, severity: 'warn' }], now, history)[0].status;

test.each([
  ['record_count_drop', { lands: 40 }, { lands: 400 }],
  ['record_count_surge', { lands: 400 }, { lands: 40 }],
  ['row_count_anomaly', { lands: 40 }, {}],
  ['bytes_per_record_outlier', { bytes: 50_000 }, { lands: 400 }],
  ['latency_outlier', { duration_seconds: 60 }, { duration_seconds: 1 }],
  ['dlq_rate_spike', { rejected: 30 }, { lands: 400 }],
])('%s is found by each algorithm, and only on its own side', (signal, odd, harmless) => {
  const history = [98, 103, 97, 102, 100].map((lands) => run({ lands }));
  for (const algorithm of ['ewma', 'iqr', 'exact'])
    expect([odd, harmless].map((each) => status(signal, algorithm, run(each), history))).toEqual(['failed', 'passed']);
  expect(status(signal, 'iqr', run(odd), history.slice(2))).toBe('not_run');
});

test('the bands are as the docs state them', () => {
  expect(usualBand([10, 20, 30, 40, 50], 'iqr', undefined)).toEqual({ low: -10, high: 70 });
  expect(usualBand([100, 100, 100], 'ewma', 2)).toEqual({ low: expect.closeTo(90), high: expect.closeTo(110) });
  expect(usualBand([1, 200], 'exact', 0.1)).toEqual({ low: 180, high: 220 });
});

test('a cursor may stall for as long as is usual, or as the sensitivity says', () => {
  const [moved, stalled] = [
    run({ cursor_before: '1', cursor_after: '2' }),
    run({ cursor_before: '2', cursor_after: '2' }),
  ];
  expect(status('cursor_stalled', 'ewma', stalled, [moved, moved, moved])).toBe('failed');
  expect(status('cursor_stalled', 'ewma', stalled, [moved, stalled, moved, stalled, moved])).toBe('passed');
  expect([[moved], [stalled]].map((history) => status('cursor_stalled', 'exact', stalled, history, 2))).toEqual([
    'passed',
    'failed',
  ]);
});
