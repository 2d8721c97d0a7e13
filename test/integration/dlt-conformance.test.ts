import { describe, it } from 'vitest';
import { dltRunner } from '../../src/adapters/runners/connector/dlt/dlt-runner.js';
import { minimalFixture, runnerConformance } from '../../src/conformance/index.js';
import { DLT_VARIABLES } from '../support/dlt.js';
import { needsInstalled } from '../support/servers/server.js';

const MODULE = `
import dlt

@dlt.resource(primary_key="id")
def rows(ids=dlt.sources.incremental("id")):
    yield [{"id": 1, "name": "Ada"}, {"id": 2, "name": "Bo"}, {"id": 3, "name": None}]
`;

describe('the conformance suite, on a source that keeps a state', () => {
  needsInstalled('dlt');
  const fixture = {
    ...minimalFixture,
    source: { kind: 'people', mode: 'incremental_append', cursor_field: 'id' },
    options: { source_module: 'people.py' },
    files: { 'people.py': MODULE },
    variables: DLT_VARIABLES,
  };
  for (const { name, run } of runnerConformance(dltRunner, fixture)) it(name, run);
});
