// MCP's requests, put to the gateway.
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Reply } from '../app/serve/gateway-types.js';
import { member, withClaim } from '../app/serve/identity.js';
import type { Serving } from '../app/serve/serving.js';
import type { Caller } from '../core/model/access.js';
import { definitionOf, INSTRUCTIONS } from './tools.js';

export interface Protocol {
  /** A server for one client. It keeps what that client claims in its handshake. */
  serverFor(vouched: Caller): Server;
  /** Resolves when the gateway has ended all that it was asked, and so has audited it. */
  settled(): Promise<void>;
}

/** Clients hold `structuredContent` against the tool's output schema, which an error's body would not meet. */
function resultOf({ isError, body, text }: Reply): CallToolResult {
  return { content: [{ type: 'text', text }], isError, ...(!isError && { structuredContent: body }) };
}

export function createProtocol({ gateway, notice }: Serving, version: string): Protocol {
  const running = new Set<Promise<unknown>>();

  /** The SDK would send a thrown message to the agent, and it may quote data. */
  function ask<Answer>(work: Promise<Answer>): Promise<Answer> {
    running.add(work);
    return work
      .catch((error: unknown) => {
        notice(`A request failed: ${String(error).split('\n')[0]}`);
        throw new ProtocolError(ProtocolErrorCode.InternalError, "The gateway failed. Its operator's log says why.");
      })
      .finally(() => running.delete(work));
  }

  function serverFor(vouched: Caller): Server {
    // McpServer would answer unknown tools and bad arguments by itself, and they would go unaudited.
    const server = new Server(
      { name: 'fluid-contracts', title: 'Data under contract', version },
      { capabilities: { tools: {}, resources: {} }, instructions: INSTRUCTIONS },
    );
    // From 2026-07-28 there is no handshake, and each request carries the client's capabilities.
    const callerOf = ({ mcpReq }: ServerContext): Caller =>
      withClaim(vouched, member(mcpReq.envelope, CLIENT_CAPABILITIES_META_KEY) ?? server.getClientCapabilities());

    server.setRequestHandler('tools/list', () => ({ tools: gateway.tools.map(definitionOf) }));
    server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
    server.setRequestHandler('resources/list', async (_, context) => ({
      resources: await ask(gateway.resources(callerOf(context))),
    }));
    server.setRequestHandler('resources/read', async ({ params: { uri } }, context) => {
      const { isError, body, text, mimeType } = await ask(gateway.read(uri, callerOf(context)));
      if (isError) throw new ProtocolError(ProtocolErrorCode.InvalidParams, text, { ...body, uri });
      return { contents: [{ uri, mimeType, text }] };
    });

    // A handler that is registered for tools/call never sees arguments that are no object.
    server.fallbackRequestHandler = async ({ method, params }, context) => {
      if (method !== 'tools/call') throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found');
      const tool = typeof params?.name === 'string' ? params.name : '';
      return resultOf(await ask(gateway.call(tool, params?.arguments ?? {}, callerOf(context), context.mcpReq.signal)));
    };
    return server;
  }

  return { serverFor, settled: async () => void (await Promise.allSettled(running)) };
}
