// Products that dbt builds.
import { product } from './contracts.js';
import { installed, QUIET } from './servers/server.js';

export const DBT = installed('metricflow', 'bin/dbt');

export const WITH_DBT = { ...QUIET, FLUID_DBT: DBT };

export const inDuckDb = (path, table, more = {}) => ({
  platform: 'local',
  format: 'other',
  location: { path, table, ...more },
});

export const dbtBuild = (properties, more = {}) => ({
  id: 'b',
  pattern: 'hybrid-reference',
  engine: 'dbt',
  repository: 'shop',
  properties,
  ...more,
});

export const exposed = (exposeId, binding, schema, contract = {}) => ({
  exposeId,
  kind: 'table',
  version: '1.0.0',
  binding,
  contract: { schema, ...contract },
});

export const productOf = (builds, exposes, top = {}) => product({ builds, exposes, ...top });

const output = (path) => ({
  type: 'duckdb',
  path,
  config_options: { autoinstall_known_extensions: false, storage_compatibility_version: 'v1.0.0' },
});

/** A project in the folder `shop`. Its target `dev` is dev/shop.duckdb, and `prod` is shop.duckdb, both in that folder. */
export const SHOP = {
  'shop/dbt_project.yml': JSON.stringify({ name: 'shop', profile: 'shop' }),
  'shop/profiles.yml': JSON.stringify({
    shop: { target: 'dev', outputs: { dev: output('dev/shop.duckdb'), prod: output('shop.duckdb') } },
  }),
  'shop/dev/.keep': '',
};

/** `id severity status violations` of each of dbt's tests. */
export const dbtTests = ({ rules }) =>
  rules
    .filter(({ id }) => id.startsWith('dbt.'))
    .map(({ id, dataset, severity, status, violations }) =>
      [id, dataset ?? '-', severity, status, violations].join(' '),
    )
    .sort();
