import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/server';

const KEEP_ALIVE_MILLISECONDS = 15_000;
/** The most that may wait for a client which has stopped reading. */
const BACKLOG_BYTES = 32 * 2 ** 20;

/**
 * The HTTP+SSE transport of 2024-11-05, which the reference CLI serves and the SDK no longer has. Requests are posted to
 * an address that the stream names first, and all answers come down the stream.
 */
export class EventStreamTransport implements Transport {
  onclose: Transport['onclose'];
  onmessage: Transport['onmessage'];
  readonly response: Response;
  readonly #postTo: string;
  #stream: ReadableStreamDefaultController<Uint8Array> | undefined;
  #keepAlive: NodeJS.Timeout | undefined;

  constructor(postTo: string) {
    this.#postTo = postTo;
    const body = new ReadableStream<Uint8Array>(
      {
        start: (controller) => {
          this.#stream = controller;
        },
        cancel: () => this.#release(),
      },
      new ByteLengthQueuingStrategy({ highWaterMark: BACKLOG_BYTES }),
    );
    const headers = { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' };
    this.response = new Response(body, { headers });
  }

  async start(): Promise<void> {
    this.#write(`event: endpoint\ndata: ${this.#postTo}`);
    this.#keepAlive = setInterval(() => this.#write(':'), KEEP_ALIVE_MILLISECONDS).unref();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#write(`event: message\ndata: ${JSON.stringify(message)}`);
  }

  async close(): Promise<void> {
    this.#stream?.close();
    this.#release();
  }

  #write(event: string): void {
    if ((this.#stream?.desiredSize ?? 0) < 0) void this.close();
    this.#stream?.enqueue(Buffer.from(`${event}\n\n`));
  }

  #release(): void {
    if (this.#stream === undefined) return;
    this.#stream = undefined;
    clearInterval(this.#keepAlive);
    this.onclose?.();
  }
}
