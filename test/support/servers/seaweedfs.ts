import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { CreateBucketCommand, ListMultipartUploadsCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { onTestFinished } from 'vitest';
import { duringSuite, eventually, freePort, installed, needsInstalled, startProgram } from './server.js';

const KEYS = { accessKeyId: 'lake-reader', secretAccessKey: "lake/only+key's" };

/** Starts the store with two buckets: `lake`, and `open`, which anyone may read. */
async function startSeaweedFs(folder) {
  const identities = [
    {
      name: 'tests',
      credentials: [{ accessKey: KEYS.accessKeyId, secretKey: KEYS.secretAccessKey }],
      actions: ['Admin', 'Read', 'Write', 'List'],
    },
    { name: 'anonymous', actions: ['Read:open', 'List:open'] },
  ];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
  const names = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = new Set();
  while (ports.size < names.length) ports.add(await freePort());
  const url = `http://127.0.0.1:${[...ports][0]}`;
  const client = new S3Client({
    endpoint: url,
    region: 'us-east-1',
    credentials: KEYS,
    requestChecksumCalculation: 'WHEN_REQUIRED',
    forcePathStyle: true,
  });
  const send = (Bucket, Key, Body) =>
    client.send(new PutObjectCommand({ Bucket, Key, Body: Buffer.from(Body), ContentLength: Buffer.byteLength(Body) }));

  const stop = await startProgram(
    folder,
    [
      installed('seaweedfs', 'env', 'bin', 'weed'),
      ...['server', `-dir=${folder}`, '-ip=127.0.0.1', '-ip.bind=127.0.0.1', '-master.telemetry=false'],
      ...['-master.volumeSizeLimitMB=64', '-volume.max=50', '-s3', '-s3.port.iceberg=0', '-s3.config=s3.json'],
      ...[...ports].map((port, index) => `-${names[index]}=${port}`),
    ],
    { isReady: () => client.send(new CreateBucketCommand({ Bucket: 'lake' })) },
  );
  await client.send(new CreateBucketCommand({ Bucket: 'open' }));
  await eventually(() => send('lake', 'ready', 'yes'));

  /** Stores objects, given by key. */
  async function put(objects, bucket = 'lake') {
    const waiting = Object.entries(objects);
    const work = async () => {
      while (waiting.length > 0) await send(bucket, ...waiting.pop());
    };
    await Promise.all(Array.from({ length: 8 }, work));
  }

  return {
    stop: () => stop().finally(() => client.destroy()),
    url,
    put,
    /** The keys of the unfinished uploads. */
    async uploads(Prefix) {
      const { Uploads = [] } = await client.send(new ListMultipartUploadsCommand({ Bucket: 'lake', Prefix }));
      return Uploads.map(({ Key }) => Key);
    },
    env: {
      AWS_ACCESS_KEY_ID: KEYS.accessKeyId,
      AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey,
      AWS_ENDPOINT_URL: url,
      AWS_EC2_METADATA_DISABLED: 'true',
      FLUID_EXTENSION_DIR: installed('extensions'),
    },
  };
}

/** SeaweedFS, a store that speaks S3 and checks signatures: `url`, `put`, and the `env` that points a check at it. */
export function needsSeaweedFs(...others) {
  return duringSuite(needsInstalled('seaweedfs', 'extensions', ...others), startSeaweedFs);
}

/**
 * A way to a store that can go wrong, for one test. `meddle(request, response, reply)` is given the store's whole
 * reply. It answers in its place and returns true, or else the reply is passed on. `hold` can do the same before the
 * store is asked.
 */
export async function inFrontOf(store, meddle, hold = (_request, _response) => undefined) {
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await buffer(request).catch(() => undefined);
    if (body === undefined || (await hold(request, response))) return;
    const [answer] = await once(forward(`${store.url}${url}`, { method, headers }).end(body), 'response');
    const reply = { status: answer.statusCode, headers: answer.headers, body: await buffer(answer) };
    if (!(await meddle(request, response, reply))) response.writeHead(reply.status, reply.headers).end(reply.body);
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { ...store.env, AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}` };
}
