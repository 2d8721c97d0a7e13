import type { Serving } from '../app/serve/serving.js';
import { vouchedFor } from './identity.js';
import { createProtocol } from './protocol.js';
import { type Pipes, serveOnPipes } from './stdio.js';

/** Speaks MCP until the signal aborts or, on stdio, the client is done. The gateway is then idle, and still open. */
export async function serveMcp(serving: Serving, version: string, pipes: Pipes): Promise<void> {
  const { identity, listening, notice } = serving;
  const protocol = createProtocol(serving, version);
  if (pipes.signal.aborted) return;
  try {
    if (listening === undefined) await serveOnPipes(() => protocol.serverFor(vouchedFor(identity)), pipes, notice);
    else await (await import('./http/listen.js')).listen(serving, listening, protocol, pipes.signal);
  } finally {
    await protocol.settled();
  }
}
