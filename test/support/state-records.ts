// Records for a state store, with every key that is not given filled in.
import { onTestFinished } from 'vitest';
import { createServices } from '../../src/wiring.js';

export const KEY = { environment: 'default', product: 'p', major: 0 };

/** Opens a store that is closed when the test ends. */
export async function openStore(address, { creates = true, variables = {} } = {}) {
  const store = await createServices({ cwd: '/', variables }).openState(address, { creates });
  onTestFinished(() => store?.close());
  return store;
}

export const product = (more = {}) => ({ ...KEY, contractFile: '/c.yaml', retention: {}, budgets: {}, ...more });

export const stream = (name, records) => ({ name, expose: 't', state: 'succeeded', records, error: null });

export const run = (id, day, { chargeback = {}, ...more } = {}) => ({
  run_id: id,
  product_id: 'p',
  build_id: 'b',
  environment: 'default',
  kind: 'load',
  state: 'succeeded',
  started_at: `${day}T10:00:00.000Z`,
  finished_at: `${day}T10:00:01.500Z`,
  duration_seconds: 1.5,
  records_total: 7,
  records_read: 10,
  records_rejected: 1,
  records_skipped: 2,
  bytes: 100,
  attempts: 1,
  error: null,
  error_code: null,
  streams: [stream('s', 7)],
  rules: [],
  anomalies: [],
  classifications: [],
  warnings: [],
  unenforced: [],
  facets: { engine: 'duckdb', chargeback },
  ...more,
});

export const log = (id, day, message, component = 'build') => ({
  timestamp: `${day}T10:00:00.000Z`,
  level: 'info',
  component,
  message,
  run_id: id,
});

export const dlqFile = (location, holds = 'rejected') => ({ location, holds, stream: 's', rows: 1 });

export const commit = (id, day, more = {}) => ({
  format: 1,
  id,
  product: 'p',
  expose: 't',
  run: 'r',
  at: `${day}T10:00:00.000Z`,
  kind: 'append',
  streams: { 'b/s': { cursor: { field: 'n', value: id } } },
  dlq: [],
  ...more,
});

/** Opens a ledger that is closed when the test ends. */
export async function openLedger(address, { creates = true } = {}) {
  const ledger = await createServices({ cwd: '/', variables: {} }).openLedger(address, { creates });
  onTestFinished(() => ledger?.close());
  return ledger;
}

export const access = (day, payload = {}, more = {}) => ({
  key: KEY,
  record: {
    event: 'data_access',
    timestamp_utc: `${day}T23:00:00.000Z`,
    payload: {
      decision: 'allow',
      reason: null,
      tool: 'query',
      productId: 'p',
      exposeId: 't',
      modelId: null,
      useCase: null,
      principal: null,
      authKind: 'none',
      callerJurisdiction: null,
      argumentSummary: {},
      contractPath: '/c.yaml',
      policyDigest: 'd',
      policySource: 'contract',
      runId: 'r',
      rows: 0,
      tokens: 0,
      ...payload,
    },
  },
  ...more,
});
