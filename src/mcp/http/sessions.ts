// Before 2026-07-28 a client says who it is once, so the server must remember it.
import { randomUUID } from 'node:crypto';
import type { Server, Transport } from '@modelcontextprotocol/server';
import type { Exchange, ListenOptions } from '../../app/serve/serving.js';
import type { Caller } from '../../core/model/access.js';

interface Session {
  readonly transport: Transport;
  readonly owner: string;
  /** The responses that are under way. With none, the session is idle. */
  open: number;
  expiry?: NodeJS.Timeout;
}

export class Sessions {
  /** The idle ones are in the order in which they fell idle. */
  readonly #sessions = new Map<string, Session>();
  readonly #limits: Pick<ListenOptions, 'maxSessions' | 'sessionIdleSeconds'>;
  readonly #serverFor: (vouched: Caller) => Server;

  constructor(
    serverFor: (vouched: Caller) => Server,
    limits: Pick<ListenOptions, 'maxSessions' | 'sessionIdleSeconds'>,
  ) {
    this.#serverFor = serverFor;
    this.#limits = limits;
  }

  /** Undefined if there is no room. Many clients never end their sessions, so the longest idle one makes way. */
  async open<T extends Transport>(exchange: Exchange, create: (id: string) => T): Promise<T | undefined> {
    if (this.#sessions.size >= this.#limits.maxSessions) {
      const idle = [...this.#sessions].find(([, { open }]) => open === 0);
      if (idle === undefined) return undefined;
      void this.#end(idle[0]);
    }
    const id = randomUUID();
    const transport = create(id);
    const session = { transport, owner: JSON.stringify(exchange.vouched), open: 0 };
    this.#sessions.set(id, session);
    this.#hold(id, session, exchange);
    const server = this.#serverFor(exchange.vouched);
    server.onclose = () => this.#forget(id);
    await server.connect(transport);
    return transport;
  }

  /** A session is found only by the identity that opened it, so its id is of no use with another's token. */
  resume(id: string, exchange: Exchange): Transport | undefined {
    const session = this.#sessions.get(id);
    if (session?.owner !== JSON.stringify(exchange.vouched)) return undefined;
    this.#hold(id, session, exchange);
    return session.transport;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.keys()].map((id) => this.#end(id)));
  }

  #hold(id: string, session: Session, { ended }: Exchange): void {
    session.open += 1;
    clearTimeout(session.expiry);
    void ended.then(() => {
      session.open -= 1;
      if (session.open > 0 || !this.#sessions.delete(id)) return;
      this.#sessions.set(id, session);
      session.expiry = setTimeout(() => void this.#end(id), this.#limits.sessionIdleSeconds * 1000).unref();
    });
  }

  #forget(id: string): void {
    clearTimeout(this.#sessions.get(id)?.expiry);
    this.#sessions.delete(id);
  }

  async #end(id: string): Promise<void> {
    const session = this.#sessions.get(id);
    this.#forget(id);
    await session?.transport.close();
  }
}
