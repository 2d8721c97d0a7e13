import { randomBytes } from 'node:crypto';
import type { Engine } from '../../../api/engine.js';
import type { Replacement, Site, SiteTarget } from '../../../api/site.js';
import { writeConflict } from '../../../api/stored-commit.js';
import { asWriteFailure } from '../../../api/table-change.js';
import { spellTable, type TableName } from '../../../core/model/address.js';
import type { Commit } from '../../../core/model/commit.js';
import { name, type Sql, sql } from '../../../core/sql/sql.js';
import {
  createSchemaOf,
  describe,
  type Place,
  propertiesOf,
  relationOf,
  rename,
  retired,
  type Spark,
  survey,
  tablesBeside,
} from './catalog.js';
import { overwriting, partitioning, queryOf } from './statements.js';

/** Results are tables beside the one that they are for, since Spark has no temporary ones. */
export function openSparkSite(home: Extract<SiteTarget, { kind: 'spark' }>, engine: Engine): Site {
  const spark: Spark = { engine, catalog: home.address.catalog };
  const own = (table: TableName): Sql => relationOf(spark, table);
  const run = async (statement: Sql): Promise<void> => void (await engine.rows(statement));
  const session = randomBytes(6).toString('hex');
  const made: TableName[] = [];
  const swept = new Set<string>();

  /** Without PURGE, Iceberg would keep the files. With it, other tables would miss the trash. */
  async function drop(table: TableName): Promise<void> {
    const { isTransactional } = await describe(spark, table, '').catch(() => ({ isTransactional: false }));
    await run(sql`DROP TABLE IF EXISTS ${own(table)} ${isTransactional ? sql`PURGE` : sql``}`);
  }

  /** Makes a table beside another, after clearing away those that dead runs have left there. */
  async function create(beside: TableName, query: Sql): Promise<TableName> {
    const prefix = `${beside.table.toLowerCase()}__fluid_`;
    if (!swept.has(spellTable(beside))) {
      const tables = await tablesBeside(spark, beside);
      if (tables === undefined) await createSchemaOf(spark, beside);
      const isLeft = (table: string): boolean =>
        table.startsWith(prefix) && /^[0-9a-f]{12}_\d+$/.test(table.slice(prefix.length));
      for (const table of tables?.filter(isLeft) ?? []) await drop({ ...beside, table });
      swept.add(spellTable(beside));
    }
    const table = { ...beside, table: `${prefix}${session}_${made.length}` };
    made.push(table);
    await run(sql`CREATE TABLE ${own(table)} AS ${query}`);
    return table;
  }

  /** A plain catalog has no way to replace a table, so there is a moment between the two renames. */
  async function swap(staged: TableName, { table, held }: Place): Promise<void> {
    const old = retired(table);
    if (held) {
      await drop(old);
      await rename(spark, table, old);
    }
    await rename(spark, staged, table).catch(async (error: unknown) => {
      if (held) await rename(spark, old, table).catch(() => undefined);
      throw error;
    });
    made.push(old);
  }

  async function stage(replacement: Replacement) {
    const { candidates, label, layout, base } = replacement;
    const { table, held } = await survey(spark, candidates, label);
    const staged = await create(table, queryOf(replacement));
    const { columns, isTransactional } = await describe(spark, staged, label);
    const hasRows = (await engine.rows(sql`SELECT 1 FROM ${own(staged)} LIMIT 1`)).length > 0;
    const relation = own(table);
    // A plain table's partitions may stay behind when it is renamed, so such a table is overwritten like anyone's.
    const isOurs = held?.isOurs ?? (isTransactional || layout.partitions.length === 0);
    const overwrite =
      held &&
      !isOurs &&
      (await overwriting(spark, replacement, { ...held, relation }, { columns, relation: own(staged) }));

    return async (commit: Commit): Promise<void> => {
      const place = await survey(spark, candidates, label);
      if (place.held?.isRetired || place.held?.commit?.id !== base || place.held?.isOurs !== held?.isOurs)
        throw writeConflict(label);
      const properties = propertiesOf(commit, { hasRows, isOurs });
      if (overwrite) {
        for (const statement of overwrite) await run(statement);
        await run(sql`ALTER TABLE ${relation} SET ${properties}`);
      } else if (isOurs && !isTransactional) {
        await run(sql`ALTER TABLE ${own(staged)} SET ${properties}`);
        await swap(staged, place);
      } else {
        const verb = held ? sql`REPLACE` : sql`CREATE`;
        await run(sql`${verb} TABLE ${relation} ${partitioning(layout)} ${properties} AS TABLE ${own(staged)}`);
      }
    };
  }

  return {
    engine,
    async keep(query) {
      const table = await create(home.candidates.at(-1) ?? home.candidates[0], query);
      const [[count] = []] = await engine.rows(sql`SELECT count(*) FROM ${own(table)}`);
      return { table, count: Number(count) };
    },
    alias: (given, table) => run(sql`CREATE OR REPLACE TEMPORARY VIEW ${name(given)} AS TABLE ${own(table)}`),
    async stage(replacement) {
      const fail = (error: unknown): Promise<never> => Promise.reject(asWriteFailure(error, replacement.label));
      const publish = await stage(replacement).catch(fail);
      return { publish: (commit) => publish(commit).catch(fail), discard: async () => undefined };
    },
    async close() {
      // What cannot be dropped now is dropped by the next run.
      for (const table of made) await drop(table).catch(() => undefined);
      await engine.close();
    },
  };
}
