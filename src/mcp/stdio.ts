import { PassThrough, type Readable, type Writable } from 'node:stream';
import type { JSONRPCMessage, Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { FluidError } from '../core/diagnostics/errors.js';

export interface Pipes {
  readonly input: Readable;
  readonly output: Writable;
  readonly signal: AbortSignal;
}

/** Knows which requests are in hand. The SDK drops them when its input ends, so it is never shown that end. */
class CountingTransport extends StdioServerTransport {
  readonly #unanswered: unknown[] = [];
  #onAnswered: (() => void) | undefined;

  override start(): Promise<void> {
    const deliver = this.onmessage;
    this.onmessage = (message) => {
      if ('method' in message) {
        if (message.method === 'notifications/cancelled') this.#settle(message.params?.requestId);
        // A subscription is answered only when the server closes.
        else if ('id' in message && message.method !== 'subscriptions/listen') this.#unanswered.push(message.id);
      }
      deliver?.(message);
    };
    return super.start();
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    await super.send(message);
    if (!('method' in message)) this.#settle(message.id);
  }

  #settle(id: unknown): void {
    const index = this.#unanswered.indexOf(id);
    if (index >= 0) this.#unanswered.splice(index, 1);
    if (this.#unanswered.length === 0) this.#onAnswered?.();
  }

  whenAnswered(then: () => void): void {
    this.#onAnswered = then;
    if (this.#unanswered.length === 0) then();
  }
}

/** Serves one client until it has closed its end and been answered, or has gone, or the signal aborts. */
export async function serveOnPipes(
  createServer: () => Server,
  { input, output, signal }: Pipes,
  notice: (line: string) => void,
): Promise<void> {
  const lines = new PassThrough();
  const transport = new CountingTransport(lines, output);
  // The SDK listens to the output once for each answer that waits for room in the pipe.
  output.setMaxListeners(0);
  const server = serveStdio(createServer, {
    transport,
    onerror: () => notice('A message on standard input was not understood, or could not be answered.'),
  });

  try {
    await new Promise<void>((resolve, reject) => {
      signal.addEventListener('abort', () => resolve());
      output.prependOnceListener('error', () => resolve());
      const { onclose } = transport;
      transport.onclose = () => {
        onclose?.();
        reject(new FluidError('limit-exceeded', 'A message on standard input is too long.'));
      };
      // The last message may lack its line break.
      const finish = (): void => void lines.write('\n', () => setImmediate(() => transport.whenAnswered(resolve)));
      input.once('end', finish).once('error', finish).pipe(lines, { end: false });
    });
  } finally {
    input.destroy();
    await server.close();
  }
}
