// A connection to the PostgreSQL that Debezium reads.
import { readFile } from 'node:fs/promises';
import pg from 'pg';
import { FluidError, listed, type RunContext } from '../../../../api/index.js';
import type { Database } from '../database.js';

const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const PATIENCE_MILLISECONDS = 60_000;

export interface Session {
  rows<Row>(query: string, ...values: unknown[]): Promise<Row[]>;
  close(): Promise<void>;
}

function translated({ host, port }: Database, cause: unknown): FluidError {
  const { code = '', message } = cause as { code?: string; message: string };
  return new FluidError(
    /^(28|42501)/.test(code) ? 'access-denied' : 'connection-failed',
    `PostgreSQL at ${host}:${port}: ${message || code}`,
    { cause },
  );
}

/** The ways to try, as libpq reads `sslmode`. */
async function tlsChoices({ sslmode = 'prefer' }: Database, context: RunContext): Promise<pg.ClientConfig['ssl'][]> {
  if (!SSL_MODES.includes(sslmode))
    throw new FluidError('invalid-contract', `source.connection.sslmode is one of ${listed(SSL_MODES, 6)}.`);
  const unverified = { rejectUnauthorized: false };
  if (sslmode === 'disable') return [false];
  if (!sslmode.startsWith('verify')) return sslmode === 'require' ? [unverified] : [unverified, false];
  const file = context.variable('PGSSLROOTCERT');
  const ca = file && (await readFile(file, 'utf8'));
  return [{ ...(ca && { ca }), ...(sslmode === 'verify-ca' && { checkServerIdentity: () => undefined }) }];
}

export async function openSession(database: Database, context: RunContext): Promise<Session> {
  const { host, port, user, password = '' } = database;
  let failure: unknown;
  for (const ssl of await tlsChoices(database, context)) {
    const client = new pg.Client({
      ...{ host, port, user, ssl, database: database.database, password: () => password, application_name: 'fluid' },
      ...{ connectionTimeoutMillis: PATIENCE_MILLISECONDS / 4, query_timeout: PATIENCE_MILLISECONDS },
    });
    // The next query fails with it.
    client.on('error', () => {});
    try {
      await client.connect();
    } catch (error) {
      if (failure === undefined || /does not support SSL/.test(String(failure))) failure = error;
      await client.end();
      continue;
    }
    return {
      rows: (query, ...values) =>
        client.query(query, values).then(
          ({ rows }) => rows,
          (error: unknown) => Promise.reject(translated(database, error)),
        ),
      close: () => client.end(),
    };
  }
  throw translated(database, failure);
}
