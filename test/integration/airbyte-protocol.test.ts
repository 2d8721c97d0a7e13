// The protocol, spoken by a scripted connector.
import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { airbyteRunner } from '../../src/adapters/runners/connector/airbyte/runner.js';
import { runnerConformance } from '../../src/conformance/index.js';
import { RUNNERS } from '../../src/core/model/runners.js';
import { runsLogs } from '../../src/index.js';
import {
  catalog,
  log,
  message,
  record,
  SECRET_TEXT,
  SOURCE,
  scriptOf,
  sourceSite,
  spec,
  state,
  stateOf,
  status,
  stream,
  withAirbyte,
} from '../support/airbyte.js';
import { AT, counts, ID, KEY, localAt, NOTE } from '../support/landing.js';
import { isRunning } from '../support/singer.js';

const BIG = '9007199254740993';
const row = (id, day = id, note = 'private-value') => ({ id, note, at: `2024-01-0${day}T00:00:00Z` });
const appending = (more) => withAirbyte({ mode: 'incremental_append', schema: [ID, NOTE, AT], ...more });
const configured = (place) => JSON.parse(place.given().catalog).streams;

/** The streams `t` and `u`, each with an expose. A row without a note refuses its load. */
function twoStreams(more) {
  const schema = [KEY, { ...NOTE, required: true }, AT];
  const contract = withAirbyte({ schema, quality: { onError: 'abort_run' }, ...more });
  contract.exposes.push({ ...contract.exposes[0], exposeId: 'u', binding: localAt('u.parquet') });
  return contract;
}

describe('conformance', () => {
  const fixture = {
    source: { kind: 'shop', mode: 'incremental_append', cursor_field: 'at', streams: ['t'] },
    options: { executable: SOURCE },
    schema: [KEY, NOTE, AT],
    rows: [1, 2].map((id) => ({ ...row(id), at: `2024-01-0${id} 00:00:00` })),
    files: { 'source.json': JSON.stringify(scriptOf({ read: record(row(1)) + record(row(2)) + state({ day: 2 }) })) },
    variables: { PATH: dirname(process.execPath) },
  };
  for (const { name, run } of runnerConformance(airbyteRunner, fixture)) it(name, run);

  it('declares what validate says of it', () => {
    expect(airbyteRunner.declaredCapabilities).toEqual(RUNNERS.find(({ name }) => name === 'airbyte').capabilities);
  });
});

describe('state', () => {
  it('is kept as text, and a row that is repeated lands once with every digit', async () => {
    const price = { name: 'price', type: 'decimal(38,10)' };
    const place = sourceSite(appending({ schema: [ID, NOTE, AT, price] }), {
      discover: catalog(stream('t', {}, { price: { type: 'number' } })),
    });
    const exact = record(`{"id":${BIG},"note":"a","at":"2024-01-02T00:00:00Z","price":12345678901234567.0123456789}`);
    expect(counts(await place.run(record(row(1)) + state({ n: 1 }) + exact + state(`{"n": ${BIG}}`)))).toEqual([
      2, 2, 0, 0,
    ]);
    expect(place.calls().map(({ verb }) => verb)).toEqual(['spec', 'check', 'discover', 'read']);
    expect(place.given().state).toBeUndefined();
    expect(configured(place)).toMatchObject([
      { stream: { name: 't' }, sync_mode: 'incremental', cursor_field: ['at'] },
    ]);

    expect(counts(await place.run(exact + record(row(3)) + record(row(4), 'other')))).toEqual([2, 1, 0, 1]);
    const saved = `[{"type":"STREAM","stream":${stateOf(`{"n": ${BIG}}`)}}]`;
    expect(place.given().state).toBe(saved);
    expect(await place.rows('out.parquet', 'id, price::varchar')).toEqual([
      ['1', null],
      ['3', null],
      [BIG, '12345678901234567.0123456789'],
    ]);

    await place.run(record(row(1)) + state({ n: 0 }), { from: '2024-01-01', to: '2024-01-02' });
    expect(place.given().state).toBeUndefined();
    await place.run({ read: { output: record(row(4)) + state({ n: 4 }), exit: 1 } });
    expect(counts(await place.run(record(row('x', 9)) + state({ n: 9 })))).toEqual([1, 0, 1, 0]);
    await place.run();
    expect(place.given().state).toBe(saved);
    expect(counts(await place.run(record(row(5)), { fullRefresh: true }))).toEqual([1, 1, 0, 0]);
    expect(place.given().state).toBeUndefined();
  });

  it('of the oldest form is given back bare', async () => {
    const place = sourceSite(appending({ mode: 'incremental_dedup', schema: [KEY, NOTE, AT] }));
    await place.run(record(row(1)) + message('STATE', 'state', `{"data":{"n":${BIG}}}`));
    await place.run(record(row(1, 2, 'new')));
    expect(place.given().state).toBe(`{"n":${BIG}}`);
    expect(await place.rows('out.parquet', 'id, note')).toEqual([['1', 'new']]);
  });

  it('is not used where the connector follows another column than the contract', async () => {
    const discover = catalog(stream('t', { source_defined_cursor: true, default_cursor_field: ['id'] }));
    const place = sourceSite(appending(), { discover });
    await place.run(record(row(1)) + state({ n: 1 }));
    const run = await place.run(record(row(1)) + record(row(2)));
    expect(counts(run)).toEqual([2, 1, 0, 1]);
    expect(run.warnings.join()).toMatch(/reads all of t.*only by id/);
    expect([place.given().state, configured(place)[0].sync_mode]).toEqual([undefined, 'full_refresh']);
  });
});

describe('a log of changes', () => {
  const marks = { _ab_cdc_deleted_at: { type: 'string' }, _ab_cdc_lsn: { type: 'number' } };
  const logged = (name) => stream(name, { source_defined_cursor: true, namespace: 'public' }, marks);
  const change = (values, name = 't') => record({ _ab_cdc_lsn: 1, _ab_cdc_deleted_at: null, ...values }, name);
  const removal = (id, name) => change({ id, note: null, at: null, _ab_cdc_deleted_at: '2024-02-01T00:00:00Z' }, name);
  const shared = (lsn, ...names) =>
    `{"shared_state":{"lsn":${lsn}},"stream_states":[${names.map((name) => stateOf({}, name))}]}`;
  const global = (...parts) => message('STATE', 'state', `{"type":"GLOBAL","global":${shared(...parts)}}`);

  it.each([
    ['cdc', {}],
    ['incremental_merge', { watermark: { strategy: 'lsn' } }],
  ])('is merged by key in its order, in the mode %s', async (mode, source) => {
    const place = sourceSite(withAirbyte({ mode, schema: [KEY, NOTE, AT], source }), {
      discover: catalog(logged('t')),
    });
    await place.run([1, 2, 3].map((id) => change(row(id))).join('') + global(1, 't'));
    const changes = [change(row(1, 1, 'early')), change(row(2, 5)), removal(2), removal(3), change(row(3, 6, 'back'))];
    expect(await place.run(changes.join('') + global(2, 't'))).toMatchObject({ state: 'succeeded' });
    expect((await place.rows()).map((values) => values.slice(0, -1))).toEqual([
      ['1', 'early'],
      ['3', 'back'],
    ]);
    expect(await place.run({ discover: catalog(stream()) })).toMatchObject({ error_code: 'unsupported-source' });
  });

  it('goes on from the oldest shared state when one stream failed to land, and reads a new stream from its start', async () => {
    const place = sourceSite(twoStreams({ mode: 'cdc' }), { discover: catalog(logged('t'), logged('u'), logged('v')) });
    await place.run(change(row(1)) + change(row(1), 'u') + global(BIG, 't', 'u', 'v'));
    const later = change(row(2)) + removal(1);
    expect((await place.run(later + change(row(2, 2, null), 'u') + global(2, 't', 'u'))).state).toBe('failed');
    expect((await place.run(later + change(row(2), 'u') + global(3, 't', 'u'))).state).toBe('succeeded');
    expect(place.given().state).toBe(`[{"type":"GLOBAL","global":${shared(BIG, 't', 'u')}}]`);
    expect([await place.rows('out.parquet', 'id'), await place.rows('u.parquet', 'id')]).toEqual([
      [['2']],
      [['1'], ['2']],
    ]);
    await place.run();
    expect(place.given().state).toContain('"lsn":3');
  });
});

it('tells streams of one name apart by their schema, and warns of values that the connector dropped', async () => {
  const discover = catalog(...['a', 'b'].map((namespace) => stream('t', { namespace })));
  const place = sourceSite(withAirbyte({ schema: [ID, NOTE, AT], source: { connection: { schema: 'b' } } }), {
    discover,
  });
  const meta = ',"meta":{"changes":[{"field":"note","change":"NULLED","reason":"SOURCE_FIELD_SIZE_LIMITATION"}]}';
  const run = await place.run(record(row(1), 't', ',"namespace":"a"') + record(row(2), 't', `,"namespace":"b"${meta}`));
  expect(configured(place)).toMatchObject([{ stream: { namespace: 'b' }, sync_mode: 'full_refresh' }]);
  expect(await place.rows('out.parquet', 'id')).toEqual([['2']]);
  expect(run.warnings.join()).toContain('nulled values of t.note');
});

it('holds the discovered columns to the schema policy', async () => {
  const place = sourceSite(withAirbyte({ schema: [ID, NOTE, AT], schemaEvolution: { policy: 'strict' } }));
  expect((await place.run(record(row(1)))).state).toBe('succeeded');
  const run = await place.run({
    discover: catalog(stream('t', {}, { extra: { type: 'string' } })),
    read: record(row(2)),
  });
  expect(run).toMatchObject({ error_code: 'load-refused', error: expect.stringContaining('extra') });
});

describe('a connector that', () => {
  const PIN = 'c0rrect-horse';
  const said = log(`the last line, with ${PIN}`);
  const more = record(row(2)) + state({ n: 2 }) + said;
  const error = (failure_type) =>
    message('TRACE', 'trace', { type: 'ERROR', error: { message: `No entry for ${PIN}`, failure_type } });
  const failed = message('CONNECTION_STATUS', 'connectionStatus', { status: 'FAILED', message: `No entry for ${PIN}` });
  const read = (output, rest) => ({ read: { output: more + output, ending: 'leave', ...rest } });

  it.each([
    ['fails its check and exits with 0', { check: said + failed }, 'connection-failed', /No entry for \*\*\*/],
    ['does not answer its check', { check: said }, 'runner-failed', /without a CONNECTION_STATUS/],
    ['traces an error and exits with 0', read(error('system_error')), 'runner-failed', /No entry for \*\*\*/],
    ['blames its settings', read(error('config_error'), { exit: 1 }), 'invalid-config', /No entry for \*\*\*/],
    ['leaves a stream incomplete', read(status('INCOMPLETE')), 'runner-failed', /did not complete t/],
    ['starts a stream and never ends it', read(status('STARTED')), 'runner-failed', /did not complete t/],
    [
      'prints a state without one',
      read(message('STATE', 'state', { type: 'STREAM' })),
      'runner-failed',
      /without a state/,
    ],
    ['prints garbage', read('Welcome!\n'), 'runner-failed', /no message of its protocol/],
    ['crashes', read('', { ending: 'crash' }), 'runner-failed', /SIGKILL/],
    ['hangs', read('', { ending: 'hang' }), 'timeout', /wrote nothing for 3 s/],
  ])('%s fails the run with its last lines, and leaves nothing', async (_, fault, code, words) => {
    const airbyte = { executable: SOURCE, ...(code === 'timeout' && { silence_seconds: 3 }) };
    const contract = appending({ airbyte, source: { connection: { pin: '{{ env.CODE }}' } } });
    const place = sourceSite(contract, { spec: spec({ pin: SECRET_TEXT }) }, { CODE: PIN });
    const run = await place.run(fault);
    expect(run).toMatchObject({ error_code: code, error: expect.stringMatching(words) });
    expect(run.error).toContain('the last line');
    expect(JSON.stringify([run, await runsLogs('c.yaml', place.context)])).not.toMatch(/c0rrect|private-value/);
    expect(
      place
        .calls()
        .flatMap(({ processes }) => processes)
        .filter(isRunning),
    ).toEqual([]);
    expect([`${place.cwd}/out.parquet`, ...place.calls().flatMap(({ paths }) => paths)].filter(existsSync)).toEqual([]);
  });

  it('reads without a word fails the run', async () => {
    expect((await sourceSite(appending()).run('')).error).toContain('ended without a message');
  });
});

describe('a connector that changes its settings', () => {
  const control = (pin) =>
    message('CONTROL', 'control', { type: 'CONNECTOR_CONFIG', connectorConfig: { config: { pin } } }) +
    log(`Now ${pin}.`);
  const siteWith = (airbyte) =>
    sourceSite(
      withAirbyte({
        schema: [ID, NOTE, AT],
        airbyte: { executable: SOURCE, ...airbyte },
        source: { connection: { day: 1, secretRef: 'env://CODE' } },
      }),
      { spec: spec({ pin: SECRET_TEXT, day: {} }), read: record(row(1)) },
      { CODE: 'first-pin' },
    );

  it('gets them for the rest of the run, with a warning', async () => {
    const place = siteWith();
    const run = await place.run({ discover: control('second-pin') + catalog(stream()) });
    expect(JSON.parse(place.given().config)).toEqual({ day: 1, pin: 'second-pin' });
    expect(run.warnings.join()).toMatch(/changed its pin.*updates_file/);
    expect(JSON.stringify([run, await runsLogs('c.yaml', place.context)])).not.toContain('second-pin');
  });

  it('gets them from the updates_file even after a failure, until the contract gives another', async () => {
    const place = siteWith({ updates_file: 'kept.json' });
    await place.run({ read: { output: control('second-pin'), exit: 1 } });
    expect(readFileSync(`${place.cwd}/kept.json`, 'utf8')).not.toContain('first-pin');
    await place.run();
    expect(JSON.parse(place.given().config).pin).toBe('second-pin');
    place.context.variables.CODE = 'third-pin';
    await place.run();
    expect(JSON.parse(place.given().config).pin).toBe('third-pin');
  });
});
