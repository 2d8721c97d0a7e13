// PostgreSQL as the origin of changes: its tables, its slot and its publication.
import { FluidError, listed, type RunContext, type SourceField, type Stream } from '../../../../api/index.js';
import type { Database } from '../database.js';
import { mappingOption, textOf } from '../options.js';
import { Patience } from '../patience.js';
import { findTable, type Origin, spellTable, type Table } from './origin.js';
import { openSession, type Session } from './session.js';

interface Listed extends Table {
  readonly id: number;
  readonly isLogged: boolean;
  /** The columns that the log has of a deleted row. */
  readonly identity: string[];
  readonly generated: string[];
}

const TABLES = `
  SELECT c.oid AS id, n.nspname AS schema, c.relname AS name, c.relpersistence = 'p' AS "isLogged", ARRAY(
    SELECT a.attname::text FROM pg_attribute a
    WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped AND (c.relreplident = 'f' OR EXISTS (
      SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indimmediate AND a.attnum = ANY (i.indkey)
        AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END))) AS identity,
    ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> '') AS generated
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p') AND n.nspname !~ '^(pg_|information_schema$)' ORDER BY 2, 3`;

const COLUMNS = `
  SELECT attname AS name, format_type(atttypid, atttypmod) AS type FROM pg_attribute
  WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

function requireCapturable(table: Listed, { key, expose, columns }: Stream): void {
  const refuse = (problem: string): never => {
    throw new FluidError('load-refused', `${spellTable(table)} ${problem}`);
  };
  const remedy = 'Set its REPLICA IDENTITY to FULL';
  if (!table.isLogged) refuse('is UNLOGGED, so its changes cannot be read.');
  if (table.identity.length === 0)
    refuse(
      `has no replica identity, so PostgreSQL would refuse its updates and deletes once it is published. ${remedy}, or give it a primary key.`,
    );
  const lacking = key.filter((column) => !table.identity.some((each) => each.toLowerCase() === column.toLowerCase()));
  if (lacking.length > 0)
    refuse(
      `logs its deletes without ${listed(lacking)}, by which ${expose} is merged. ${remedy}, or use its own primary key.`,
    );
  const unlogged = table.generated.filter((each) =>
    columns.some(({ name }) => name.toLowerCase() === each.toLowerCase()),
  );
  if (unlogged.length > 0)
    refuse(
      `generates ${listed(unlogged)}, which its log leaves out. Take that out of ${expose}, and name it as column.exclude.list in debezium.connector_config.`,
    );
}

async function requireLogical(session: Session): Promise<void> {
  const [{ level = '', version = 0 } = {}] = await session.rows<{ level?: string; version?: number }>(
    "SELECT current_setting('wal_level') AS level, current_setting('server_version_num')::int AS version",
  );
  if (level !== 'logical')
    throw new FluidError(
      'load-refused',
      `PostgreSQL's wal_level is ${level}. Set it to logical, and restart the server.`,
    );
  if (version < 140_000)
    throw new FluidError('unsupported-source', 'Before version 14, PostgreSQL cannot show that a run has caught up.');
}

/** The server goes on reading a slot until it notices that the connector has gone. */
async function dropSlot(session: Session, slot: string, context: RunContext): Promise<boolean> {
  const patience = new Patience(context);
  for (;;) {
    const [found] = await session.rows<{ active: boolean }>(
      'SELECT active, CASE WHEN NOT active THEN pg_drop_replication_slot(slot_name) END FROM pg_replication_slots WHERE slot_name = $1 AND database = current_database()',
      slot,
    );
    if (!found?.active) return found !== undefined;
    patience.require(`the replication slot ${slot} to fall idle`);
    await context.sleep(200);
  }
}

/** `own` names the slot, the prefix of marks and, unless the contract brings one, the publication. */
export async function openPostgres(context: RunContext, database: Database, own: string): Promise<Origin> {
  const session = await openSession(database, context);
  const theirs = textOf(mappingOption(context, 'connector_config')['publication.name']);
  let listing: Promise<Listed[]> | undefined;
  async function find(stream: Stream): Promise<Listed> {
    listing ??= requireLogical(session).then(() => session.rows(TABLES));
    return findTable(await listing, stream, context.source.schemas);
  }

  /** Debezium takes a publication as it is, and would never hear of what that leaves out. */
  async function requirePublished(table: Table, publication: string): Promise<void> {
    const found = await session.rows(
      `SELECT FROM pg_publication p JOIN pg_publication_tables t USING (pubname)
       WHERE pubname = $1 AND schemaname = $2 AND tablename = $3 AND pubinsert AND pubupdate AND pubdelete AND pubtruncate`,
      ...[publication, table.schema, table.name],
    );
    if (found.length === 0)
      throw new FluidError(
        'load-refused',
        `The publication ${publication} does not have all the changes of ${spellTable(table)}.`,
      );
  }

  return {
    async tableOf(stream) {
      const table = await find(stream);
      requireCapturable(table, stream);
      if (theirs !== undefined) await requirePublished(table, theirs);
      return { schema: table.schema, name: table.name, id: table.id };
    },
    columnsOf: async (stream) => session.rows<SourceField>(COLUMNS, String((await find(stream)).id)),
    config: {
      'plugin.name': 'pgoutput',
      'slot.name': own,
      'publication.name': theirs ?? own,
      'publication.autocreate.mode': theirs === undefined ? 'filtered' : 'disabled',
      'publish.via.partition.root': 'true',
      'message.prefix.include.list': own,
      'interval.handling.mode': 'string',
      ...(database.sslmode && { 'database.sslmode': database.sslmode }),
      // An update does not log a large value that it leaves alone, so Debezium is to ask the table for it.
      'post.processors': 'reselect',
      'post.processors.reselect.type': 'io.debezium.processors.reselect.ReselectColumnsPostProcessor',
      'post.processors.reselect.reselect.null.values': 'false',
    },
    async loss() {
      const [slot] = await session.rows<{ wal_status: string }>(
        'SELECT wal_status FROM pg_replication_slots WHERE slot_name = $1 AND database = current_database()',
        own,
      );
      if (slot === undefined) return `The replication slot ${own} is gone, and with it the changes since the last run.`;
      return slot.wal_status === 'lost'
        ? `PostgreSQL has discarded changes that the slot ${own} had not read.`
        : undefined;
    },
    proof: {
      is: 'mark',
      write: async (text) =>
        void (await session.rows('SELECT pg_logical_emit_message(true, $1::text, $2::text)', own, text)),
    },
    async release() {
      const removed = (await dropSlot(session, own, context)) ? [`the replication slot ${own}`] : [];
      const found = await session.rows('SELECT FROM pg_publication WHERE pubname = $1', own);
      // Our own name has only letters, digits and underscores.
      if (found.length > 0) await session.rows(`DROP PUBLICATION ${own}`);
      return found.length > 0 ? [...removed, `the publication ${own}`] : removed;
    },
    close: () => session.close(),
  };
}
