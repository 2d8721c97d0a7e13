// Real connectors.
import { describe, expect, it } from 'vitest';
import { withAirbyte } from '../support/airbyte.js';
import { fluidCli } from '../support/command.js';
import { counts, KEY, localAt, NOTE, site } from '../support/landing.js';
import { installed, needsInstalled, QUIET } from '../support/servers/server.js';

describe('source-faker', () => {
  needsInstalled('source_faker');

  it('is found by its kind, lands two streams, and resumes from their states', async () => {
    const source = {
      kind: 'faker',
      streams: ['users', 'products'],
      cursor_field: 'updated_at',
      connection: { count: '{{ env.COUNT }}', seed: 1, parallelism: 1, always_updated: false },
    };
    const schema = [KEY, { name: 'updated_at', type: 'timestamp' }];
    const contract = withAirbyte({
      mode: 'incremental_merge',
      source,
      schema,
      airbyte: {},
      schemaEvolution: { policy: 'evolve_safe' },
    });
    contract.exposes = source.streams.map((exposeId) => ({
      ...contract.exposes[0],
      exposeId,
      binding: localAt(`${exposeId}.parquet`),
    }));
    const place = site(contract, {}, { ...QUIET, PATH: installed('source_faker', 'bin'), COUNT: '5' });
    const first = await place.apply();
    expect([counts(first), first.unenforced]).toEqual([[10, 10, 0, 0], []]);
    expect(await place.rows('users.parquet', "id, email LIKE '%@%'")).toEqual(
      ['1', '2', '3', '4', '5'].map((id) => [id, true]),
    );
    expect(counts(await place.apply())).toEqual([0, 0, 0, 0]);
    expect(await place.rows('products.parquet', 'count(make)')).toEqual([['5']]);
  });
});

describe('source-file', () => {
  needsInstalled('source_file');
  const contract = withAirbyte({
    source: { kind: 'filesystem', connection: { uri: 'in.csv' }, reader: { options: { sep: ';' } } },
    schema: [KEY, NOTE, { name: 'price', type: 'decimal(30,10)' }],
    airbyte: { executable: installed('source_file', 'bin', 'source-file') },
  });

  it('lands a file with every digit, through the command', async () => {
    const place = site(contract, {
      'in.csv': 'id;note;price\n9007199254740993;NA;12345678901234567.0123456789;\n2;;\nx;é;1\n',
    });
    const { status, json, stderr } = fluidCli(place.cwd, ['apply', 'c.yaml', '--json'], { env: QUIET });
    expect([status, counts(json()), json().unenforced], stderr).toEqual([0, [3, 2, 1, 0], []]);
    expect(await place.rows('out.parquet', 'id, note, price::varchar')).toEqual([
      ['2', null, null],
      ['9007199254740993', 'NA', '12345678901234567.0123456789'],
    ]);
  });

  it('fails the run where its check fails', async () => {
    const run = await site(contract, {}, QUIET).apply();
    expect(run).toMatchObject({ state: 'failed', error: expect.stringMatching(/^source-file .*in\.csv/s) });
  });
});
