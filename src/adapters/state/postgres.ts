// The store's database on a PostgreSQL server, which several machines may share.
import { type PostgresLink, sqlStateOf } from '../../api/postgres.js';
import { FluidError, hasCode } from '../../core/diagnostics/errors.js';
import { createTurns } from '../../core/model/turns.js';
import type { Database, Query } from './database.js';
import { makeStateFolder } from './folder.js';

const LABEL = 'The state store at FLUID_STATE_URL';

/** Advisory locks that end with their transaction, so that a pooler leaks none. */
const LATCH = "hashtextextended('fluid_state ' || $1, 0)";

/**
 * The server ends a transaction whose process is stopped, so that its row locks hold nobody up. One that holds a latch
 * may idle for as long as a publication takes, and is ended only when its machine no longer answers.
 */
const LIMITS = `SELECT set_config('lock_timeout', '60s', true), set_config('idle_in_transaction_session_timeout', $1, true),
  set_config('tcp_keepalives_idle', '30', true), set_config('tcp_keepalives_interval', '10', true),
  set_config('tcp_keepalives_count', '3', true)`;

function explain(cause: unknown): never {
  if (!(cause instanceof FluidError)) throw cause;
  const isDenied = ['42501', '25006', '3F000'].includes(sqlStateOf(cause) ?? '');
  throw new FluidError(isDenied ? 'access-denied' : cause.code, `${LABEL} cannot be used. ${cause.message}`, { cause });
}

/** `folder`, if given, is created for the DLQ and lineage files. */
export async function openPostgresDatabase(
  connect: () => Promise<PostgresLink>,
  schema: string | undefined,
  folder: string | undefined,
): Promise<Database> {
  let link = await connect().catch(explain);
  let isClosed = false;
  const inTurn = createTurns();
  const query: Query = async (statement, values) => (await link.run(statement, values).catch(explain)).rows;

  /** A load may outlast a connection. Between transactions, a new one will do as well. */
  async function begin(kind: 'snapshot' | 'write'): Promise<void> {
    if (isClosed) throw new TypeError('The state store is closed.');
    try {
      await link.begin(kind);
    } catch (error) {
      if (!(hasCode(error, 'connection-failed') || link.lost.aborted)) throw error;
      await link.close();
      link = await connect();
      await link.begin(kind);
    }
  }

  const transact = <T>(kind: 'snapshot' | 'write', work: () => Promise<T>): Promise<T> =>
    inTurn(async () => {
      await begin(kind).catch(explain);
      return work().catch(async (error: unknown) => {
        await link.run('ROLLBACK').catch(() => undefined);
        throw error;
      });
    });

  const read: Query = (statement, values) =>
    transact('snapshot', async () => {
      const rows = await query(statement, values);
      await query('COMMIT');
      return rows;
    });

  async function takeTurn(name: string): Promise<void> {
    await query(`SELECT pg_advisory_xact_lock(${LATCH})`, [name]);
  }

  async function tryLatch(name: string): Promise<boolean> {
    return (await query(`SELECT pg_try_advisory_xact_lock(${LATCH})`, [name]))[0]?.[0] === true;
  }

  // The search path passes over a schema that is not there, and the state would go to another.
  if (schema !== undefined && (await read('SELECT current_schema()'))[0]?.[0] !== schema) {
    await link.close();
    throw new FluidError('access-denied', `${LABEL} needs the schema "${schema}". Create it, and grant USAGE on it.`);
  }
  // The state does not need the folder, so one that cannot be made is for whatever writes there to report.
  if (folder !== undefined) await makeStateFolder(folder, folder).catch(() => undefined);

  return {
    label: LABEL,
    now: 'CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)',
    serial: 'BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY',
    findTable: `SELECT 1 FROM pg_catalog.pg_tables WHERE tablename = $1
      AND schemaname = ${schema === undefined ? 'ANY (current_schemas(false))' : 'current_schema()'}`,
    read,
    write: (work) =>
      transact('write', async () => {
        await query(LIMITS, ['30s']);
        const result = await work({ query, takeTurn, tryLatch });
        await query('COMMIT');
        return result;
      }),
    latched: (name, work) =>
      transact('write', async () => {
        await query(LIMITS, ['0']);
        await takeTurn(name);
        const result = await work(query);
        // The work is done, and a connection that is lost has let go of the latch too.
        await query('COMMIT').catch(() => undefined);
        return result;
      }),
    confirmPlace: () => undefined,
    close: () =>
      inTurn(() => {
        isClosed = true;
        return link.close();
      }),
  };
}
