import type { PostgresLink } from '../../../api/postgres.js';
import type { Replacement, Site } from '../../../api/site.js';
import { join, name, type Sql, sql, verbatim } from '../../../core/sql/sql.js';
import { addIndexes, fill, STAGED } from './fill.js';
import { claim, conclude, explain } from './transaction.js';
import { postgresType } from './types.js';

/** Results are temporary tables, which go with the connection. Between drafts a transaction stays open, for the engine. */
export async function openPostgresSite(link: PostgresLink): Promise<Site> {
  await link.begin('write').catch(async (error: unknown) => {
    await link.close();
    throw error;
  });
  let results = 0;

  /** Ends the transaction, so that a rollback spares what it has made and others can have the tables that it has read. */
  async function renew(end: 'COMMIT' | 'ROLLBACK'): Promise<void> {
    await link.run(end);
    await link.begin('write');
  }

  async function stage({ candidates, label, base, columns, from, key }: Replacement) {
    const values = columns.map((column) => {
      const value = column.isCast ? sql`CAST(${column.value} AS ${verbatim(postgresType(column))})` : column.value;
      return sql`${value} AS ${name(column.name)}`;
    });
    const make = async (table: Sql): Promise<number> =>
      (await link.run(sql`CREATE TABLE ${table} AS SELECT ${join(values)} FROM ${from}`)).count;

    await link.run('COMMIT');
    const { place, last } = await claim(link, candidates, { id: base }, label);
    const change = { kind: 'replace', columns, key } as const;
    if (place.exists) {
      await fill(link, { table: place.relation, count: await make(STAGED), change, removes: undefined, last, label });
    } else {
      await make(place.relation);
      await addIndexes(link, place.relation, change);
    }
    return place;
  }

  return {
    engine: link.engine,
    async keep(query) {
      const table = `_fluid_result${results++}`;
      // In a subquery the server refuses a WITH that deletes or writes, which would stand though the result were refused.
      const { count } = await link.run(sql`CREATE TEMP TABLE ${name(table)} AS SELECT * FROM (${query}) AS result`);
      await link.run(sql`ANALYZE pg_temp.${name(table)}`);
      const [[schema] = []] = (await link.run('SELECT CAST(pg_my_temp_schema() AS regnamespace)')).rows;
      await renew('COMMIT');
      return { table: { schema: String(schema), table }, count };
    },
    async alias(given, { schema, table }) {
      const relation = join(
        [schema, table].flatMap((part) => (part === undefined ? [] : [name(part)])),
        '.',
      );
      // The server reads a name without quotes in lower case.
      for (const each of new Set([given, given.toLowerCase()])) {
        await link.run(sql`DROP VIEW IF EXISTS pg_temp.${name(each)}`);
        await link.run(sql`CREATE TEMP VIEW ${name(each)} AS TABLE ${relation}`);
      }
    },
    async stage(replacement) {
      const fail = (error: unknown): Promise<never> => Promise.reject(explain(error, replacement.label));
      // On a connection that is gone, the next statement says so.
      const discard = (): Promise<void> => renew('ROLLBACK').catch(() => undefined);
      const place = await stage(replacement).catch((error: unknown) => discard().then(() => fail(error)));
      return { publish: (commit) => conclude(link, place, commit).catch(fail), discard };
    },
    close: () => link.close(),
  };
}
