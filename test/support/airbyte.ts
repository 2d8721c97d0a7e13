// Builds that run the scripted source connector, and the messages of its protocol.
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { acquisition, site } from './landing.js';

export const SOURCE = resolve('test/support/scripted-source.cjs');
export const SECRET_TEXT = { type: 'string', airbyte_secret: true };

const text = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
export const message = (type, key, value) => `{"type":"${type}","${key}":${text(value)}}\n`;
export const spec = (properties = {}, more = {}) =>
  message('SPEC', 'spec', { connectionSpecification: { type: 'object', properties, ...more } });
const CHECKED = message('CONNECTION_STATUS', 'connectionStatus', { status: 'SUCCEEDED' });
export const catalog = (...streams) => message('CATALOG', 'catalog', { streams });
export const record = (row, stream = 't', more = '') =>
  message('RECORD', 'record', `{"stream":"${stream}","data":${text(row)},"emitted_at":1.5${more}}`);
export const stateOf = (value, name = 't') => `{"stream_descriptor":{"name":"${name}"},"stream_state":${text(value)}}`;
export const state = (value, name) => message('STATE', 'state', `{"type":"STREAM","stream":${stateOf(value, name)}}`);
export const log = (words, level = 'INFO') => message('LOG', 'log', { level, message: words });
export const status = (word, name = 't') =>
  message('TRACE', 'trace', { type: 'STREAM_STATUS', stream_status: { stream_descriptor: { name }, status: word } });

export function stream(name = 't', more = {}, columns = {}) {
  const at = { type: 'string', format: 'date-time' };
  const properties = { id: { type: 'integer' }, note: { type: ['null', 'string'] }, at, ...columns };
  return { name, json_schema: { properties }, supported_sync_modes: ['full_refresh', 'incremental'], ...more };
}

export const withAirbyte = ({ airbyte = { executable: SOURCE }, source = {}, build = {}, ...rest } = {}) =>
  acquisition({
    source: { kind: 'shop', connection: {}, ...source },
    build: { engine: 'airbyte', ...build },
    airbyte,
    ...rest,
  });

export const scriptOf = (steps) => ({
  spec: spec(),
  check: CHECKED,
  discover: catalog(stream()),
  read: log('Done.'),
  ...steps,
});

/** `run` applies with what the connector is to print for each verb, and `calls` gives what it was given in that run. */
export function sourceSite(contract, usual = {}, variables = {}) {
  const place = site(contract);
  const [bin, noted] = ['bin', 'calls.jsonl'].map((name) => join(place.cwd, name));
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync('/bin/sleep', join(bin, 'sleep'));
  Object.assign(place.context.variables, { PATH: bin, SCRIPT_FOLDER: place.cwd, ...variables });
  const calls = (verb) =>
    (existsSync(noted) ? readFileSync(noted, 'utf8').trim().split('\n').map(JSON.parse) : []).filter(
      (call) => verb === undefined || call.verb === verb,
    );
  return {
    ...place,
    calls,
    given: () => calls('read')[0],
    install: (name) => symlinkSync(SOURCE, join(bin, name)),
    async run(steps = {}, options = {}) {
      rmSync(noted, { force: true });
      place.write('source.json', scriptOf({ ...usual, ...(typeof steps === 'string' ? { read: steps } : steps) }));
      return (await place.apply(options)).runs.at(-1);
    },
  };
}
