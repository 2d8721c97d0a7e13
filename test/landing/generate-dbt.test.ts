// What is written and what is said. test/integration/dbt-generate.test.ts has dbt build it.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { generateDbt } from '../../src/index.js';
import { exposed, productOf } from '../support/dbt.js';
import { acquisition, ID, localAt, site, transformation } from '../support/landing.js';

const query = (id, sql, more = {}) => ({
  id,
  pattern: 'embedded-logic',
  engine: 'sql',
  properties: { sql },
  outputs: [id],
  ...more,
});
const built = (builds, top) =>
  productOf(
    builds,
    builds.map(({ id }) => exposed(id, localAt(`${id}.parquet`), [{ name: 'id', type: 'string' }])),
    top,
  );

function generating(contract, variables) {
  const here = site(contract, {}, variables);
  return {
    ...here,
    generate: (options = {}) => generateDbt('c.yaml', { ...here.context, ...options }),
    read: (path) => readFileSync(join(here.cwd, 'dbt_project', path), 'utf8'),
  };
}

const modelsIn = ({ files }) => files.flatMap((file) => /models\/(\w+)\.sql$/.exec(file)?.[1] ?? []);
const saidOf = ({ losses }, subject) =>
  losses.flatMap((loss) => (loss.subject === subject ? loss.message : [])).join(' ');

describe('generate dbt', () => {
  const two = built([query('second', 'SELECT id FROM first'), query('first', "SELECT 'a' AS id", { engine: 'dbt' })]);

  it('writes the first build, to which the others are sources, or all of them', async () => {
    const { generate, read } = generating(two);
    const one = await generate();
    expect([modelsIn(one), saidOf(one, 'first')]).toEqual([
      ['second'],
      expect.stringMatching(/no file at.*--all-builds|--all-builds.*no file at/),
    ]);
    expect(read('models/second.sql')).toContain("source('p', 'first')");
    expect(read('models/schema.yml')).toContain("read_parquet('../first.parquet')");
    expect(modelsIn(await generate({ allBuilds: true, overwrite: true }))).toEqual(['first', 'second']);
    expect(read('models/second.sql')).toContain("ref('first')");
  });

  it("replaces a project only when told to, and removes its own old models but not the user's", async () => {
    const { generate, read, write, cwd } = generating(two);
    await generate({ allBuilds: true });
    write('dbt_project/models/mine.sql', 'select 1');
    await expect(generate()).rejects.toMatchObject({ code: 'usage' });
    expect(read('models/second.sql')).toContain("ref('first')");
    expect((await generate({ overwrite: true })).removed).toEqual(['dbt_project/models/first.sql']);
    expect(['first', 'mine'].map((name) => existsSync(join(cwd, `dbt_project/models/${name}.sql`)))).toEqual([
      false,
      true,
    ]);
    await expect(generate({ output: 'c.yaml' })).rejects.toMatchObject({ code: 'usage' });
  });

  it('orders a model after one whose file it reads', async () => {
    const builds = [query('a', "SELECT 'a' AS id"), query('b', "SELECT id FROM 'a.parquet'")];
    const { generate, read } = generating(built(builds));
    await generate({ allBuilds: true });
    expect(read('models/b.sql')).toContain("-- depends_on: {{ ref('a') }}");
  });

  it("writes no variable's value into the SQL", async () => {
    const contract = transformation(`SELECT md5('\${SALT}' || {{ key }}) AS id LIMIT \${MOST:-5}`, {
      parameters: { key: `\${UNSET}` },
    });
    const { generate, read } = generating(contract, { SALT: 'hidden-value' });
    await generate();
    expect(read('models/t.sql')).not.toContain('hidden-value');
    expect(read('models/t.sql').match(/env_var\(.*?\)/g)).toEqual([
      'env_var("SALT")',
      'env_var("UNSET")',
      'env_var("MOST", "5")',
    ]);
  });

  it.each([
    ['CREATE MACRO one() AS 1; SELECT one() AS id', /CREATE MACRO/],
    ['SET threads = 1; SELECT 1 AS id', /SET threads/],
    ['SELECT 1 AS id) AS a, (SELECT 2', /cannot be a part/],
    ["SELECT id FROM 's3://bucket/a.parquet'", /reads an address/],
    ['SELECT id FROM theirs', /No contract of other/],
    ["SELECT id FROM {{ ref('x') }}", /none of its parameters/],
  ])('leaves out the build of %s, and says why', async (sql, why) => {
    const top = { consumes: [{ productId: 'other', exposeId: 'theirs' }] };
    const { generate } = generating(built([query('odd', sql), query('plain', "SELECT 'a' AS id")], top));
    await expect(generate()).rejects.toMatchObject({ code: 'unsupported-source', message: expect.stringMatching(why) });
    const result = await generate({ allBuilds: true });
    expect([modelsIn(result), saidOf(result, 'odd')]).toEqual([['plain'], expect.stringMatching(why)]);
  });

  it('names a binding, a rule and a schedule that it does not carry over', async () => {
    const contract = transformation('SELECT 1 AS id', {
      schema: [ID],
      binding: {
        platform: 'snowflake',
        format: 'snowflake_table',
        location: { database: 'D', schema: 'S', table: 'T' },
      },
      contract: { dq: { rules: [{ id: 'steady', type: 'drift_detection', selector: 'id', severity: 'error' }] } },
      build: { execution: { trigger: { type: 'schedule', cron: '0 2 * * *' } } },
    });
    const result = await generating(contract).generate();
    expect(saidOf(result, 't')).toMatch(/lies on snowflake.*rule "steady"/);
    expect(saidOf(result, 'b')).toMatch(/execution/);
  });

  it('refuses a contract that has no SQL build', async () => {
    await expect(generating(acquisition()).generate()).rejects.toMatchObject({ code: 'usage' });
  });
});
