import { type InitOptions, init } from '../app/init/init.js';
import { type DomainOptions, initDomain } from '../app/registry/init-domain.js';
import { FluidError } from '../core/diagnostics/errors.js';
import { asText } from '../report/aligned.js';
import { renderJson } from '../report/json.js';
import { printable } from '../report/summary.js';
import type { Host } from './host.js';
import { withProgress } from './progress.js';

interface InitFlags extends InitOptions, DomainOptions {
  readonly domain?: string;
  readonly json?: boolean;
  readonly nullValue?: readonly string[];
}

export async function runInit({ json, nullValue, domain, ...options }: InitFlags, host: Host): Promise<number> {
  const services = await host.services();
  if (domain !== undefined) {
    if ((options.from ?? options.output) !== undefined || options.as === 'odcs')
      throw new FluidError(
        'usage',
        '--domain writes a folder of FLUID contracts, so it takes no --from, --output or --as odcs.',
      );
    const made = await initDomain(domain, options, services);
    const lines = [
      ...made.files.map((file) => `Wrote ${file}`),
      `Run it with: fluid run --root ${made.root} --domain ${domain}`,
    ];
    host.stdout.stream.write(json ? renderJson(made) : asText(lines.map(printable)));
    return 0;
  }
  if ((options.root ?? options.system) !== undefined)
    throw new FluidError('usage', '--root and --system need --domain.');
  const result = await withProgress(host.stderr, (onProgress) =>
    init({ ...options, nullValues: nullValue, onProgress, signal: host.signal }, host.version, services),
  );
  const { file, text, rows } = result;
  const advice = rows === null ? 'Put your own columns in it.' : `It fits all ${rows} rows; read its comments.`;
  host.stdout.stream.write(json ? renderJson(result) : file === null ? text : `Wrote ${printable(file)}. ${advice}\n`);
  return 0;
}
