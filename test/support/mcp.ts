// The official TypeScript client, and the built command as its server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { BIN } from './command.js';
import { workspace } from './workspace.js';

export const SERVE = ['mcp', 'output-port', 'serve'];
export const ANALYST = { model: 'model-a', useCase: 'analysis' };
export const [OLD, NEW] = ['2025-11-25', '2026-07-28'];

/** A copy of one of test/cases/fluid. */
export function copyOfCase(name) {
  const folder = workspace();
  cpSync(join('test/cases/fluid', name), folder, { recursive: true });
  return folder;
}

export const initialize = (capabilities = {}, protocolVersion = OLD) => ({
  jsonrpc: '2.0',
  id: 0,
  method: 'initialize',
  params: { protocolVersion, capabilities, clientInfo: { name: 'tests', version: '1' } },
});

export const toolCall = (id, name, args) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name, arguments: args },
});

const bearer = (token) => (token ? { authorization: `Bearer ${token}` } : {});

export const overStdio = (cwd, ...args) =>
  new StdioClientTransport({ command: process.execPath, args: [BIN, ...SERVE, ...args], cwd, stderr: 'ignore' });
export const overHttp = (url, token?) =>
  new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: bearer(token) } });
export const overSse = (url, token?) =>
  new SSEClientTransport(new URL('/sse', url), { requestInit: { headers: bearer(token) } });

/** A client that has listed the tools, and so holds each answer against its schema. `ask` gives the answer's JSON. */
export async function connect(transport, { version = OLD, claim = undefined, under = 'extensions' } = {}) {
  const client = new Client(
    { name: 'tests', version: '1' },
    {
      capabilities: claim ? { [under]: { fluid: claim } } : {},
      ...(version === NEW ? { versionNegotiation: { mode: { pin: NEW } } } : { supportedProtocolVersions: [version] }),
    },
  );
  onTestFinished(() => client.close());
  await client.connect(transport);
  const { tools } = await client.listTools();
  const ask = async (name, args = {}, options?) =>
    JSON.parse((await client.callTool({ name, arguments: args }, options)).content[0].text);
  return { client, tools, ask };
}

/** Unlike fetch, this sends any Host header. */
export async function post(url, body, { token = undefined, method = 'POST', ...headers } = {}) {
  const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const sent = request(url, { method, agent: false, headers: { ...usual, ...bearer(token), ...headers } });
  const [response] = await once(sent.end(typeof body === 'string' ? body : JSON.stringify(body)), 'response');
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

/** Serves over HTTP on a free port, until `stop` or the end of the test. */
export async function startGateway(cwd, args, env = {}) {
  const child = spawn(process.execPath, [BIN, ...SERVE, ...args, '--transport', 'http', '--port', '0'], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const ended = once(child, 'close');
  let stderr = '';
  async function stop(signal = 'SIGTERM') {
    child.kill(signal);
    return { status: (await ended)[0], stderr };
  }
  onTestFinished(async () => void (await stop('SIGKILL')));
  const url = await new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      stderr += chunk;
      const [found] = /http:\/\/127\.0\.0\.1:\d+\/mcp/.exec(stderr) ?? [];
      if (found) resolve(found);
    });
    void ended.then(() => reject(new Error(`The server ended:\n${stderr}`)));
  });
  return { url, stop };
}
