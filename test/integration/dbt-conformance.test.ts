import { describe, it } from 'vitest';
import { dbtRunner } from '../../src/adapters/runners/build/dbt/runner.js';
import { minimalFixture, runnerConformance } from '../../src/conformance/index.js';
import { dbtBuild, inDuckDb, SHOP, WITH_DBT } from '../support/dbt.js';
import { needsInstalled } from '../support/servers/server.js';

describe.concurrent('on dbt-duckdb', () => {
  needsInstalled('metricflow');
  const fixture = {
    ...minimalFixture,
    build: dbtBuild({ model: 'rows', target: 'prod' }),
    binding: inDuckDb('shop/shop.duckdb', 'rows'),
    files: { ...SHOP, 'shop/models/rows.sql': "from (values (1, 'Ada'), (2, 'Bo'), (3, null)) as t (id, name)" },
    variables: WITH_DBT,
  };
  for (const { name, run } of runnerConformance(dbtRunner, fixture)) it(name, run);
});
