// `serve`.
import type { ServeOptions } from '../app/live/hosting.js';
import { renderJson } from '../report/json.js';
import type { Host } from './host.js';
import { identityOf, type ListenFlags, listenOptionsOf } from './listen-flags.js';

export interface ServeFlags extends Omit<ServeOptions, 'operators' | keyof ListenFlags>, ListenFlags {
  readonly operators?: readonly string[];
  readonly json?: boolean;
}

const addresses = (url: string): string => `Console  ${url}\nAPI      ${url}/api/v0/products\nGateway  ${url}/mcp\n`;

/** `more` is what the caller has to say once the server is there. */
export async function runServe(flags: ServeFlags, host: Host, more = { text: '', json: {} }): Promise<number> {
  const { version, signal, stdout, stderr } = host;
  await host.serveAll({
    options: { ...flags, ...listenOptionsOf(flags), operators: flags.operators ?? [] },
    identity: identityOf(flags),
    services: await host.services(),
    ...{ version, signal, log: stderr.stream },
    onListening: (url) =>
      stdout.stream.write(flags.json ? renderJson({ url, ...more.json }) : addresses(url) + more.text),
  });
  return 0;
}
