import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AT, acquisition, counts, ID, site } from '../support/landing.js';

const rows = (count) => `id,note\n${'1,a\n'.repeat(count)}`;
const alerting = { observability: { alert: { channels: [{ kind: 'file', path: 'alerts.ndjson' }] } } };
const alertsIn = ({ cwd }) =>
  readFileSync(join(cwd, 'alerts.ndjson'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).kind);

test('an anomaly waits for history, then refuses the load until an operator accepts it', async () => {
  const anomalies = [{ signal: 'record_count_drop', severity: 'error' }];
  const here = site(acquisition({ quality: { anomalies }, expose: alerting }));
  const statuses = [];
  for (const count of [100, 104, 98, 101, 10]) {
    here.write('in.csv', rows(count));
    const run = await here.apply();
    statuses.push(`${run.exitCode} ${run.anomalies[0].status}`);
  }
  expect(statuses).toEqual(['0 not_run', '0 not_run', '0 not_run', '0 passed', '1 failed']);
  expect([(await here.rows()).length, alertsIn(here)]).toEqual([101, ['anomaly']]);
  expect(counts(await here.apply({ acceptAnomalies: true }))).toEqual([10, 10, 0, 0]);
});

test('a stalled cursor and a changed fingerprint are seen from one earlier run', async () => {
  const anomalies = ['cursor_stalled', 'schema_fingerprint_changed'].map((signal) => ({
    signal,
    algorithm: 'exact',
    severity: 'warn',
  }));
  const contract = acquisition({
    schema: [ID, AT],
    mode: 'incremental_append',
    quality: { anomalies },
    contract: { schemaPolicy: 'evolve_all' },
  });
  const here = site(contract, { 'in.csv': 'id,at\n1,2026-01-01\n' });
  await here.apply();
  here.write('in.csv', 'id,at,more\n1,2026-01-01,x\n');
  expect(await here.apply()).toMatchObject({ exitCode: 0, anomalies: [{ status: 'failed' }, { status: 'failed' }] });
});

test.each([
  [{ rows: 5 }, 'abort', [0, 1, 0]],
  [{ bytes: '30B' }, 'warn', [0, 0, 0]],
])('a budget of %j is for one month, and on %s gives %j', async (monthly, onExceed, expected) => {
  const here = site(acquisition({ cost: { budget: { monthly, onExceed } }, expose: alerting }), { 'in.csv': rows(3) });
  const exits = [];
  for (const day of ['2026-01-01', '2026-01-31', '2026-02-01'])
    exits.push((await here.apply({ now: new Date(day) })).exitCode);
  expect([exits, alertsIn(here)]).toEqual([expected, ['budget_exceeded']]);
});

test('alertOn picks among the alerts about rejected rows', async () => {
  const quality = { gates: [{ rule: 'not_null', column: 'note', severity: 'error' }] };
  const here = site(acquisition({ quality, delivery: { dlq: { alertOn: ['schema_violation'] } }, expose: alerting }), {
    'in.csv': 'id,note\n1,a\nx,a\n2,\n',
  });
  await here.apply();
  expect(alertsIn(here)).toEqual(['schema_violation']);
});
