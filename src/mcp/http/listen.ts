import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Listening, Serving } from '../../app/serve/serving.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Protocol } from '../protocol.js';
import { openEndpoint, PATH } from './endpoint.js';
import { failure } from './failure.js';
import { createGate } from './gate.js';

const RECEIVE_MILLISECONDS = 30_000;
/** Longer than clients and proxies keep a connection, or one of them would send a request as we close it. */
const KEEP_ALIVE_MILLISECONDS = 75_000;

/** Serves over HTTP until the signal aborts. */
export async function listen(
  serving: Serving,
  listening: Listening,
  protocol: Protocol,
  signal: AbortSignal,
): Promise<void> {
  const { host, port, authentication } = listening;
  const gate = await createGate(serving, listening);
  const endpoint = openEndpoint(protocol, listening);
  const server = createServer(
    { requestTimeout: RECEIVE_MILLISECONDS, keepAliveTimeout: KEEP_ALIVE_MILLISECONDS },
    getRequestListener(
      (request, { outgoing }) => {
        const ended = new Promise<void>((resolve) => outgoing.once('close', resolve));
        return gate(request, (vouched) => endpoint.answer({ request, vouched, ended })).catch((error: unknown) => {
          serving.notice(`A request failed: ${String(error).split('\n')[0]}`);
          return failure(500, "The gateway failed. Its operator's log says why.");
        });
      },
      // The engines' clients use the platform's own Request and Response.
      { overrideGlobalObjects: false },
    ),
  );

  await once(server.listen(port, host.replace(/^\[|\]$/g, '')), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const message = `Cannot listen on ${host}:${port} (${cause.code}). Choose another --host or --port.`;
    throw new FluidError('connection-failed', message, { cause });
  });
  server.on('error', (error) => serving.notice(`A connection could not be accepted: ${error.message}`));
  const address = server.address();
  const url = `http://${host}:${typeof address === 'object' ? address?.port : port}${PATH}`;
  serving.notice(`Serving MCP at ${url} (authentication: ${authentication.mode})`);

  if (!signal.aborted) await once(signal, 'abort');
  const closed = once(server.close(), 'close');
  await endpoint.close();
  server.closeAllConnections();
  await closed;
}
