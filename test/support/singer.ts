// Builds that run the scripted tap.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { acquisition, site } from './landing.js';

export const TAP = resolve('test/support/scripted-tap.cjs');
export const WITH_NODE = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };

const PROPERTIES = { id: { type: 'integer' }, note: { type: ['string', 'null'] } };

export const entry = (id, facts = {}, more = {}) => ({
  tap_stream_id: id,
  stream: id,
  schema: { properties: PROPERTIES },
  metadata: [{ breadcrumb: [], metadata: facts }],
  ...more,
});
const text = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
export const schemaOf = (stream = 't', properties = PROPERTIES) =>
  `${JSON.stringify({ type: 'SCHEMA', stream, schema: { properties } })}\n`;
export const record = (row, stream = 't') => `{"type":"RECORD","stream":"${stream}","record":${text(row)}}\n`;
export const state = (value) => `{"type":"STATE","value":${text(value)}}\n`;

export const tapping = ({ meltano = {}, source = {}, build = {}, ...rest } = {}) =>
  acquisition({
    source: { kind: 'shop', connection: {}, ...source },
    build: { engine: 'meltano', ...build },
    meltano: { tap: TAP, ...meltano },
    ...rest,
  });

/** `script` sets what the tap does next, and `calls` gives what each of its syncs was given. */
export function tapSite(contract, first = {}, variables = {}) {
  const place = site(contract, {}, { ...WITH_NODE, ...variables });
  const script = (steps) => place.write('tap.json', { streams: [entry('t')], ...first, ...steps });
  const log = join(place.cwd, 'calls.jsonl');
  const calls = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse) : []);
  script({});
  const run = async (steps = {}, options = {}) => {
    script(steps);
    return (await place.apply(options)).runs.at(-1);
  };
  return { ...place, script, calls, run };
}

/** A process that has ended and that nothing has reaped still takes a signal. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync('/proc/self') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
