// SQL builds on Spark. They run beside its checks, so that one cluster serves both.
import { expect, test } from 'vitest';
import { counts, site, transformation } from '../support/landing.js';
import { inPlaceSuite } from './in-place-suite.js';

/** `rows(statement)` runs on the cluster at `url()`. */
export function sparkBuilds(url, rows) {
  let schemas = 0;
  async function fresh() {
    const schema = `built${process.pid}_${schemas++}`;
    const run = async (statement) => (await rows(statement)).map((row) => row.join('|')).join('\n');
    await run(`CREATE SCHEMA ${schema}`);
    return {
      schema,
      run,
      variables: { SPARK_REMOTE: url() },
      tables: async () => (await rows(`SHOW TABLES IN ${schema}`)).map(([, table]) => table).sort(),
      bindingOf: (table) => ({
        platform: 'other',
        format: 'other',
        location: { schema, table },
        properties: { engine: 'spark' },
      }),
    };
  }

  inPlaceSuite(fresh);

  test('the next run mends a swap that was left half done, even if it is then refused', async () => {
    const { schema, run, bindingOf, tables, variables } = await fresh();
    const { apply, write } = site(transformation('SELECT 1 AS id', { binding: bindingOf('t') }), {}, variables);
    expect(counts(await apply())).toEqual([1, 1, 0, 0]);
    await run(`ALTER TABLE ${schema}.t RENAME TO ${schema}.t__fluid_old`);
    await run(`CREATE TABLE ${schema}.t__fluid_0123456789ab_1 (id INT)`);
    write('c.yaml', transformation('SELECT 1 AS id LIMIT 0', { binding: bindingOf('t') }));
    expect((await apply()).error_code).toBe('load-refused');
    expect([await tables(), await run(`TABLE ${schema}.t`)]).toEqual([['t'], '1']);
  });
}
