// A connection to the database that Debezium reads.
import { readFile } from 'node:fs/promises';
import { FluidError, listed, type RunContext } from '../../../../api/index.js';
import type { Database } from '../database.js';

const SSL_MODES = ['disable', 'prefer', 'require', 'verify-ca', 'verify-full'];
const CONNECT_MILLISECONDS = 15_000;
const QUERY_MILLISECONDS = 60_000;

export interface Session {
  rows<Row>(query: string, ...values: string[]): Promise<Row[]>;
  close(): Promise<void>;
}

interface Driver {
  query(query: string, values: string[]): Promise<unknown>;
  close(): Promise<void>;
}

interface Tls {
  readonly rejectUnauthorized: boolean;
  readonly ca?: string;
}

function translated({ kind, host, port }: Database, cause: unknown): FluidError {
  const { code = '', message } = cause as { code?: string; message: string };
  return new FluidError(
    /^(28|42501)|ACCESS_DENIED/.test(code) ? 'access-denied' : 'connection-failed',
    `${kind} at ${host}:${port}: ${message || code}`,
    { cause },
  );
}

/** The ways to try, as libpq reads `sslmode`. Undefined is without TLS. */
async function tlsChoices(
  { sslmode = 'prefer', sslrootcert }: Database,
  context: RunContext,
): Promise<(Tls | undefined)[]> {
  if (!SSL_MODES.includes(sslmode))
    throw new FluidError('invalid-contract', `source.connection.sslmode is one of ${listed(SSL_MODES)}.`);
  const unverified = { rejectUnauthorized: false };
  if (sslmode === 'disable') return [undefined];
  if (!sslmode.startsWith('verify')) return sslmode === 'require' ? [unverified] : [unverified, undefined];
  if (sslrootcert === undefined) return [{ rejectUnauthorized: true }];
  const ca = await readFile(await context.resolvePath(sslrootcert), 'utf8').catch((cause: unknown) => {
    throw new FluidError('file-not-found', `sslrootcert names ${sslrootcert}, which cannot be read.`, { cause });
  });
  return [{ rejectUnauthorized: true, ca }];
}

async function toPostgres(
  { host, port, user, password = '', database, sslmode }: Database,
  tls: Tls | undefined,
): Promise<Driver> {
  const { default: pg } = await import('pg');
  const ssl = tls && { ...tls, host, ...(sslmode === 'verify-ca' && { checkServerIdentity: () => undefined }) };
  const client = new pg.Client({
    ...{ host, port, user, database, password: () => password, ssl: ssl ?? false, application_name: 'fluid' },
    ...{ connectionTimeoutMillis: CONNECT_MILLISECONDS, query_timeout: QUERY_MILLISECONDS },
  });
  // The next query fails with it.
  client.on('error', () => {});
  await client.connect().catch((error: unknown) => client.end().then(() => Promise.reject(error)));
  return { query: async (query, values) => (await client.query(query, values)).rows, close: () => client.end() };
}

async function toMySql(
  { host, port, user, password = '', database, sslmode }: Database,
  tls: Tls | undefined,
): Promise<Driver> {
  const { default: mysql } = await import('mysql2');
  const connection = mysql.createConnection({
    ...{ host, port, user, password, database, connectTimeout: CONNECT_MILLISECONDS, flags: ['-LOCAL_FILES'] },
    ...(tls && { ssl: { ...tls, verifyIdentity: sslmode === 'verify-full' } }),
  });
  connection.on('error', () => {});
  const promised = connection.promise();
  await promised.connect().catch((error: unknown) => {
    connection.destroy();
    throw error;
  });
  return {
    // The server binds the values, so its way of quoting does not matter.
    async query(sql, values) {
      const statement = { sql, timeout: QUERY_MILLISECONDS };
      return (await (values.length > 0 ? promised.execute(statement, values) : promised.query(statement)))[0];
    },
    close: () => promised.end().catch(() => connection.destroy()),
  };
}

export async function openSession(database: Database, context: RunContext): Promise<Session> {
  let failure: unknown;
  for (const tls of await tlsChoices(database, context)) {
    try {
      const { query, close } = await (database.kind === 'postgres' ? toPostgres : toMySql)(database, tls);
      const rows = (text: string, ...values: string[]): Promise<unknown> =>
        query(text, values).catch((error: unknown) => Promise.reject(translated(database, error)));
      return { rows: rows as Session['rows'], close };
    } catch (error) {
      if (failure === undefined || /does not support (SSL|secure)/.test(String(failure))) failure = error;
    }
  }
  throw translated(database, failure);
}
