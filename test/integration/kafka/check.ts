import { expect, it } from 'vitest';
import { check, doctor } from '../../../src/index.js';
import { column, fluid, odcs, workspace } from '../../support/workspace.js';
import { register, startFluid, topicOn } from './client.js';

const unmet = ({ rules }) =>
  rules.filter(({ status }) => status !== 'passed').map(({ kind, violations }) => [kind, violations]);

export function testCheck(kafka) {
  it('reads the last messages of a topic, says which, and takes one that cannot be decoded for a bad row', async () => {
    const topic = await topicOn(kafka, { partitions: 2 });
    await topic.send('garbage', { id: null }, { id: 1 }, ['k', null], [undefined, { id: 2 }, 1]);
    const servers = [{ server: 'events', type: 'kafka', host: kafka.brokers, format: 'json' }];
    const cwd = workspace({
      'c.yaml': odcs([column('id', 'integer', { required: true })], { physicalName: topic.name }, { servers }),
    });
    const all = await check('c.yaml', { cwd });
    expect(unmet(all)).toEqual([
      ['malformed-row', 1],
      ['required', 1],
    ]);
    expect(all.warnings[0].message).toMatch(/Read 5 messages.*1 tombstone.*partition 0, offset 0/);
    expect((await doctor('c.yaml', { cwd })).servers).toMatchObject([
      { problem: null, datasets: [{ status: 'found' }] },
    ]);
    const { status, output } = await startFluid({ cwd, context: {} }, 'check', 'c.yaml', '--messages', '3').ended;
    expect([status, output]).toEqual([
      0,
      expect.stringMatching(/2 to 3 of partition 0, 0 to 0 of partition 1.*2 offsets before/s),
    ]);
  });

  it('reads Avro from the topic of a FLUID binding, and refuses one that is not there', async () => {
    const topic = await topicOn(kafka);
    const head = await register(kafka, topic.name, {
      type: 'record',
      name: 'R',
      fields: [{ name: 'id', type: 'long' }],
    });
    await topic.send(...[2, 4, 4].map((byte) => Buffer.concat([head, Buffer.from([byte])])));
    const checkAt = (name) => {
      const properties = { bootstrap_servers: kafka.brokers, schema_registry_url: kafka.registry };
      const binding = { platform: 'kafka', format: 'kafka_topic', location: { topic: name }, properties };
      return check('c.yaml', {
        cwd: workspace({ 'c.yaml': fluid([{ name: 'id', type: 'bigint', tags: ['primary-key'] }], {}, { binding }) }),
      });
    };
    expect(unmet(await checkAt(topic.name))).toEqual([['primaryKey', 1]]);
    await expect(checkAt('nowhere')).rejects.toMatchObject({ code: 'unknown-name' });
  });
}
