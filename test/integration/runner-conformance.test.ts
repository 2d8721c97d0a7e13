import { describe, expect, it } from 'vitest';
import { minimalFixture, runnerConformance } from '../../src/conformance/index.js';
import { createServices } from '../../src/wiring.js';

const builtIn = await createServices({ cwd: '.', variables: {} }).openRunner('duckdb');
const files = { ...minimalFixture, source: { ...minimalFixture.source, kind: 'filesystem' } };
const incremental = { ...files, source: { ...files.source, mode: 'incremental_append', cursor_field: 'id' } };

describe.each([files, incremental])('in $source.mode', (fixture) => {
  for (const { name, run } of runnerConformance(builtIn, fixture)) it(name, run);
});

describe('the suite', () => {
  let calls = 0;
  const done = ({ runId }) => ({ runId, state: 'succeeded' });
  const deliver = (context) => context.land('rows', { batches: [minimalFixture.rows.map((record) => ({ record }))] });
  const sound = {
    ...builtIn,
    name: 'own',
    plan: async () => ({ reads: [{ stream: 'rows', from: 'memory' }] }),
    run: (context) => deliver(context).then(() => done(context)),
    fingerprint: async () => ({ rows: [{ name: 'id', type: null }] }),
  };

  it.each([
    ['has a name', { declaredCapabilities: [] }],
    ['has a name', { declaredModes: ['cloud'] }],
    ['plans the same', { plan: async () => ({ reads: [{ stream: 'rows', from: `${calls++}` }] }) }],
    ['plans the same', { plan: async (context) => context.source.login() }],
    ['lands the rows', { run: (context) => sound.run({ ...context, runId: 'other' }) }],
    ['lands the rows', { run: async (context) => done(context) }],
    ['gives the same fingerprint', { fingerprint: async () => ({ rows: [{ name: `${calls++}`, type: null }] }) }],
    ['has lineage', { plan: async () => ({ reads: [] }) }],
    ['replays', { replay: async (context) => done(context) }],
    ['ends at a delivery', { run: (context) => sound.run(context).catch(() => done(context)) }],
  ])('fails "%s" for a runner that breaks it, and passes it for one that does not', async (sentence, fault) => {
    const check = (runner) => runnerConformance(runner).find(({ name }) => name.startsWith(`own ${sentence}`));
    await check({ ...sound, replay: sound.run }).run();
    await expect(check({ ...sound, replay: sound.run, ...fault }).run()).rejects.toMatchObject({
      code: 'ERR_ASSERTION',
    });
  });
});
