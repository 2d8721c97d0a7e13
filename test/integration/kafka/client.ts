// What the tests do to Kafka, as its other users would.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { Admin, Producer } from '@platformatic/kafka';
import { onTestFinished } from 'vitest';
import { BIN } from '../../support/command.js';
import { acquisition, ID, NOTE } from '../../support/landing.js';
import { eventually } from '../../support/servers/server.js';

export const fresh = (stem) => `${stem}_${randomBytes(4).toString('hex')}`;

const bytes = (value) =>
  value === null || value === undefined || Buffer.isBuffer(value)
    ? value
    : Buffer.from(typeof value === 'string' ? value : JSON.stringify(value));

function client(Kind, { brokers }, options = {}) {
  const made = new Kind({ clientId: 'tests', bootstrapBrokers: [brokers], retries: 30, retryDelay: 200, ...options });
  onTestFinished(() => made.close());
  return made;
}

/** A new topic. A message is its value, or `[key, value, partition]`. */
export async function topicOn(kafka, { partitions = 1, name = fresh('topic'), ...settings } = {}) {
  const admin = client(Admin, kafka);
  const configs = Object.entries(settings).map(([key, value]) => ({ name: key, value }));
  await eventually(() => admin.createTopics({ topics: [name], partitions, replicas: 1, configs }));
  const spelled = (messages) => ({
    messages: messages
      .map((each) => (Array.isArray(each) ? each : [undefined, each]))
      .map(([key, value, partition = 0]) => ({ topic: name, key: bytes(key), value: bytes(value), partition })),
  });
  return {
    name,
    admin,
    async send(...messages) {
      const producer = client(Producer, kafka);
      const most = Math.max(...spelled(messages).messages.map(({ partition }) => partition));
      await eventually(
        async () =>
          (await producer.metadata({ topics: [name], forceUpdate: true })).topics.get(name).partitionsCount > most,
      );
      // Where one partition is not ready, the client would send the others' messages again.
      for (let partition = 0; partition <= most; partition++) {
        const own = spelled(messages).messages.filter((each) => each.partition === partition);
        if (own.length > 0) await producer.send({ messages: own });
      }
    },
    /** Gives the transaction, still open. */
    async begin(...messages) {
      const transaction = await client(Producer, kafka, {
        idempotent: true,
        transactionalId: fresh('t'),
      }).beginTransaction();
      await transaction.send(spelled(messages));
      return transaction;
    },
    deleteBefore: (offset) => admin.deleteRecords({ topics: [{ name, partitions: [{ partition: 0, offset }] }] }),
  };
}

/** Registers an Avro schema, and gives what goes before each message's bytes. */
export async function register({ registry }, subject, schema, references = []) {
  const reply = await fetch(`${registry}/subjects/${subject}/versions`, {
    method: 'POST',
    headers: { 'content-type': 'application/vnd.schemaregistry.v1+json' },
    body: JSON.stringify({ schema: JSON.stringify(schema), references }),
  });
  if (!reply.ok) throw new Error(await reply.text());
  const head = Buffer.alloc(5);
  head.writeUInt32BE((await reply.json()).id, 1);
  return head;
}

/** A product whose build lands a topic. */
export function fromTopic({ brokers }, topic, { options, connection, schema = [ID, NOTE], ...rest } = {}) {
  return acquisition({
    ...{ schema, mode: 'streaming', build: { engine: 'kafka-connect' }, 'kafka-connect': options },
    source: { kind: 'kafka', connection: { bootstrap_servers: brokers, ...connection }, streams: [topic] },
    ...rest,
  });
}

/** The built command, beside the test. */
export function startFluid({ cwd, context }, ...args) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...process.env, ...context.variables } });
  const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]).then(
    ([[status], ...output]) => ({ status, output: output.join('') }),
  );
  onTestFinished(() => void child.kill('SIGKILL'));
  return { ended, kill: (signal) => child.kill(signal) && ended };
}

export const connectAt = async ({ connect }, path, method = 'GET') =>
  (await fetch(connect + path, { method })).json().catch(() => undefined);
