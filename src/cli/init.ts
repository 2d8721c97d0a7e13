import { type InitOptions, init } from '../app/init/init.js';
import { renderJson } from '../report/json.js';
import { printable } from '../report/summary.js';
import type { Host } from './host.js';
import { withProgress } from './progress.js';

interface InitFlags extends InitOptions {
  readonly json?: boolean;
  readonly nullValue?: readonly string[];
}

export async function runInit({ json, nullValue, ...options }: InitFlags, host: Host): Promise<number> {
  const services = await host.services();
  const result = await withProgress(host.stderr, (onProgress) =>
    init({ ...options, nullValues: nullValue, onProgress, signal: host.signal }, host.version, services),
  );
  const { file, text, rows } = result;
  const advice = rows === null ? 'Put your own columns in it.' : `It fits all ${rows} rows; read its comments.`;
  host.stdout.stream.write(json ? renderJson(result) : file === null ? text : `Wrote ${printable(file)}. ${advice}\n`);
  return 0;
}
