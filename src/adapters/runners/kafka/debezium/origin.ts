// What a run asks of the database itself, beside what Debezium reads from it.
import { FluidError, listed, type RunContext, type SourceField, type Stream, suggest } from '../../../../api/index.js';
import type { Config } from '../connect/connector.js';
import type { Database } from '../database.js';
import type { Settings } from '../options.js';

export interface Table {
  /** In MySQL and MariaDB, the database. */
  readonly schema: string;
  readonly name: string;
  /** A table that is made anew has another. */
  readonly id?: number;
}

/** What shows that a run has caught up. */
export type Proof =
  /** A text that is written into the log, after all that has been committed, comes back through the topic. */
  | { readonly is: 'mark'; write(text: string): Promise<void> }
  /** The connector's offset passes what is now the end of the log. */
  | { readonly is: 'offset'; endOfLog(): Promise<(offset: Settings) => boolean> }
  /** A snapshot that the run has started ends. */
  | { readonly is: 'snapshot' };

export interface Origin {
  /** The table that a stream stands for. It throws if its changes could not be merged by the stream's key. */
  tableOf(stream: Stream): Promise<Table>;
  columnsOf(stream: Stream): Promise<SourceField[]>;
  /** The connector's settings that are this database's own. */
  readonly config: Config;
  /** Why the log can no longer be read from where the connector had got to, if the database shows that. */
  loss(): Promise<string | undefined>;
  readonly proof: Proof;
  /** Frees what the connector has reserved, and names it. */
  release(): Promise<string[]>;
  close(): Promise<void>;
}

export const spellTable = ({ schema, name }: Table): string => `${schema}.${name}`;

/** With no schema named, a table of `public` comes before any other of its name. */
export function findTable<Listed extends Table>(
  tables: readonly Listed[],
  { name }: Stream,
  schemas: readonly string[],
): Listed {
  const matching = (fold: (text: string) => string): Listed[][] => {
    const named = tables.filter((table) => fold(table.name) === fold(name));
    return [
      tables.filter((table) => fold(spellTable(table)) === fold(name)),
      named.filter(({ schema }) => (schemas.length > 0 ? schemas : ['public']).includes(schema)),
      schemas.length > 0 ? [] : named,
    ];
  };
  const candidates = [...matching((text) => text), ...matching((text) => text.toLowerCase())];
  const [only, ...others] = candidates.find(({ length }) => length > 0) ?? [];
  if (only === undefined) {
    const known = tables.map((table) => (name.includes('.') ? spellTable(table) : table.name));
    const where = schemas.length > 0 ? ` in ${listed(schemas)}` : '';
    throw new FluidError('unknown-name', `The database has no table ${name}${where}. ${suggest(name, known)}`);
  }
  if (others.length === 0) return only;
  throw new FluidError(
    'ambiguous-input',
    `${name} could be ${listed([only, ...others].map(spellTable))}. Name one under source.streams.`,
  );
}

/** A database that only the connector speaks to. Names are taken as they are written. */
export function unreachedOrigin({ source }: RunContext, { kind, user }: Database): Origin {
  const usual = kind === 'oracle' ? user.toUpperCase() : 'dbo';
  return {
    async tableOf({ name: written }) {
      const [, schema, name = written] = /^([^.]+)\.(.+)$/.exec(written) ?? [];
      if (schema === undefined && source.schemas.length > 1)
        throw new FluidError(
          'ambiguous-input',
          `There are several schemas, so write the stream ${written} as schema.table.`,
        );
      return { schema: schema ?? source.schemas[0] ?? usual, name };
    },
    columnsOf: async ({ columns }) => [...columns],
    config: {},
    loss: async () => undefined,
    proof: { is: 'snapshot' },
    release: async () => [],
    close: async () => {},
  };
}
