import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { ListenOptions } from '../app/serve/serving.js';
import { FluidError } from '../core/diagnostics/errors.js';
import { WholeResponse } from './whole-response.js';

const RECEIVE_MILLISECONDS = 30_000;
/** Longer than clients and proxies keep a connection, or one of them would send a request as we close it. */
const KEEP_ALIVE_MILLISECONDS = 75_000;

export interface Site {
  /** `ended` resolves when the response has been sent in full, or the client has gone. */
  answer(request: Request, ended: Promise<void>): Response | Promise<Response>;
  onListening(origin: string): void;
  notice(line: string): void;
  /** For how long the requests in hand may go on after the signal. */
  readonly graceSeconds: number;
  /** Ends those that are left. */
  close(): Promise<void>;
}

/** Serves over HTTP until the signal aborts. */
export async function listen(
  site: Site,
  { host, port }: Pick<ListenOptions, 'host' | 'port'>,
  signal: AbortSignal,
): Promise<void> {
  const inHand = new Set<Promise<void>>();
  const server = createServer(
    { requestTimeout: RECEIVE_MILLISECONDS, keepAliveTimeout: KEEP_ALIVE_MILLISECONDS },
    getRequestListener(
      async (request, { incoming, outgoing }) => {
        const ended = new Promise<void>((resolve) => outgoing.once('close', resolve));
        // A stream of events has no end to wait for.
        if (incoming.method !== 'GET' || !incoming.headers.accept?.includes('text/event-stream')) inHand.add(ended);
        void ended.then(() => inHand.delete(ended));
        if (signal.aborted) outgoing.setHeader('connection', 'close');
        const response = await site.answer(request, ended);
        if (!(response instanceof WholeResponse)) return response;
        const { status, headers, content } = response;
        outgoing
          .writeHead(status, { ...Object.fromEntries(headers), 'content-length': Buffer.byteLength(content) })
          .end(content);
        return RESPONSE_ALREADY_SENT;
      },
      // The engines' clients use the platform's own Request and Response.
      { overrideGlobalObjects: false },
    ),
  );

  await once(server.listen(port, host.replace(/^\[|\]$/g, '')), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const message = `Cannot listen on ${host}:${port} (${cause.code}). Choose another --host or --port.`;
    throw new FluidError('connection-failed', message, { cause });
  });
  server.on('error', (error) => site.notice(`A connection could not be accepted: ${error.message}`));
  const address = server.address();
  site.onListening(`http://${host}:${typeof address === 'object' ? address?.port : port}`);

  if (!signal.aborted) await once(signal, 'abort');
  const closed = once(server.close(), 'close');
  const deadline = performance.now() + site.graceSeconds * 1000;
  while (inHand.size > 0 && performance.now() < deadline) await setTimeout(10);
  const closing = site.close();
  server.closeAllConnections();
  await Promise.all([closing, closed]);
}
