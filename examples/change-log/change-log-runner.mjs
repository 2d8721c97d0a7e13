// A runner for a file of changes that only grows. Each line is {"op": "upsert" | "delete", "record": {…}}.
// The checkpoint is the number of bytes that have landed, so a run that dies goes on from its last batch.
import { open } from 'node:fs/promises';
import { FluidError } from 'fluid-contracts/api';

const NEWLINE = 10;

async function openLog(context) {
  const written = context.source.setting('uri');
  if (written === undefined) throw new FluidError('usage', 'A change log needs connection.uri.');
  return open(await context.resolvePath(written)).catch((cause) => {
    throw new FluidError('unreadable-file', `Cannot read ${context.source.written.uri}.`, { cause });
  });
}

/** The message quotes nothing of the line, which may hold personal data. */
function parseChange(line, offset) {
  try {
    const { op, record } = JSON.parse(line);
    if (['upsert', 'delete'].includes(op) && record?.constructor === Object) return { op, record, sequence: offset };
  } catch {}
  throw new FluidError('unreadable-file', `The line at byte ${offset} of the change log is not a change.`);
}

/** Each change from a byte on, with the byte after it. A last line without its end is still being written. */
async function* changesFrom(context, start) {
  const log = await openLog(context);
  try {
    if ((await log.stat()).size < start)
      throw new FluidError('load-refused', 'The change log has shrunk. Load it again with --full-refresh.');
    let offset = start;
    let unread = Buffer.alloc(0);
    for await (const chunk of log.createReadStream({ start, autoClose: false })) {
      unread = Buffer.concat([unread, chunk]);
      for (let end = unread.indexOf(NEWLINE); end >= 0; end = unread.indexOf(NEWLINE)) {
        const change = parseChange(unread.toString('utf8', 0, end), offset);
        offset += end + 1;
        unread = unread.subarray(end + 1);
        yield { change, next: offset };
      }
    }
  } finally {
    await log.close();
  }
}

function onlyStream({ streams }) {
  if (streams.length === 1) return streams[0];
  throw new FluidError('usage', 'A change log feeds one stream.');
}

async function run(context) {
  const stream = onlyStream(context);
  const batchSize = Number(context.source.setting('batchSize') ?? 1000);
  let offset = stream.checkpoint?.offset ?? 0;
  let batch = [];
  // A batch of deletes shows only the key, so the columns are stated.
  const land = () => context.land(stream.name, { batches: [batch], fields: stream.columns }, { offset });
  for await (const { change, next } of changesFrom(context, offset)) {
    if (batch.length >= batchSize) {
      await land();
      batch = [];
    }
    batch.push(change);
    offset = next;
  }
  await land();
  context.log('info', `Read the change log up to byte ${offset}.`);
  return { runId: context.runId, state: 'succeeded' };
}

/** @type {import('fluid-contracts/api').Runner} */
export const changeLogRunner = {
  name: 'change-log',
  declaredCapabilities: ['incremental_merge', 'cdc', 'at_least_once', 'exactly_once'],
  declaredModes: ['embedded'],
  async plan(context) {
    return { reads: [{ stream: onlyStream(context).name, from: `the changes in ${context.source.written.uri}` }] };
  },
  run,
  // The context of a replay has the checkpoint from which the earlier run started.
  replay: run,
  async fingerprint(context) {
    const { name, columns } = onlyStream(context);
    return { [name]: columns };
  },
};
