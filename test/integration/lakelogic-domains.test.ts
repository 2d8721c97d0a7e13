import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { impact, registryActivate, registryCheck, registryList, resolveTable } from '../../src/index.js';
import { needsShared, SHARED } from '../support/shared.js';
import { workspace } from '../support/workspace.js';

needsShared();
const cwd = join(SHARED, 'corpus/lakelogic/domains');

/** `silver_rideflow_trips` is `s.trips`. Other systems keep their names. */
const short = (table) => table.replace(/^(.)[a-z]+_(?:(?:rideflow|internal|shared)_)?/, '$1.');

// Read from the sources, links, upstream_contracts and depends_on of the files. `?` is external, and `!` is missing.
const UPSTREAMS = {
  's.driver_profiles': 'b.driver_profiles',
  's.driver_telemetry': 'b.driver_telemetry s.driver_profiles',
  's.rider_app_events': 'b.rider_app_events',
  's.rider_profiles': 'b.rider_profiles',
  's.trip_cancellations': 'b.trip_cancellations',
  's.trip_requests': 'b.trip_requests',
  's.trips': 'b.trip_completed s.driver_profiles s.rider_profiles',
  'g.dim_driver': 's.driver_profiles',
  'g.dim_driver_scorecard': 'g.dim_driver s.driver_profiles s.trips',
  'g.dim_rider': 's.rider_profiles',
  'g.fact_rider_daily_metrics': 'g.dim_rider s.rider_profiles s.trips',
  'g.fact_surge_pricing_inference': 's.trips',
  'g.fact_trip_daily_kpis': 's.trips',
  's.cities': 'b.city_master',
  's.fx_rates_daily': 'b.fx_rates_daily',
  'g.dim_city': 's.cities',
  'g.fact_fx_rate_daily': 's.fx_rates_daily',
  'g.dim_driver_360': 's.checkr_driver_verifications? s.driver_profiles s.stripe_payouts!',
  'g.fact_revenue_daily': 's.driver_profiles s.stripe_charges? s.stripe_payouts! s.stripe_refunds! s.trips',
  'g.mart_acquisition_cost':
    's.google_ads_campaigns? s.hubspot_email_campaigns! s.meta_ads_campaigns? s.rider_profiles',
  'g.mart_marketplace_health': 's.driver_profiles s.stripe_charges? s.trip_cancellations s.trip_requests s.trips',
};

test('the domains load with exactly the edges that their files state', async () => {
  const { contracts } = await registryList({ cwd });
  const marks = { live: '', external: '?', missing: '!' };
  const edges = contracts
    .filter(({ upstreams }) => upstreams.length > 0)
    .map(({ table, upstreams }) => [
      short(table),
      upstreams
        .map((each) => short(each.table) + marks[each.status])
        .sort()
        .join(' '),
    ]);
  expect(Object.fromEntries(edges)).toEqual(UPSTREAMS);
  expect(contracts.filter(({ id, table }) => id === table)).toHaveLength(37);
  const crossing = contracts.flatMap(({ domain, upstreams }) =>
    upstreams.filter((each) => each.path && each.domain !== domain).map((each) => `${each.domain} > ${domain}`),
  );
  expect(crossing).toEqual(Array(8).fill('marketplace > shared'));
  const { affected } = await impact('bronze.trip_completed', { cwd });
  expect(affected.map(({ table }) => short(table)).sort()).toEqual([
    'g.dim_driver_scorecard',
    'g.fact_revenue_daily',
    'g.fact_rider_daily_metrics',
    'g.fact_trip_daily_kpis',
    'g.mart_marketplace_health',
    's.trips',
  ]);
});

test('their faults are reported, and their disabled table is not resolved', async () => {
  const { findings } = await registryCheck({ cwd });
  const errors = findings.filter(({ severity }) => severity === 'error');
  expect(errors.map(({ code, file }) => `${code} ${short(/(\w+)_v1\.0/.exec(file)[1])}`).sort()).toEqual([
    'unknown-upstream g.dim_driver_360',
    'unknown-upstream g.fact_revenue_daily',
    'unknown-upstream g.fact_revenue_daily',
    'unknown-upstream g.mart_acquisition_cost',
    'unregistered-contract s.rider_app_events',
  ]);
  await expect(resolveTable('gold_rideflow_fact_surge_pricing_inference', { cwd })).rejects.toThrow(/disabled/);
});

test('activate keeps the placeholders of a path', async () => {
  const copy = workspace();
  cpSync(join(cwd, 'reference'), copy, { recursive: true });
  const stem = join(copy, 'internal/contracts/bronze/bronze_internal_city_master');
  cpSync(`${stem}_v1.0.yaml`, `${stem}_v1.1.yaml`);
  const text = () => readFileSync(join(copy, 'internal/_system.yaml'), 'utf8');
  const before = text();
  expect(await registryActivate('bronze.city_master', 'v1.1', { cwd: copy })).toMatchObject({
    status: 'activated',
    consumers: 1,
  });
  expect(text()).toBe(before.replace('{system}_city_master_v1.0', '{system}_city_master_v1.1'));
});
