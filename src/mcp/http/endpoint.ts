// Takes a request that has passed the gate to the transport of its protocol version.
import {
  createMcpHandler,
  isInitializeRequest,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isLegacyRequest,
  type JSONRPCMessage,
  PARSE_ERROR,
  readRequestBody,
  WebStandardStreamableHTTPServerTransport as StreamableTransport,
} from '@modelcontextprotocol/server';
import type { Endpoint, Exchange, Listening } from '../../app/serve/serving.js';
import type { Caller } from '../../core/model/access.js';
import type { Protocol } from '../protocol.js';
import { EventStreamTransport } from './event-stream.js';
import { failure } from './failure.js';
import { Sessions } from './sessions.js';

const PATH = '/mcp';
/** The reference CLI's paths. */
const [STREAM_PATH, MESSAGES_PATH] = ['/sse', '/messages'];
const MOST_BODY_BYTES = 2 ** 20;

const noSession = (): Response => failure(404, 'Session not found. Send "initialize" to start a new one.');
const noRoom = (): Response => failure(503, 'Every session is in use.', { headers: { 'retry-after': '5' } });

async function bodyOf(request: Request): Promise<{ readonly parsedBody?: unknown } | Response> {
  if (request.method !== 'POST') return {};
  try {
    const body = await readRequestBody(request, MOST_BODY_BYTES);
    if (!body.tooLarge) return { parsedBody: JSON.parse(body.text) };
    return failure(413, `A request may have ${MOST_BODY_BYTES} bytes.`, { headers: { connection: 'close' } });
  } catch {
    return failure(400, 'The body is not JSON.', { code: PARSE_ERROR });
  }
}

function cancelledBy(message: unknown): string | number | undefined {
  if (!isJSONRPCNotification(message) || message.method !== 'notifications/cancelled') return undefined;
  const id = message.params?.requestId;
  return typeof id === 'string' || typeof id === 'number' ? id : undefined;
}

const isFromClient = (body: unknown): body is JSONRPCMessage => isJSONRPCRequest(body) || isJSONRPCNotification(body);

export function openEndpoint({ serverFor, settled }: Protocol, listening: Listening): Endpoint {
  const sessions = new Sessions(serverFor, listening);
  const callers = new WeakMap<Request, Caller>();
  const stateless = createMcpHandler(
    ({ requestInfo }) => {
      const vouched = requestInfo && callers.get(requestInfo);
      if (vouched === undefined) throw new TypeError('A request has not passed the gate.');
      return serverFor(vouched);
    },
    { legacy: 'reject' },
  );

  async function initialize(exchange: Exchange, parsedBody: unknown): Promise<Response> {
    if (!isInitializeRequest(parsedBody)) return failure(400, 'Send "initialize" first, and then its Mcp-Session-Id.');
    const transport = await sessions.open(exchange, (id) => new StreamableTransport({ sessionIdGenerator: () => id }));
    if (transport === undefined) return noRoom();
    const response = await transport.handleRequest(exchange.request, { parsedBody });
    if (!response.ok) await transport.close();
    return response;
  }

  async function streamable(exchange: Exchange, parsedBody: unknown): Promise<Response> {
    const { request, vouched } = exchange;
    if (!(await isLegacyRequest(request, parsedBody))) {
      callers.set(request, vouched);
      return stateless.fetch(request, { parsedBody });
    }
    const id = request.headers.get('mcp-session-id');
    if (id === null && request.method === 'POST') return initialize(exchange, parsedBody);
    if (id === null) return failure(405, 'Start with a POST.', { headers: { allow: 'POST' } });
    const transport = sessions.resume(id, exchange);
    if (!(transport instanceof StreamableTransport)) return noSession();
    const response = await transport.handleRequest(request, { parsedBody });
    // A cancelled request gets no answer, so its stream would stay open for good.
    const cancelled = response.ok ? cancelledBy(parsedBody) : undefined;
    if (cancelled !== undefined) transport.closeSSEStream(cancelled);
    return response;
  }

  async function openEventStream(exchange: Exchange): Promise<Response> {
    const transport = await sessions.open(
      exchange,
      (id) => new EventStreamTransport(`${MESSAGES_PATH}/?session_id=${id}`),
    );
    void exchange.ended.then(() => transport?.close());
    return transport?.response ?? noRoom();
  }

  function postToEventStream(id: string, exchange: Exchange, parsedBody: unknown): Response {
    const transport = sessions.resume(id, exchange);
    if (!(transport instanceof EventStreamTransport)) return noSession();
    if (!isFromClient(parsedBody)) return failure(400, 'The body is no JSON-RPC request or notification.');
    transport.onmessage?.(parsedBody);
    return new Response(null, { status: 202 });
  }

  return {
    async answer(exchange) {
      const { method, url, headers } = exchange.request;
      const { pathname, searchParams } = new URL(url);
      const path = pathname.replace(/\/$/, '');
      if (![PATH, STREAM_PATH, MESSAGES_PATH].includes(path)) return failure(404, `MCP is served at ${PATH}.`);
      const body = await bodyOf(exchange.request);
      if (body instanceof Response) return body;

      if (path === MESSAGES_PATH)
        return postToEventStream(searchParams.get('session_id') ?? '', exchange, body.parsedBody);
      if (path === STREAM_PATH && method === 'GET' && !headers.has('mcp-session-id')) return openEventStream(exchange);
      return streamable(exchange, body.parsedBody);
    },
    refuse: (status, code, message, headers) => failure(status, `${code}: ${message}`, { headers }),
    async close() {
      await Promise.all([stateless.close(), sessions.close()]);
      await settled();
    },
  };
}
