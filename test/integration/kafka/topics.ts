import { expect, it } from 'vitest';
import { runnerConformance } from '../../../src/conformance/index.js';
import { dlqList } from '../../../src/index.js';
import { createServices } from '../../../src/wiring.js';
import { AT, counts, ID, KEY, NOTE, site } from '../../support/landing.js';
import { KAFKA_PASSWORD } from '../../support/servers/kafka.js';
import { eventually } from '../../support/servers/server.js';
import { fromTopic, register, startFluid, topicOn } from './client.js';

const runner = await createServices({ cwd: '.', variables: {} }).openRunner('kafka-connect');
const row = (id, note = 'x') => ({ id, note });
const idsIn = async (product) => (await product.rows('out.parquet', 'id')).map(([id]) => Number(id));

/** Avro's zigzag encoding, written out so that no library stands on both sides. */
function long(value) {
  const out = [];
  let rest = BigInt.asUintN(64, (BigInt(value) << 1n) ^ (BigInt(value) >> 63n));
  for (; rest > 127n; rest >>= 7n) out.push(Number(rest & 127n) | 128);
  return Buffer.from([...out, Number(rest)]);
}
const sized = (bytes) => Buffer.concat([long(bytes.length), bytes]);

export function testTopics(kafka) {
  it('passes the conformance suite, in batches of two', async () => {
    const topic = await topicOn(kafka, { partitions: 2 });
    const rows = [1, 2, 3, 4, 5].map((id) => row(id));
    await topic.send(...rows.map((each) => [undefined, each, each.id % 2]));
    const source = { kind: 'kafka', mode: 'streaming', connection: { host: kafka.brokers }, streams: [topic.name] };
    for (const { run } of runnerConformance(runner, { source, options: { batch_size: 2 }, schema: [ID, NOTE], rows }))
      await run();
  });

  it('lands plain JSON exactly, in each codec, by the built command', async () => {
    const topics = [];
    for (const [index, codec] of ['gzip', 'snappy', 'lz4', 'zstd'].entries()) {
      const topic = await topicOn(kafka, { 'compression.type': codec });
      const long = 'é'.repeat(100_000);
      await topic.send(
        `{"id": 900719925474099${index + 3},\n "total": 12345678901234567890.123456789, "note": "${long}"}`,
      );
      topics.push(topic.name);
    }
    const schema = [KEY, { name: 'total', type: 'decimal(38,9)' }, NOTE];
    const source = { kind: 'kafka', connection: { host: kafka.brokers }, streams: topics };
    const product = site(fromTopic(kafka, '', { schema, source }));
    expect(await startFluid(product, 'apply', 'c.yaml').ended).toMatchObject({
      status: 0,
      output: expect.not.stringMatching(/Warning/),
    });
    expect(await product.rows('out.parquet', 'id, total::text, length(note)::int')).toEqual(
      [3, 4, 5, 6].map((last) => [`900719925474099${last}`, '12345678901234567890.123456789', 100_000]),
    );
  });

  it("lands Avro by the registry's schemas, with references, logical types and a later version", async () => {
    const topic = await topicOn(kafka);
    const state = { type: 'enum', name: 'State', namespace: 'shop', symbols: ['open', 'paid'] };
    await register(kafka, `${topic.name}-state`, state);
    const fields = [
      { name: 'id', type: 'long' },
      { name: 'total', type: { type: 'bytes', logicalType: 'decimal', precision: 30, scale: 4 } },
      { name: 'at', type: ['null', { type: 'long', logicalType: 'timestamp-micros' }], default: null },
      { name: 'day', type: { type: 'int', logicalType: 'date' } },
      { name: 'state', type: 'shop.State' },
    ];
    const references = [{ name: 'shop.State', subject: `${topic.name}-state`, version: 1 }];
    const version = (more) =>
      register(
        kafka,
        `${topic.name}-value`,
        { type: 'record', name: 'Order', fields: [...fields, ...more] },
        references,
      );
    const total = sized(Buffer.from('f2a9c8a3f1b2c3d4e5', 'hex'));
    await topic.send(
      Buffer.concat([await version([]), long(-(2n ** 63n)), total, long(1), long(-1), long(-1), long(1)]),
      Buffer.concat([
        await version([{ name: 'note', type: 'string', default: '' }]),
        ...[long(2n ** 53n + 1n), sized(Buffer.from([5])), long(0), long(19724), long(0), sized(Buffer.from('né'))],
      ]),
    );
    const schema = [
      ID,
      { name: 'total', type: 'decimal(30,4)' },
      AT,
      { name: 'day', type: 'date' },
      { name: 'state', type: 'string' },
      NOTE,
    ];
    const without = await site(fromTopic(kafka, topic.name, { schema })).apply();
    expect(without.error).toContain('schema_registry.url');
    const product = site(
      fromTopic(kafka, topic.name, { schema, options: { schema_registry: { url: kafka.registry } } }),
    );
    expect(counts(await product.apply())).toEqual([2, 2, 0, 0]);
    const unscaled = String(BigInt.asIntN(72, 0xf2a9c8a3f1b2c3d4e5n));
    expect(await product.rows('out.parquet', 'id, total::text, epoch_us("at"), day::text, state, note')).toEqual([
      ['-9223372036854775808', `${unscaled.slice(0, -4)}.${unscaled.slice(-4)}`, '-1', '1969-12-31', 'paid', null],
      ['9007199254740993', '0.0005', null, '2024-01-02', 'open', 'né'],
    ]);
  });

  it('lands only what transactions have committed, and is not caught up while one is open', async () => {
    const topic = await topicOn(kafka);
    const product = site(fromTopic(kafka, topic.name));
    await (await topic.begin(row(1))).commit();
    await (await topic.begin(row(2), row(3))).abort();
    expect(counts(await product.apply())).toEqual([1, 1, 0, 0]);
    const open = await topic.begin(row(4));
    await topic.send(row(5));
    product.write('c.yaml', fromTopic(kafka, topic.name, { options: { wait_seconds: 0.3 } }));
    expect((await product.apply()).error).toContain('a transaction may still be open');
    product.write('c.yaml', fromTopic(kafka, topic.name));
    await open.commit();
    expect(counts(await product.apply())).toEqual([2, 2, 0, 0]);
    expect(await idsIn(product)).toEqual([1, 4, 5]);
  });

  it('merges a compacted topic by key, and deletes at a tombstone', async () => {
    const settings = { 'cleanup.policy': 'compact', 'segment.ms': '1', 'min.cleanable.dirty.ratio': '0' };
    const topic = await topicOn(kafka, settings);
    const schema = [KEY, { ...NOTE, required: true }, { name: '_kafka_offset', type: 'bigint' }];
    const product = site(fromTopic(kafka, topic.name, { schema }));
    await topic.send(['1', row(1, 'a')], ['2', row(2, 'a')], [{ id: 3 }, row(3, 'a')]);
    expect(counts(await product.apply())).toEqual([3, 3, 0, 0]);
    await topic.send(['1', row(1, 'b')], ['2', null], ['1', row(1, 'c')]);
    await topic.send([{ id: 3 }, null]);
    await eventually(async () => {
      await topic.send(['9', null]);
      const { records_read, streams } = await site(fromTopic(kafka, topic.name)).apply();
      return streams[0].state === 'succeeded' && records_read === 1;
    });
    expect((await product.apply()).error).toBeFalsy();
    expect(await product.rows()).toEqual([['1', 'c', '5']]);
  });

  it("fails while Debezium's last event of a row lacks a value, and at a TRUNCATE that would take other streams' rows", async () => {
    const struct = (field, ...fields) => ({ type: 'struct', field, fields });
    const columns = [
      { type: 'int64', field: 'id' },
      { type: 'string', field: 'note' },
    ];
    const schema = struct('', struct('before', ...columns), struct('after', ...columns), struct('source'), {
      type: 'string',
      field: 'op',
    });
    const event = (op, after = null) => ({ schema, payload: { op, before: null, after, source: {} } });
    const [one, other] = [await topicOn(kafka), await topicOn(kafka)];
    const source = { kind: 'kafka', connection: { host: kafka.brokers }, streams: [one.name, other.name] };
    const product = site(fromTopic(kafka, '', { schema: [KEY, NOTE], mode: 'cdc', source }));
    await other.send(event('c', row(2)));
    await one.send(event('c', row(1, 'large')), event('u', row(1, '__debezium_unavailable_value')));
    for (const _ of [1, 2]) expect((await product.apply()).error).toMatch(/1 row .*REPLICA IDENTITY FULL/);
    expect(await product.rows()).toEqual([
      ['1', 'large'],
      ['2', 'x'],
    ]);
    await one.send(event('u', row(1, 'whole')));
    expect(counts(await product.apply())).toEqual([1, 1, 0, 0]);

    await one.send(event('t'), event('c', row(3)));
    expect((await product.apply()).error).toMatch(/also holds the rows of other streams.*--full-refresh/);
    expect(await idsIn(product)).toEqual([1, 2]);
    await product.apply({ fullRefresh: true });
    expect(await idsIn(product)).toEqual([2, 3]);
  });

  it('takes a message that cannot be decoded to the DLQ, and stops at a delete that it cannot apply', async () => {
    const topic = await topicOn(kafka);
    const contract = (more) => fromTopic(kafka, topic.name, { schema: [KEY, NOTE], ...more });
    const product = site(contract({ quality: { onError: 'abort_run' } }));
    await topic.send('[{"id": 3}]', row(1), '{"id": 2,\n"note": "private', Buffer.from([0xff]), row(4));
    const refused = await product.apply();
    expect(refused.error).toContain('abort_run');
    expect(JSON.stringify(refused)).not.toContain('private');
    product.write('c.yaml', contract());
    expect(counts(await product.apply())).toEqual([5, 2, 3, 0]);

    await topic.send([{ other: 1 }, null]);
    for (const _ of [1, 2]) expect((await product.apply()).error).toMatch(/partition 0, offset 5 /);
    await topic.send(Buffer.alloc(5));
    product.write('c.yaml', contract({ options: { skip_undecodable: true } }));
    expect(counts(await product.apply())).toEqual([2, 0, 2, 0]);
    expect(await idsIn(product)).toEqual([1, 4]);
    const entries = await dlqList('c.yaml', product.context);
    expect(entries.map(({ malformed }) => malformed.text.replace(/ \(.*\)/, '')).sort()).toEqual([
      'partition 0, offset 0: [{"id": 3}]',
      'partition 0, offset 2: {"id": 2,\\x0a"note": "private',
      'partition 0, offset 3: \\xff',
      'partition 0, offset 5: {"other":1}',
      `partition 0, offset 6: ${'\\x00'.repeat(5)}`,
    ]);
  });

  it('is refused after messages were lost to retention, or when it was made anew', async () => {
    const topic = await topicOn(kafka);
    const product = site(fromTopic(kafka, topic.name));
    await topic.send(row(1));
    await product.apply();
    await topic.send(row(2), row(3), row(4));
    await topic.deleteBefore(3n);
    expect((await product.apply()).error).toMatch(/offsets 1 to 2 .* deleted before they were read.*--full-refresh/);
    product.write('c.yaml', fromTopic(kafka, topic.name, { options: { accept_gaps: true } }));
    await product.apply();
    expect(await idsIn(product)).toEqual([1, 4]);

    product.write('c.yaml', fromTopic(kafka, topic.name));
    await topic.admin.deleteTopics({ topics: [topic.name] });
    await (await topicOn(kafka, { name: topic.name })).send(...[5, 6, 7, 8, 9].map((id) => row(id)));
    expect((await product.apply()).error).toMatch(/made anew.*--full-refresh/);
    await product.apply({ fullRefresh: true });
    expect(counts(await product.apply())).toEqual([0, 0, 0, 0]);
    expect(await idsIn(product)).toEqual([5, 6, 7, 8, 9]);
  });

  it('is followed into a new partition until Ctrl-C, which ends the run well', async () => {
    const topic = await topicOn(kafka);
    const product = site(fromTopic(kafka, topic.name));
    await topic.send(row(1));
    const following = startFluid(product, 'apply', 'c.yaml', '--follow');
    await eventually(async () => (await idsIn(product)).length === 1);
    await topic.admin.createPartitions({ topics: [{ name: topic.name, count: 2, assignments: null }] });
    await topic.send([undefined, row(2), 1], row(3));
    await eventually(async () => (await idsIn(product)).length === 3);
    expect(await following.kill('SIGINT')).toMatchObject({ status: 0 });
    expect(counts(await product.apply())).toEqual([0, 0, 0, 0]);
  });

  it('is read over TLS with PLAIN or SCRAM, and not with a wrong password or an unknown authority', async () => {
    const topic = await topicOn(kafka);
    await topic.send(row(1));
    const apply = (more, PASSWORD = KAFKA_PASSWORD) => {
      const login = { bootstrap_servers: kafka.secureBrokers, user: 'reader', secretRef: 'env://PASSWORD' };
      const connection = { ...login, ssl_ca: kafka.certificate, ...more };
      return site(fromTopic(kafka, topic.name, { connection }), {}, { PASSWORD }).apply();
    };
    for (const sasl_mechanism of ['PLAIN', 'SCRAM-SHA-512']) {
      expect(counts(await apply({ sasl_mechanism }))).toEqual([1, 1, 0, 0]);
      const refused = await apply({ sasl_mechanism }, 'a-wrong-one');
      expect(refused.error).toMatch(/authentication failed/i);
      expect(JSON.stringify(refused)).not.toContain('a-wrong-one');
    }
    expect((await apply({ ssl_ca: undefined })).error).toMatch(/self-signed/);
  });
}
