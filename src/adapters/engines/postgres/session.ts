import { once } from 'node:events';
import { connect } from 'node:net';
import { Readable, type Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import pg from 'pg';
import type { CopyStreamQuery, CopyToStreamQuery } from 'pg-copy-streams';
import pgpass from 'pgpass';
import { FluidError, interrupted } from '../../../core/diagnostics/errors.js';
import { explainingFile } from '../../../core/diagnostics/system-errors.js';
import { connectionError, lacksTls, refusesTransport, statementError } from './errors.js';
import type { Settings } from './settings.js';

const BOOLEAN_TYPE = 16;
const CANCEL_REQUEST = 80_877_102;
const CANCEL_MILLISECONDS = 3000;
const OLDEST_VERSION = 14;

const BEGIN = {
  snapshot: 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY',
  write: 'BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE',
};

/** The settings that the dialect expects. They are local, so that a pooler leaks none. */
const SETTINGS = `SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'iso_8601';
  SET LOCAL extra_float_digits = 1; SET LOCAL standard_conforming_strings = on; SET LOCAL bytea_output = 'hex';
  SET LOCAL jit = off`;

const AS_TEXT = { getTypeParser: (type: number) => (text: string) => (type === BOOLEAN_TYPE ? text === 't' : text) };

export type Result = pg.QueryArrayResult<unknown[]>;

/** Called only when the server asks for a password. */
async function passwordFor(settings: Settings): Promise<string> {
  const password = settings.password ?? (await new Promise<string | undefined>((found) => pgpass(settings, found)));
  if (password !== undefined) return password;
  throw new FluidError(
    'access-denied',
    `PostgreSQL at ${settings.host}:${settings.port} wants a password for "${settings.user}". Give it by secretRef, PGPASSWORD or DATACONTRACT_POSTGRES_PASSWORD.`,
  );
}

/** A connection. It raises only our own errors. */
export class Session {
  readonly #client: pg.Client;
  readonly #settings: Settings;
  readonly #signal: AbortSignal | undefined;
  #cancelKey: readonly [processId: number, secret: number] | undefined;
  /** Its reason is what ended the connection, which the server may say while no statement runs. */
  readonly #loss = new AbortController();

  private constructor(settings: Settings, ssl: Settings['transports'][number], signal: AbortSignal | undefined) {
    const { host, port, database, user, options, connectSeconds } = settings;
    this.#settings = settings;
    this.#signal = signal;
    this.#client = new pg.Client({
      host,
      port,
      database,
      user,
      options,
      ssl,
      password: () => passwordFor(settings),
      application_name: 'fluid',
      connectionTimeoutMillis: connectSeconds * 1000,
      // A server that vanishes without a word is noticed by these probes.
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
      types: AS_TEXT,
    });
    this.#client.on('error', (error) => this.#loss.abort(error));
    this.#client.connection.on('backendKeyData', (key: { processID: number; secretKey: number }) => {
      this.#cancelKey = [key.processID, key.secretKey];
    });
  }

  static async open(settings: Settings, signal: AbortSignal | undefined): Promise<Session> {
    const failures: unknown[] = [];
    for (const transport of settings.transports) {
      const session = new Session(settings, transport, signal);
      try {
        await session.#cancellable(() => session.#client.connect());
        await session.#refuseOld();
        return session;
      } catch (error) {
        await session.close();
        failures.push(error);
        if (!refusesTransport(error)) break;
      }
    }
    throw connectionError(failures.findLast((error) => !lacksTls(error)) ?? failures[0], settings);
  }

  async #refuseOld(): Promise<void> {
    const [[version] = []] = (await this.run("SELECT current_setting('server_version_num')")).rows;
    if (Number(version) < OLDEST_VERSION * 10_000)
      throw new FluidError(
        'engine-unavailable',
        `PostgreSQL ${OLDEST_VERSION} or later is needed, and this is ${Math.floor(Number(version) / 10_000)}.`,
      );
  }

  get lost(): AbortSignal {
    return this.#loss.signal;
  }

  async begin(kind: keyof typeof BEGIN, schema: string | undefined): Promise<void> {
    await this.script(`${BEGIN[kind]}; ${SETTINGS}`);
    if (schema !== undefined)
      await this.run(
        "SELECT set_config('search_path', concat_ws(', ', quote_ident($1), nullif(current_setting('search_path'), '')), true)",
        [schema],
      );
    // With this the server also stops for a client that was killed. One on Windows refuses it.
    await this.script('SAVEPOINT trial; SET LOCAL client_connection_check_interval = 1000; RELEASE trial').catch(() =>
      this.script('ROLLBACK TO trial; RELEASE trial'),
    );
  }

  /** One statement: the extended protocol refuses a text that holds two. */
  run(text: string, values: readonly unknown[] = []): Promise<Result> {
    const query = { text, values: [...values], rowMode: 'array' as const, queryMode: 'extended' };
    return this.#explained(() => this.#client.query<unknown[]>(query));
  }

  /** Several statements of our own, with no text of anyone else's in them. */
  async script(text: string): Promise<void> {
    await this.#explained(() => this.#client.query(text));
  }

  /** A COPY cannot be left half way, so a file that fails ends the connection. */
  async copy(
    copy: CopyStreamQuery | CopyToStreamQuery,
    openFile: () => Readable | Writable,
    path: string,
  ): Promise<void> {
    await this.#explained(async () => {
      const file = openFile();
      const isRead = file instanceof Readable;
      const fileEnd = explainingFile(isRead ? 'read' : 'write', path, finished(file));
      // The server's last word comes after the last row, and may be an error.
      const copyEnd = new Promise((resolve, reject) => {
        copy.on('error', reject).on('finish', resolve);
        if (!isRead) this.#client.once('drain', () => resolve(undefined));
      });
      this.#client.query(copy);
      if (isRead) file.pipe(copy as Writable);
      else (copy as Readable).pipe(file);
      try {
        await Promise.all([fileEnd, copyEnd]);
      } catch (error) {
        if (error instanceof FluidError) await this.close();
        file.destroy();
        throw error;
      }
    });
  }

  async close(): Promise<void> {
    const ending = this.#client.end();
    // The goodbye has been written. Waiting for the server's would hang on one that is gone.
    this.#client.connection.stream.destroy();
    await ending;
  }

  async #explained<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await this.#cancellable(work);
    } catch (error) {
      throw error instanceof FluidError ? error : statementError(this.lost.reason ?? error, this.#settings);
    }
  }

  async #cancellable<T>(work: () => Promise<T>): Promise<T> {
    const signal = this.#signal;
    if (signal?.aborted) throw interrupted();
    let cancelling: Promise<void> | undefined;
    const cancel = (): void => {
      cancelling = this.#cancel().finally(() => this.#client.connection.stream.destroy());
    };
    signal?.addEventListener('abort', cancel);
    try {
      return await work();
    } catch (error) {
      throw signal?.aborted ? interrupted() : error;
    } finally {
      signal?.removeEventListener('abort', cancel);
      await cancelling;
    }
  }

  /** The protocol's request goes by a connection of its own, which needs no login and which the server closes. */
  async #cancel(): Promise<void> {
    if (this.#cancelKey === undefined) return;
    const { host, port } = this.#settings;
    const request = Buffer.alloc(16);
    for (const [index, word] of [16, CANCEL_REQUEST, ...this.#cancelKey].entries())
      request.writeInt32BE(word, 4 * index);
    const signal = AbortSignal.timeout(CANCEL_MILLISECONDS);
    const socket = connect(
      host.startsWith('/') ? { path: `${host}/.s.PGSQL.${port}`, signal } : { host, port, signal },
    );
    socket.resume().write(request);
    // Should it not arrive, the server still notices the closed connection.
    await once(socket, 'close').catch(() => undefined);
  }
}
