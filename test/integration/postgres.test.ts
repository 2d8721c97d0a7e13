import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { check, exportContract, validate } from '../../src/index.js';
import { conformance } from '../conformance/suite.js';
import { outcomes, ruleOf } from '../support/checking.js';
import { confinedCli } from '../support/confined.js';
import { needsPostgres } from '../support/servers/postgres.js';
import { postgresScript } from '../support/servers/postgres-tables.js';
import { column, fluid, odcs, workspace } from '../support/workspace.js';

const postgres = needsPostgres();
const OWNER = { PGUSER: 'tests' };
const serverFor = (more = {}) => ({
  type: 'postgres',
  host: '127.0.0.1',
  port: postgres.port,
  database: 'postgres',
  schema: 'public',
  ...more,
});
const on = (table, properties, object = {}, server = {}) =>
  odcs(properties, { physicalName: table, ...object }, { servers: [{ server: 'db', ...serverFor(server) }] });
const checkOn = (contract, options = {}) =>
  check('c.yaml', { cwd: workspace({ 'c.yaml': contract }), variables: OWNER, ...options });
const query = (id, sql, mustBe = 0) => ({ id, type: 'sql', query: sql, mustBe });

describe('on PostgreSQL', () => {
  conformance({
    load(tables) {
      for (const table of tables) postgres.psql(postgresScript(table, 'public'));
      return { server: serverFor(), options: { variables: OWNER } };
    },
  });
});

describe("PostgreSQL's own types", () => {
  test('are judged by their values, and keep their types in a contract’s SQL', async () => {
    postgres.psql(`CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE DOMAIN cents AS numeric(6,2); CREATE DOMAIN price AS cents;
      CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
      CREATE TABLE kinds (id uuid, free numeric, price price, cash money, code char(4), mood mood, ip inet, at timestamptz,
        day date, opens time, doc json, tags text[], word text COLLATE blind, span interval);
      INSERT INTO kinds VALUES
        ('123e4567-e89b-12d3-a456-426614174000', '1${'0'.repeat(400)}.5', 1.5, 1.25, 'ab', 'ok', '10.0.0.1', now(), '2026-06-28', '09:00', '{"n": 1}', '{a}', 'a', '1 day'),
        ('123E4567-e89b-12d3-a456-426614174000', 'NaN', 'NaN', -1, 'abcd', 'sad', '10.0.0.0/8', 'infinity', '-infinity', '18:00', 'null', '{a,b}', 'A', NULL),
        (NULL, 'Infinity', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[1]', NULL, NULL, NULL)`);
    const options = (logicalTypeOptions) => ({ logicalTypeOptions });
    const properties = [
      column('id', 'string', { physicalType: 'uuid', unique: true }),
      column('free', 'number', options({ maximum: `1${'0'.repeat(400)}.4` })),
      column('price', 'integer'),
      column('cash', 'number', options({ minimum: 0 })),
      column('code', 'string', options({ maxLength: 2 })),
      column('mood', 'string', { enum: [{ value: 'ok' }] }),
      column('ip', 'string', options({ format: 'ipv4' })),
      column('at', 'timestamp'),
      column('day', 'date'),
      column('opens', 'time', options({ maximum: '17:00:00' })),
      column('doc', 'object', { required: true }),
      column('tags', 'array', options({ maxItems: 1 })),
      column('word', 'string', { unique: true, ...options({ pattern: '^a' }) }),
      column('span', 'string', options({ format: 'duration' })),
    ];
    const native =
      "SELECT count(*) FROM t WHERE 'a' = ANY (tags) AND doc ->> 'n' = '1' AND ip << '10.0.0.0/8' AND mood > 'sad' AND id = gen_random_uuid() IS FALSE";
    const result = await checkOn(on('kinds', properties, { quality: [query('native', native, 1)] }));
    expect(outcomes(result)).toEqual({
      't.id.unique': 1,
      't.free.type': 2,
      't.free.maximum': 1,
      't.price.type': 2,
      't.cash.minimum': 1,
      't.code.maxLength': 1,
      't.mood.enum': 1,
      't.ip.format': 1,
      't.at.type': 1,
      't.day.type': 1,
      't.opens.maximum': 1,
      't.doc.type': 1,
      't.doc.required': 1,
      't.tags.maxItems': 1,
      't.word.pattern': 1,
    });
  });

  test('an array is judged by its depth, and a name past 63 bytes finds the column that it was cut to', async () => {
    const long = 'n'.repeat(70);
    postgres.psql(`CREATE TABLE arrays (flat int[], grid int[], cash money[], ${long} int);
      INSERT INTO arrays VALUES ('[5:6]={1,-1}', '{{1,2},{3,-4}}', '{1.50}', -1), ('{{1},{2}}', '{1}', '{-1}', 1), ('{}', NULL, NULL, 1)`);
    const positive = (logicalType) => ({ logicalType, logicalTypeOptions: { minimum: 0 } });
    const listOf = (items) => ({ logicalType: 'array', items });
    const result = await checkOn(
      on('postgres.public.arrays', [
        { name: 'flat', ...listOf(positive('integer')) },
        { name: 'grid', ...listOf(listOf(positive('integer'))) },
        { name: 'cash', ...listOf(positive('number')) },
        { name: 'long', physicalName: long, ...positive('integer') },
      ]),
    );
    expect(outcomes(result)).toEqual({
      't.flat.type': 1,
      't.flat[].minimum': 1,
      't.grid[].type': 1,
      't.grid[].minimum': 1,
      't.cash[].minimum': 1,
      't.long.minimum': 1,
    });
    expect(ruleOf(result, 't.flat[].minimum').samples[0].value).toBe('-1');
  });

  test('what it cannot say is not run, and says why', async () => {
    postgres.psql("CREATE TABLE beyond (a text); INSERT INTO beyond VALUES ('b')");
    const result = await checkOn(
      on('beyond', [
        column('a', 'string', { logicalTypeOptions: { pattern: '^(a)?\\1b$' }, enum: [{ value: 'b\0' }] }),
      ]),
    );
    expect(outcomes(result)).toEqual({ 't.a.pattern': 'not_run', 't.a.enum': 'not_run' });
    expect(ruleOf(result, 't.a.pattern').reason).toMatch(/PostgreSQL.*backreference/);
    expect(result.exitCode).toBe(2);
  });

  test('a table too wide for one statement is checked whole', async () => {
    const names = Array.from({ length: 450 }, (_, index) => `c${index}`);
    postgres.psql(
      `CREATE TABLE wide (${names.map((name) => `${name} text`)}); INSERT INTO wide (c0, c449) VALUES ('x', '0')`,
    );
    const result = await checkOn(
      on(
        'wide',
        names.map((name) => column(name, 'integer', { logicalTypeOptions: { minimum: 1 } })),
      ),
    );
    expect(outcomes(result)).toEqual({ 't.c0.type': 1, 't.c449.minimum': 1 });
  });
});

test('the pass over all rows can run in parallel, and row rules add no query', async () => {
  postgres.psql(`CREATE TABLE shared (n numeric, at timestamp); INSERT INTO shared VALUES (1, now());
    CREATE ROLE explained LOGIN SUPERUSER PASSWORD 'x'; ALTER ROLE explained SET session_preload_libraries = auto_explain`);
  const settings = 'auto_explain.log_min_duration min_parallel_table_scan_size parallel_setup_cost parallel_tuple_cost';
  const PGOPTIONS = settings.replace(/\S+/g, '-c $&=0');
  const properties = [
    column('n', 'number', { required: true, logicalTypeOptions: { minimum: 0, maximum: 9 } }),
    column('at', 'timestamp'),
  ];
  const result = await checkOn(on('shared', properties), {
    variables: { PGUSER: 'explained', PGPASSWORD: 'x', PGOPTIONS },
  });
  expect(result.exitCode).toBe(0);
  expect(postgres.log().match(/\w+ Seq Scan on shared| {2}Seq Scan on shared/g)).toEqual([
    'Parallel Seq Scan on shared',
  ]);
});

describe('the rows behind a count', () => {
  const properties = [
    column('id', 'integer', { primaryKey: true }),
    column('email', 'string', { classification: 'restricted', logicalTypeOptions: { format: 'email' } }),
    column('n', 'integer', { logicalTypeOptions: { maximum: 0 } }),
  ];

  test('are named by their key, masked where sensitive, and all written to the rejects', async () => {
    postgres.psql(`CREATE TABLE many AS SELECT i AS id, CASE WHEN i % 10 = 0 AND i < 100 THEN 'hidden' || i ELSE 'a@example.org' END AS email, 1 AS n
      FROM generate_series(104000, 1, -1) AS i`);
    const cwd = workspace({
      'c.yaml': on('many', properties, { quality: [query('spills', 'SELECT max(CAST(email AS INTEGER)) FROM t')] }),
    });
    const run = await confinedCli(
      cwd,
      ['check', 'c.yaml', '--rejects', 'bad.jsonl', '-o', 'report.json', '--debug'],
      OWNER,
    );
    const result = JSON.parse(readFileSync(join(cwd, 'report.json'), 'utf8'));
    expect(run.status).toBe(1);
    expect(outcomes(result)).toEqual({ 't.email.format': 9, 't.n.maximum': 104_000, spills: 'errored' });
    expect(
      ruleOf(result, 't.email.format').samples.map(({ file, row, key, value }) => [file, row, key, value]),
    ).toEqual([10, 20, 30, 40, 50].map((id) => ['public.many', null, `id='${id}'`, '[masked]']));
    expect(ruleOf(result, 't.n.maximum').samples).toHaveLength(5);
    expect(run.stdout).toContain("row id='10': email='[masked]'");
    expect(run.output + JSON.stringify(result)).not.toMatch(/hidden\d|a@example/);
    const rejects = readFileSync(join(cwd, 'bad.jsonl'), 'utf8').trim().split('\n');
    expect(rejects).toHaveLength(104_000);
    expect(JSON.parse(rejects[9])).toMatchObject({ record: { id: 10, email: 'hidden10', n: 1 }, reasons: [{}, {}] });
  });
});

describe('finding the table', () => {
  const id = [column('id', 'integer', { unique: true })];
  const binding = (location, properties) => ({
    binding: { platform: 'postgres', format: 'postgres_table', location, properties },
  });

  test('views, partitions, other schemas and other cases are found', async () => {
    postgres.psql(`CREATE SCHEMA "Sales"; CREATE TABLE "Sales".parts (id int) PARTITION BY RANGE (id);
      CREATE TABLE "Sales".part PARTITION OF "Sales".parts DEFAULT; INSERT INTO "Sales".parts VALUES (1), (1);
      CREATE VIEW "a.b" AS TABLE "Sales".parts; CREATE MATERIALIZED VIEW kept AS TABLE "a.b"`);
    for (const [table, schema] of [
      ['PARTS', 'sales'],
      ['Sales.parts', 'public'],
      ['a.b', 'public'],
      ['kept', 'public'],
    ])
      expect(outcomes(await checkOn(on(table, id, {}, { schema }))), table).toEqual({ 't.id.unique': 1 });
  });

  test('a missing table is a failed check, and the other datasets are still checked', async () => {
    postgres.psql('CREATE TABLE present (id int); INSERT INTO present VALUES (1)');
    const orphan = column('id', 'integer', { relationships: [{ to: 'nowhere.id' }] });
    const schema = [
      { name: 'nowhere', properties: id },
      { name: 'present', properties: [orphan] },
    ];
    const cwd = workspace({ 'c.yaml': odcs([], {}, { schema, servers: [{ server: 'db', ...serverFor() }] }) });
    const run = await confinedCli(cwd, ['check', 'c.yaml', '--json'], OWNER);
    expect([run.status, run.json().rows]).toEqual([1, 1]);
    expect(outcomes(run.json())).toEqual({
      'nowhere.table-exists': 1,
      'nowhere.id.type': 'not_run',
      'nowhere.id.unique': 'not_run',
      'present.id.relationship': 'not_run',
    });
    const verified = await confinedCli(cwd, ['verify', 'c.yaml', '--json'], OWNER);
    expect(verified.json().results).toMatchObject({
      nowhere: { exists: false, status: 'mismatch' },
      present: { kind: 'table' },
    });
  });

  test('a FLUID binding, the PG variables, a URL and a socket all lead there', async () => {
    postgres.psql('CREATE TABLE bound (id int); INSERT INTO bound VALUES (NULL), (2)');
    const contract = (...place) => fluid([{ name: 'id', type: 'integer', required: true }], {}, binding(...place));
    const location = { database: 'postgres', schema: 'public', table: 'bound' };
    const url = `postgres://tests@127.0.0.1:${postgres.port}/postgres`;
    const ways = [
      [contract({ ...location, host: '127.0.0.1' }, { port: postgres.port, user: 'tests' }), { variables: {} }],
      [
        contract({ table: 'bound' }),
        { variables: { ...OWNER, PGHOST: postgres.socketFolder, PGPORT: `${postgres.port}`, PGDATABASE: 'postgres' } },
      ],
      [contract(location, { url: `\${DATABASE_URL}` }), { variables: { DATABASE_URL: url } }],
      [contract({ ...location, host: 'unused.invalid' }), { data: [url], variables: {} }],
      [contract(location), { engineUrl: url, variables: {} }],
    ];
    for (const [each, options] of ways) expect(outcomes(await checkOn(each, options))).toEqual({ 't.id.required': 1 });
  });

  test('no setting that picks the table is passed over', async () => {
    postgres.psql(`CREATE SCHEMA prod; CREATE TABLE prod.picked (id int); INSERT INTO prod.picked VALUES (NULL);
      CREATE TABLE picked (id int)`);
    const url = `postgres://tests@127.0.0.1:${postgres.port}/postgres`;
    const contract = (location, properties, top) =>
      fluid(
        [{ name: 'id', type: 'integer', required: true }],
        {},
        binding({ table: 'picked', ...location }, properties),
        { metadata: { owner: { team: 'a' } }, ...top },
      );
    for (const tail of ['?currentSchema=prod&application_name=x', '?options=-csearch_path%3Dprod'])
      expect((await checkOn(contract(), { data: [`jdbc:${url}${tail}`] })).violations, tail).toBe(1);
    await expect(checkOn(contract(), { data: [`${url}?search_path=prod`] })).rejects.toMatchObject({ code: 'usage' });
    await expect(checkOn(contract({ database: 'other' }, { url }))).rejects.toMatchObject({ code: 'ambiguous-input' });
    for (const tls of [{ ssl: true }, { sslMode: 'require' }])
      await expect(checkOn(contract({}, { url, ...tls }))).rejects.toMatchObject({ code: 'connection-failed' });

    const cwd = workspace({ 'c.yaml': contract({}, { url, schema: 'prod' }) });
    expect((await checkOn((await exportContract('c.yaml', { cwd, to: 'odcs' })).text)).violations).toBe(1);

    const inProd = (override) =>
      checkOn(contract({}, { url }, { environments: { prod: { exposes: [override] } } }), { env: 'prod' });
    expect((await inProd({ exposeId: 't', ...binding({ schema: 'prod' }) })).violations).toBe(1);
    await expect(inProd({ exposeId: 'tt', ...binding({ schema: 'prod' }) })).rejects.toMatchObject({
      code: 'invalid-contract',
    });
    expect(outcomes(await inProd({ exposeId: 't', contract: { dq: {} } }))).toEqual({ 't.contract': 'not_run' });
  });

  test('a table that an address or a server names stands for one dataset', async () => {
    postgres.psql(`CREATE TABLE staged (id int); INSERT INTO staged VALUES (1), (2), (3);
      CREATE TABLE owners (id int); INSERT INTO owners VALUES (1)`);
    const url = `postgres://127.0.0.1:${postgres.port}/postgres?table=staged`;
    const schema = [
      { name: 'pets', properties: [column('id', 'integer', { relationships: [{ to: 'owners.id' }] })] },
      { name: 'owners', properties: [column('id', 'integer')] },
    ];
    const both = { ...odcs([]), schema };
    expect((await checkOn(both, { data: [url], datasets: ['pets'] })).violations).toBe(2);
    await expect(checkOn(both, { data: [url] })).rejects.toMatchObject({ code: 'ambiguous-input' });
    await expect(checkOn(both, { data: [url.replace('?table=', '/a/public/')] })).rejects.toMatchObject({
      code: 'usage',
    });

    const stating = (property, value) => ({ customProperties: [{ property, value }] });
    for (const server of [
      serverFor(stating('table', 'staged')),
      serverFor(stating('url', url)),
      { type: 'local', format: 'iceberg', path: 'warehouse/pets' },
    ])
      await expect(checkOn({ ...both, servers: [{ server: 'db', ...server }] })).rejects.toMatchObject({
        code: 'ambiguous-input',
      });
    expect((await checkOn(on('owners', id, {}, stating('url', url)))).rows).toBe(3);
  });

  test('a contract that is converted either way reaches the same table', async () => {
    postgres.psql('CREATE TABLE converted (id int); INSERT INTO converted VALUES (2), (2)');
    const own = { customProperties: [{ property: 'user', value: 'tests' }] };
    const place = binding(
      { database: 'postgres', table: 'converted' },
      { host: '127.0.0.1', port: `\${PORT}`, user: 'tests' },
    );
    const keyed = fluid([{ name: 'id', type: 'integer', tags: ['primary-key'] }], {}, place, {
      metadata: { owner: { team: 'a' } },
    });
    for (const [contract, to] of [
      [on('converted', id, {}, own), 'fluid'],
      [keyed, 'odcs'],
    ]) {
      const { text } = await exportContract('c.yaml', { cwd: workspace({ 'c.yaml': contract }), to });
      expect((await checkOn(text, { variables: { PORT: `${postgres.port}` } })).violations, text).toBe(1);
    }
  });

  test('exposes on two servers are each checked there, and a rule that needs both does not run', async () => {
    postgres.psql('CREATE TABLE remote (id int); INSERT INTO remote VALUES (1), (2)');
    const columns = [{ name: 'id', type: 'integer' }];
    const quality = [
      { rule: 'across', expression: 'id IN (SELECT id FROM remote)', severity: 'error' },
      { rule: 'comma', expression: 'SELECT count(*) > 0 FROM t, remote', severity: 'error' },
    ];
    const contract = fluid(columns, { quality });
    const location = { host: '127.0.0.1', database: 'postgres', table: 'remote' };
    contract.exposes.push({
      exposeId: 'remote',
      kind: 'table',
      contract: { schema: columns },
      ...binding(location, { port: postgres.port }),
    });
    const context = { cwd: workspace({ 'c.yaml': contract, 'd.csv': 'id\n1\n' }), variables: OWNER };
    const result = await check('c.yaml', context);
    expect([result.rows, outcomes(result)]).toEqual([3, { across: 'not_run', comma: 'not_run' }]);
    await expect(
      check('c.yaml', { ...context, datasets: ['remote'], where: 'id IN (SELECT id FROM t)' }),
    ).rejects.toMatchObject({ code: 'usage', message: expect.stringContaining('out of reach') });
  });
});

describe('init --from and drift', () => {
  const urlOf = (tail) => `postgres://maker:p%40ss-w0rd@127.0.0.1:${postgres.port}/postgres${tail}`;
  const PASSWORD = { PGPASSWORD: 'p@ss-w0rd' };

  test.each(['fluid', 'odcs'])(
    'a contract in %s passes against its own table, and notices it drift',
    async (format) => {
      const schema = `shop_${format}`;
      postgres.psql(`DO $$ BEGIN CREATE ROLE maker LOGIN PASSWORD 'p@ss-w0rd' IN ROLE pg_read_all_data; EXCEPTION WHEN duplicate_object THEN END $$;
      CREATE SCHEMA ${schema}; SET search_path = ${schema}; CREATE TYPE state AS ENUM ('new', 'paid', 'unseen');
      CREATE TABLE "Order Lines" (line smallint, "Order" bigint, email varchar(80) NOT NULL, state state, total numeric(22,2), free numeric,
        ratio real, at timestamptz, day date, opens time, ref uuid, paid boolean, raw bytea, doc jsonb, tags text[], spelled text, unused int, ip inet,
        PRIMARY KEY ("Order", line));
      COMMENT ON COLUMN "Order Lines".total IS 'With tax.';
      INSERT INTO "Order Lines" SELECT i % 2, 9007199254740993 + i / 2, 'u' || i || '@example.org', 'paid', 12345678901234567890.12, i / 3.0, i, now(), '2026-06-28',
        '09:00', gen_random_uuid(), true, '\\xff', jsonb_build_object('n', i, 'on', '2026-06-28', 'deep', jsonb_build_array(jsonb_build_object('x', 1.5))),
        ARRAY['a', 'b'], '2026-06-28', NULL, '10.0.0.1' FROM generate_series(1, 50) AS i;
      CREATE TABLE empty (id uuid PRIMARY KEY, note text, doc json)`);
      const cwd = workspace();
      const run = (args, variables = PASSWORD) => confinedCli(cwd, args, variables);
      const one = await run(
        ['init', '--from', urlOf(`?table=${schema}.Order Lines`), '--as', format, '-o', 'c.yaml'],
        {},
      );
      expect(one.status, one.output).toBe(0);
      const text = readFileSync(join(cwd, 'c.yaml'), 'utf8');
      expect(text).not.toMatch(/w0rd|u1@/);
      expect(text).toContain('With tax.');
      expect(text).toContain('unseen');
      expect((await validate('c.yaml', { cwd, variables: {} })).findings).toEqual([]);
      const checked = (await run(['check', 'c.yaml', '--strict', '--json'])).json();
      expect([checked.exitCode, checked.rows, outcomes(checked)]).toEqual([0, 50, {}]);
      expect(
        checked.rules.filter(({ kind }) => kind === 'primaryKey').map(({ columns }) => columns.toSorted()),
      ).toEqual([['Order', 'line']]);
      expect(checked.rules.some(({ id }) => id.endsWith('.paid.required'))).toBe(false);

      const all = await run(['init', '--from', urlOf(`?schema=${schema}`), '--as', format, '-o', 'all.yaml']);
      expect(all.status, all.output).toBe(0);
      expect(
        (await run(['check', 'all.yaml', '--strict', '--json'])).json().datasets.map(({ status }) => status),
      ).toEqual(['passed', 'passed']);
      const still = await run(['diff', 'all.yaml', '--exit-on-drift']);
      expect(still.status, still.output).toBe(0);

      postgres.psql(`SET search_path = ${schema}; DROP TABLE empty;
      ALTER TABLE "Order Lines" DROP paid, ADD note text, ALTER line TYPE int, ALTER total TYPE numeric(21,1), ALTER day TYPE text,
        ALTER ref TYPE text, ALTER tags TYPE int[] USING NULL`);
      expect((await run(['diff', 'all.yaml'])).status).toBe(0);
      const drifted = await run(['diff', 'all.yaml', '--exit-on-drift', '--json']);
      const [lines, empty] = drifted.json().live.exposes;
      expect([drifted.status, lines.status, empty.status]).toEqual([1, 'drift', 'absent']);
      expect(Object.fromEntries(lines.columns.map(({ column: name, event }) => [name, event]))).toEqual({
        paid: 'removed',
        note: 'added',
        line: 'type_widened',
        total: 'type_narrowed',
        day: 'type_changed',
        ref: 'type_changed',
        tags: 'type_changed',
      });
      expect((await run(['diff', 'all.yaml'], { PGPASSWORD: 'wrong' })).status).toBe(3);
      expect((await run(['diff', 'all.yaml'], { ...PASSWORD, PGSSLROOTCERT: 'missing.crt' })).status).toBe(2);

      const missing = await run(['init', '--from', urlOf(`/${schema}/Order Line`), '-o', '-']);
      expect([missing.status, missing.stderr]).toEqual([2, expect.stringContaining('"Order Lines"')]);
    },
  );
});
