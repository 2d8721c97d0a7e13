// MySQL and MariaDB as the origin of changes. They reserve nothing for a connector.
import { FluidError, type RunContext, type SourceField, type Stream } from '../../../../api/index.js';
import type { Config } from '../connect/connector.js';
import type { Database } from '../database.js';
import type { Settings } from '../options.js';
import { findTable, type Origin, type Table } from './origin.js';
import { openSession, type Session } from './session.js';

/** The server's own sql_select_limit would cut answers short without a word, a snapshot's too. */
const NO_LIMIT = 2n ** 64n - 1n;

const TABLES = `SELECT table_schema AS \`schema\`, table_name AS name FROM information_schema.tables
  WHERE table_type = 'BASE TABLE' ORDER BY 1, 2 LIMIT ${NO_LIMIT}`;

const COLUMNS = `SELECT column_name AS name, CAST(column_type AS CHAR) AS type FROM information_schema.columns
  WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position LIMIT ${NO_LIMIT}`;

/** For MySQL's connector and for MariaDB's, which cannot try TLS and go on without. */
const SSL_MODES = new Map([
  ['disable', ['disabled', 'disable']],
  ['require', ['required', 'trust']],
  ['verify-ca', ['verify_ca', 'verify-ca']],
  ['verify-full', ['verify_identity', 'verify-full']],
]);

function configOf({ kind, sslmode = 'prefer' }: Database): Config {
  const mode = SSL_MODES.get(sslmode)?.[kind === 'mysql' ? 0 : 1];
  return {
    ...(mode && { 'database.ssl.mode': mode }),
    'database.initial.statements': `SET sql_select_limit = ${NO_LIMIT}`,
    'bigint.unsigned.handling.mode': 'precise',
    // Only a heartbeat moves the offset past other tables' changes, and an idle connector has one only when the server calls.
    'heartbeat.interval.ms': '2000',
    'connect.keep.alive.interval.ms': '10000',
  };
}

const numberOfFile = (file: unknown): number => Number(/\d+$/.exec(String(file))?.[0]);

async function endOfLog(session: Session): Promise<(offset: Settings) => boolean> {
  type Status = { File: string; Position: number };
  // MySQL 8.4 knows only the second name.
  const [end] = await session
    .rows<Status>('SHOW MASTER STATUS')
    .catch((error: unknown) => session.rows<Status>('SHOW BINARY LOG STATUS').catch(() => Promise.reject(error)));
  if (end === undefined)
    throw new FluidError('load-refused', 'The server keeps no binary log. Start it with --log-bin.');
  return ({ file, pos, snapshot, snapshot_completed: hasSnapshotEnded }) =>
    (!snapshot || hasSnapshotEnded === true) &&
    (numberOfFile(file) - numberOfFile(end.File) || Number(pos) - Number(end.Position)) >= 0;
}

export async function openBinlog(context: RunContext, database: Database): Promise<Origin> {
  const session = await openSession(database, context);
  const { schemas } = context.source;
  let listing: Promise<Table[]> | undefined;
  async function tableOf(stream: Stream): Promise<Table> {
    listing ??= endOfLog(session).then(() => session.rows(TABLES));
    return findTable(await listing, stream, schemas.length > 0 ? schemas : [database.database]);
  }
  return {
    tableOf,
    async columnsOf(stream) {
      const { schema, name } = await tableOf(stream);
      return session.rows<SourceField>(COLUMNS, schema, name);
    },
    config: configOf(database),
    proof: { is: 'offset', endOfLog: () => endOfLog(session) },
    // The connector itself fails when its place in the log has been purged.
    loss: async () => undefined,
    release: async () => [],
    close: () => session.close(),
  };
}
