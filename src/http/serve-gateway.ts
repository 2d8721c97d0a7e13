// The gateway alone, over HTTP.
import type { Endpoint, Listening, Serving } from '../app/serve/serving.js';
import { createGate } from './gate.js';
import { listen, type Site } from './listen.js';

export async function serveGateway(
  serving: Serving,
  listening: Listening,
  { answer, refuse, close }: Endpoint,
  signal: AbortSignal,
): Promise<void> {
  const { notice } = serving;
  const gate = await createGate(serving, listening);
  const site: Site = {
    answer: (request, ended) =>
      gate(request, refuse, (asker) => answer({ ...asker, request, ended })).catch((error: unknown) => {
        notice(`A request failed: ${String(error).split('\n')[0]}`);
        return refuse(500, 'internal', "The gateway failed. Its operator's log says why.", {});
      }),
    onListening: (origin) => notice(`Serving MCP at ${origin}/mcp (authentication: ${listening.authentication.mode})`),
    ...{ notice, close, graceSeconds: 0 },
  };
  await listen(site, listening, signal);
}
