// What a run asks of the database itself, beside what Debezium reads from it.
import { FluidError, type RunContext, type SourceField, type Stream } from '../../../../api/index.js';
import type { Config } from '../connect/connector.js';
import type { Database } from '../database.js';

export interface Table {
  /** In MySQL and MariaDB, the database. */
  readonly schema: string;
  readonly name: string;
}

export interface Origin {
  /** The table that a stream stands for. It throws if its changes could not be merged by the stream's key. */
  tableOf(stream: Stream): Promise<Table>;
  columnsOf(stream: Stream): Promise<SourceField[]>;
  /** The connector's settings that are this database's own. */
  readonly config: Config;
  /** Why the log can no longer be read from where the connector had got to, if the database shows that. */
  loss(): Promise<string | undefined>;
  /** Writes a text into the log, after all that has been committed. Undefined where the database has no way to. */
  readonly mark: ((text: string) => Promise<void>) | undefined;
  /** Frees what the connector has reserved, and names it. */
  release(): Promise<string[]>;
  close(): Promise<void>;
}

export const spellTable = ({ schema, name }: Table): string => `${schema}.${name}`;

/** A database that only the connector speaks to. Names are taken as they are written. */
export function unreachedOrigin({ source }: RunContext, { kind, database, user }: Database): Origin {
  const usual = kind === 'sqlserver' ? 'dbo' : kind === 'oracle' ? user.toUpperCase() : database;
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
    mark: undefined,
    release: async () => [],
    close: async () => {},
  };
}
