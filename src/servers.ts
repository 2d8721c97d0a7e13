// Joins MCP and HTTP, which do not know each other. Only the servers' bundle has this file.
import type { Hosting } from './app/live/hosting.js';
import { vouchedFor } from './app/serve/identity.js';
import type { Listening, Serving } from './app/serve/serving.js';
import { createProtocol } from './mcp/protocol.js';
import { type Pipes, serveOnPipes } from './mcp/stdio.js';

async function openMcp(serving: Serving, listening: Listening, version: string) {
  return (await import('./mcp/http/endpoint.js')).openEndpoint(createProtocol(serving, version), listening);
}

/** Speaks MCP until the signal aborts or, on stdio, the client is done. The gateway is then idle, and still open. */
export async function serveMcp(serving: Serving, version: string, pipes: Pipes): Promise<void> {
  const { identity, listening, notice } = serving;
  if (pipes.signal.aborted) return;
  if (listening !== undefined) {
    const { serveGateway } = await import('./http/serve-gateway.js');
    return serveGateway(serving, listening, await openMcp(serving, listening, version), pipes.signal);
  }
  const { serverFor, settled } = createProtocol(serving, version);
  await serveOnPipes(() => serverFor(vouchedFor(identity)), pipes, notice).finally(settled);
}

/** The API, the console, the gateway and the scheduled checks, until the signal aborts. */
export async function serveAll(hosting: Hosting): Promise<void> {
  const { serveProducts } = await import('./http/serve-products.js');
  return serveProducts(hosting, (serving, listening) => openMcp(serving, listening, hosting.version));
}
