import { FluidError } from '../../../../core/diagnostics/errors.js';
import { type DatabaseAddress, pickTable, spellTable } from '../../../../core/model/address.js';
import { type Carrier, spoolRows } from '../spool.js';
import { type Candidates, type Range, type Snapshot, type Table, within } from '../table-source.js';
import { Session } from './session.js';

/** None of the server's defaults may bend a value or cut the rows short. */
const BEGIN = [
  'SET NAMES utf8mb4',
  "SET SESSION time_zone = '+00:00', sql_mode = '', sql_select_limit = 18446744073709551615, sql_auto_is_null = 0, net_write_timeout = 3600",
  'SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ',
  'START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY',
];

const INTEGER = /^((tiny|small|medium|big)?int|year)$/;
const BYTES = /binary|blob|geom|point|linestring|polygon|vector/;

const quoteName = (name: string): string => `\`${name.replaceAll('`', '``')}\``;
const bytesOf = (text: string): string => `X'${Buffer.from(text).toString('hex')}'`;
const quoteText = (text: string): string => `_utf8mb4 ${bytesOf(text)}`;

interface Column {
  readonly name: string;
  readonly type: string;
  readonly base: string;
  readonly carrier: Carrier;
}

function carrierOf(base: string, type: string): Carrier {
  if (base === 'bit' || (base === 'bigint' && type.includes('unsigned'))) return 'UBIGINT';
  if (INTEGER.test(base)) return 'BIGINT';
  if (base === 'float' || base === 'double') return base === 'float' ? 'FLOAT' : 'DOUBLE';
  return BYTES.test(base) ? 'BLOB' : 'VARCHAR';
}

function selected({ name, base }: Column): string {
  // The server prints only six digits of a FLOAT, and sends a BIT as bytes.
  if (base === 'float') return `${quoteName(name)} + 0e0`;
  return base === 'bit' ? `CAST(${quoteName(name)} AS UNSIGNED)` : quoteName(name);
}

/** Undefined where the server would not order the values as the write path does. */
function conditionOf(range: Range, { name, base }: Column): string | undefined {
  const cell = quoteName(name);
  switch (range.kind) {
    case 'time':
      // Zero dates are there to be rejected.
      return /^(date|datetime|timestamp)$/.test(base)
        ? `${within(range, cell, (bound) => `CAST('${bound}' AS DATETIME(6))`)} OR ${cell} < '0001-01-01'`
        : undefined;
    case 'number':
      return base === 'decimal' || (INTEGER.test(base) && base !== 'year') ? within(range, cell, String) : undefined;
    case 'text':
      return /(char|text)$/.test(base)
        ? within(range, `CAST(CONVERT(${cell} USING utf8mb4) AS BINARY)`, bytesOf)
        : undefined;
  }
}

async function findTable(session: Session, candidates: Candidates): Promise<Table | undefined> {
  const names = candidates.map(({ table }) => `LOWER(${quoteText(table)}) COLLATE utf8mb4_bin`);
  const known = await session.texts(`SELECT TABLE_SCHEMA, TABLE_NAME, ENGINE FROM information_schema.TABLES
    WHERE LOWER(CONVERT(TABLE_NAME USING utf8mb4)) IN (${names.join(', ')})`);
  const tables = known.map(([schema = '', table = '', engine = '']) => ({ schema, table, engine }));
  const found = candidates.map((candidate) => pickTable([candidate], tables)).find(Boolean);
  if (found === undefined) return undefined;

  const described = await session.texts(`SELECT COLUMN_NAME, COLUMN_TYPE, LOWER(DATA_TYPE), TABLE_SCHEMA, TABLE_NAME
    FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ${quoteText(found.schema)} AND TABLE_NAME = ${quoteText(found.table)}
    ORDER BY ORDINAL_POSITION`);
  const columns = described
    // The catalog compares names in any case, and a server may hold two that differ only so.
    .filter(([, , , schema, table]) => schema === found.schema && table === found.table)
    .map(([name = '', type = '', base = '']) => ({ name, type, base, carrier: carrierOf(base, type) }));
  if (columns.length === 0)
    throw new FluidError(
      'access-denied',
      `The user may read no column of ${spellTable(found)}. Grant it SELECT there.`,
    );
  const isUnversioned = /^(MyISAM|Aria|MEMORY|CSV|ARCHIVE)$/i.test(found.engine);
  return {
    fields: columns.map(({ name, type }) => ({ name, type })),
    cautions: isUnversioned
      ? [`${spellTable(found)} is a ${found.engine} table, so it is not read as of the same moment as other tables.`]
      : [],
    spool(path, range) {
      const cursor = range && columns[range.index];
      const condition = cursor && conditionOf(range, cursor);
      const filter = condition ? `WHERE ${condition} OR ${quoteName(cursor.name)} IS NULL` : '';
      const from = `${quoteName(found.schema)}.${quoteName(found.table)}`;
      return spoolRows(
        path,
        columns,
        session.stream(`SELECT ${columns.map(selected).join(', ')} FROM ${from} ${filter}`),
      );
    },
  };
}

export async function mysqlSnapshot(address: DatabaseAddress, signal: AbortSignal): Promise<Snapshot> {
  const session = await Session.open(address, signal);
  try {
    for (const statement of BEGIN) await session.texts(statement);
  } catch (error) {
    session.close();
    throw error;
  }
  return {
    table: address.table,
    async find(candidates) {
      const [first, ...rest] = candidates
        .map(({ schema = address.schema ?? address.database, table }) => ({ schema, table }))
        .filter(({ schema }) => schema !== undefined);
      if (first !== undefined) return findTable(session, [first, ...rest]);
      throw new FluidError(
        'usage',
        `Name the database of ${candidates[0].table}: as connection.database, or before a dot.`,
      );
    },
    close: async () => session.close(),
  };
}
