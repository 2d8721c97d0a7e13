import type { Row } from '../../../api/engine.js';
import type { PostgresLink } from '../../../api/postgres.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import type { DatabaseAddress } from '../../../core/model/address.js';
import { postgresDialect } from '../../../core/sql/postgres/dialect.js';
import type { Carrier } from './spool.js';
import { type Range, type Snapshot, type Table, within } from './table-source.js';

const { quoteName, quoteText } = postgresDialect;

/** A domain counts as the type that it is over. What the role may not read is left out. */
const COLUMNS = `WITH RECURSIVE columns AS (
    SELECT attnum, attname, format_type(atttypid, atttypmod) AS declared, atttypid AS type FROM pg_catalog.pg_attribute
    WHERE attrelid = CAST($1 AS REGCLASS) AND attnum > 0 AND NOT attisdropped AND has_column_privilege(attrelid, attnum, 'SELECT')
    UNION ALL SELECT attnum, attname, declared, typbasetype FROM columns JOIN pg_catalog.pg_type AS t ON t.oid = type WHERE typtype = 'd')
  SELECT attname, declared, typname, typcategory, current_setting('server_encoding')
  FROM columns JOIN pg_catalog.pg_type AS t ON t.oid = type WHERE typtype <> 'd' ORDER BY attnum`;

/** JSON never holds these two characters, so each line comes out as it is. */
const AS_LINES = "(FORMAT csv, DELIMITER E'\\x01', QUOTE E'\\x02', ENCODING 'UTF8')";

const CARRIERS = new Map<string, Carrier>([
  ['bool', 'BOOLEAN'],
  ['int2', 'BIGINT'],
  ['int4', 'BIGINT'],
  ['int8', 'BIGINT'],
  ['float4', 'FLOAT'],
  ['float8', 'DOUBLE'],
  ['bytea', 'BLOB'],
]);

interface Column {
  readonly name: string;
  readonly type: string;
  readonly base: string;
  readonly carrier: Carrier;
  readonly text: string;
  readonly isUtf8: boolean;
}

function textOf(cell: string, base: string, category: unknown): string {
  if (base === 'bytea') return `encode(${cell}, 'hex')`;
  if (base === 'money') return `CAST(CAST(${cell} AS NUMERIC) AS TEXT)`;
  if (base === '_money') return `CAST(to_json(CAST(${cell} AS NUMERIC[])) AS TEXT)`;
  if (category === 'A' || category === 'C' || base === 'hstore') return `CAST(to_json(${cell}) AS TEXT)`;
  // Cast to text, a lone address would gain a /32.
  if (base === 'inet') return `CASE WHEN ${cell} IS NOT NULL THEN concat(${cell}) END`;
  return `CAST(${cell} AS TEXT)`;
}

function columnOf([name, type, typeName, category, encoding]: Row): Column {
  const base = String(typeName);
  return {
    name: String(name),
    type: String(type),
    base,
    carrier: CARRIERS.get(base) ?? 'VARCHAR',
    text: textOf(quoteName(String(name)), base, category),
    isUtf8: encoding === 'UTF8',
  };
}

/** Undefined where the server would not order the values as the write path does. */
function conditionOf(range: Range, { name, base, text, isUtf8 }: Column): string | undefined {
  const cell = quoteName(name);
  switch (range.kind) {
    case 'time':
      // Years before 1, and -infinity, are there to be rejected.
      return /^(date|timestamp|timestamptz)$/.test(base)
        ? `${within(range, cell, (bound) => `TIMESTAMPTZ ${quoteText(bound)}`)} OR ${cell} < '0001-01-01'`
        : undefined;
    case 'number':
      return /^(int[248]|numeric)$/.test(base) ? within(range, cell, String) : undefined;
    case 'text':
      return isUtf8 && /^(text|varchar|bpchar|citext|uuid)$/.test(base)
        ? within(range, `${text} COLLATE "C"`, quoteText)
        : undefined;
  }
}

function tableOf(link: PostgresLink, relation: string, columns: readonly Column[]): Table {
  const values = columns.map(({ text, carrier }, index) => `${text} AS ${carrier === 'BLOB' ? 'b' : 't'}${index}`);
  return {
    fields: columns.map(({ name, type }) => ({ name, type })),
    async spool(path, range) {
      const cursor = range && columns[range.index];
      const condition = cursor && conditionOf(range, cursor);
      const filter = condition ? `WHERE ${condition} OR ${quoteName(cursor.name)} IS NULL` : '';
      const rows = `SELECT row_to_json(r) FROM (SELECT ${values.join(', ')} FROM ${relation} ${filter}) AS r`;
      await link.copyTo(`COPY (${rows}) TO STDOUT ${AS_LINES}`, path);
      return columns;
    },
  };
}

export async function postgresSnapshot(link: PostgresLink, address: DatabaseAddress): Promise<Snapshot> {
  await link.begin('snapshot').catch((error: unknown) => link.close().then(() => Promise.reject(error)));
  return {
    table: address.table,
    async find(candidates, declared) {
      // The engine refuses a table of which the role may not read a declared column.
      const [found] = await link.engine.open([
        { kind: 'table', candidates, names: [], columns: declared, settings: {} },
      ]);
      if (found === undefined || 'missing' in found || found.table === undefined) return undefined;
      const relation = `${quoteName(found.table.schema ?? '')}.${quoteName(found.table.table)}`;
      const columns = (await link.run(COLUMNS, [relation])).rows.map(columnOf);
      if (columns.length === 0) throw new FluidError('unsupported-source', `${relation} has no columns.`);
      const hidesRows = found.warnings().some(({ message }) => message.startsWith('Row security'));
      const caution = `Row security applies to ${relation}, so only the rows that this role may see are read.`;
      return { ...tableOf(link, relation, columns), cautions: hidesRows ? [caution] : [] };
    },
    close: () => link.close(),
  };
}
