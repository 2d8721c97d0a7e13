import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { check, diff, exportContract, importContract, validate } from '../../src/index.js';
import { COLUMNS, product } from '../support/contracts.js';
import { chance, runs } from '../support/mutation.js';
import { column, jsonLines, odcs, workspace } from '../support/workspace.js';

const NOW = new Date('2027-01-10T00:00:00Z');

/** Writes the file in the other format, and gives the new file's name. */
async function convertFile(cwd, file, options = {}) {
  const to = documentOf(cwd, file).fluidVersion ? 'odcs' : 'fluid';
  writeFileSync(join(cwd, `${file}.${to}`), (await exportContract(file, { cwd, to, ...options })).text);
  return `${file}.${to}`;
}

const documentOf = (cwd, file) => load(readFileSync(join(cwd, file), 'utf8'));

/** The exit code, and the severity, status and columns of what did not pass. */
async function verdictOf(cwd, file, options = {}) {
  const { exitCode, rows, rules } = await check(file, { cwd, now: NOW, variables: {}, ...options });
  const broken = rules.filter(
    ({ status, severity }) => status === 'failed' || (status !== 'passed' && severity !== 'informational'),
  );
  return {
    exitCode,
    rows,
    broken: [
      ...new Set(
        broken.map(({ severity, status, columns }) => `${severity} ${status === 'failed'} ${columns.toSorted()}`),
      ),
    ].sort(),
  };
}

async function expectSameMeaning(cwd, file, options) {
  const converted = await convertFile(cwd, file, { roundTrip: false });
  const verdict = await verdictOf(cwd, file, options);
  expect(await verdictOf(cwd, converted, options), readFileSync(join(cwd, converted), 'utf8')).toEqual(verdict);
  expect(documentOf(cwd, await convertFile(cwd, await convertFile(cwd, file)))).toEqual(documentOf(cwd, file));
  return verdict;
}

test.each(readdirSync('test/cases/check'))(
  'the case %s has the same verdict as FLUID, and comes back whole',
  async (name) => {
    const cwd = workspace();
    cpSync(`test/cases/check/${name}`, cwd, { recursive: true });
    const { exit } = JSON.parse(readFileSync(join(cwd, 'expected.json'), 'utf8'));
    expect((await expectSameMeaning(cwd, 'contract.odcs.yaml')).exitCode).toBe(exit);
  },
);

describe('random rules on random rows have the same verdict in either format', () => {
  const rowsOf = ({ below, pick }) =>
    jsonLines(
      ...Array.from({ length: below(5) }, () => ({
        n: pick([null, 0, 1, 1, 5, 2.5]),
        s: pick([null, 'a', 'a', 'b, c', "it's", '7']),
        at: pick([null, '2027-01-09T12:00:00Z', '2026-01-01T00:00:00Z']),
        o: pick([null, { k: 1 }, { k: -1 }]),
      })),
    );
  const some = ({ below, pick }, choices, most = 2) => Array.from({ length: below(most + 1) }, () => pick(choices));

  function fluidContract(random) {
    const { pick, below } = random;
    const rule = (type, constraint) => ({ type, constraint });
    const share = () => ({ threshold: pick([1, 0.75, 0.5]), operator: pick(['>=', '>=', '>', '==', '<']) });
    const dq = some(random, [
      { type: 'completeness', selector: pick(['n', '*', 'n, s']), ...share() },
      { type: 'uniqueness', selector: pick(['n', 'n, s']), ...share() },
      { type: 'accuracy', selector: pick(['n', 's']), threshold: 1, operator: pick(['>=', '<', '!=']) },
      { type: 'valid_values', selector: 's', description: "s valid values: a, 'b, c'.", ...pick([{}, share()]) },
      { type: 'freshness', selector: pick(['at', undefined]), window: 'P1D' },
      { type: 'anomaly_detection', selector: '*', threshold: 2 },
      { type: 'schema' },
    ]).map((each, index) => ({ ...each, id: `r ${index}`, severity: pick(['error', 'critical', 'warn', 'info']) }));
    const quality = some(random, ['n < 5', 'sum(n) > 2', 'SELECT count(*) > 1 FROM t', "s <> 'a' -- a remark"], 1).map(
      (expression) => ({ rule: 'q', expression, severity: pick(['error', 'warning']) }),
    );
    const schema = [
      {
        name: 'n',
        type: pick(['INT', 'tinyint', 'decimal(2,1)', 'double']),
        required: below(4) === 0,
        validationRules: some(random, [
          rule('range', '>= 1 AND < 5'),
          rule('range', '!= 1'),
          rule('range', '> 0'),
          rule('enum', '1, 5'),
          rule('custom', 'n % 2 = 1'),
          rule('regex', '^[01]'),
        ]),
      },
      {
        name: 's',
        type: pick(['string', 'varchar(3)', "enum('a', '7')"]),
        tags: below(5) === 0 ? ['primary-key'] : [],
        validationRules: some(
          random,
          [rule('regex', '^a'), rule('regex', '.$'), rule('enum', `a, "it's"`), rule('range', '> 1')],
          1,
        ),
      },
      { name: 'at', type: pick(['timestamp', 'date']) },
      { name: 'o', type: pick(['struct(k int)', 'json', 'variant']) },
    ];
    const expose = pick([
      {},
      {},
      { qos: { freshnessSLO: 'P1D', completenessTarget: 0.9 } },
      { observability: { defaultSLIs: {} } },
      { semantics: { entities: [{ name: 'n', type: 'primary' }] } },
    ]);
    return product({ schema, contract: { dq: { rules: dq }, quality }, expose });
  }

  function odcsContract(random) {
    const { pick } = random;
    const limit = () =>
      pick([
        { mustBe: 0 },
        { mustBe: 0 },
        { mustBeLessThan: 2 },
        { mustBeLessOrEqualTo: 25, unit: 'percent' },
        { mustBeBetween: [0, 3] },
      ]);
    const weighed = (rules) =>
      some(random, rules, 1).map((rule) => ({
        ...limit(),
        ...rule,
        ...pick([{}, {}, { severity: 'warning' }, { tags: ['experimental'] }]),
      }));
    const metrics = () =>
      weighed([
        { metric: 'nullValues' },
        { metric: 'duplicateValues' },
        { metric: 'missingValues' },
        { metric: 'invalidValues', arguments: { validValues: ['a', 1, 'b, c'] } },
        { metric: 'invalidValues', arguments: { pattern: '^.$' } },
        { type: 'sql', query: 'SELECT count({property}) FROM {object}' },
      ]);
    const flags = () => pick([{}, {}, {}, { required: true }, { unique: true }, { primaryKey: true }]);
    const properties = [
      column('number', pick(['integer', 'number']), {
        physicalName: 'n',
        logicalTypeOptions: pick([{}, { minimum: 1 }, { exclusiveMaximum: 5 }, { multipleOf: 5 }]),
        quality: metrics(),
        ...flags(),
      }),
      column('s', 'string', {
        ...pick([
          {},
          { enum: [{ value: 'a' }, { value: 'b, c' }, { value: "it's" }] },
          { logicalTypeOptions: { maxLength: 1 } },
          { logicalTypeOptions: { format: 'email' } },
          { relationships: [{ to: 't.number' }] },
        ]),
        quality: metrics(),
        ...flags(),
      }),
      column('at', 'timestamp', { logicalTypeOptions: pick([{}, { minimum: '2027-01-01' }, { timezone: false }]) }),
      column('o', 'object', {
        properties: [
          column('k', 'integer', {
            logicalTypeOptions: pick([{}, { format: 'u8' }]),
            ...pick([{}, { required: true }]),
          }),
        ],
      }),
    ];
    const quality = weighed([
      { metric: 'rowCount', unit: 'rows' },
      { metric: 'duplicateValues', arguments: { properties: ['number', 's'] } },
    ]);
    const slaProperties = some(random, ['latency', 'frequency', 'retention'], 1).map((property) => ({
      property,
      value: 2,
      unit: 'd',
      element: 't.at',
    }));
    return odcs(properties, { quality }, { slaProperties });
  }

  test.each([
    ['FLUID', fluidContract],
    ['ODCS', odcsContract],
  ])('from %s', async (_, contractOf) => {
    const [cwd, random, exitCodes] = [workspace(), chance(), new Set()];
    for (let run = 0; run < runs(40); run++) {
      writeFileSync(join(cwd, 'c'), JSON.stringify(contractOf(random)));
      writeFileSync(join(cwd, 'd.jsonl'), rowsOf(random));
      exitCodes.add((await expectSameMeaning(cwd, 'c', { data: ['d.jsonl'] })).exitCode);
    }
    expect([...exitCodes]).toEqual(expect.arrayContaining([0, 1]));
  });
});

describe('several datasets find their data after a conversion', () => {
  const files = { 'in/a.csv': 'id\n1\n', 'in/b b.csv': 'ref\n2\n' };
  const schema = [
    { name: 'a', properties: [column('id', 'integer')] },
    { name: 'b b', properties: [column('ref', 'integer', { relationships: [{ to: 'a.id' }] })] },
  ];

  test.each(['in/{object}.csv', 'in'])('from the ODCS path %s', async (path) => {
    const cwd = workspace({
      ...files,
      c: odcs([], {}, { schema, servers: [{ server: 's', type: 'local', format: 'csv', path }] }),
    });
    expect(await expectSameMeaning(cwd, 'c')).toEqual({ exitCode: 1, rows: 2, broken: ['blocking true ref'] });
  });

  test("from each expose's own binding", async () => {
    const expose = (exposeId, name, path) =>
      product({
        schema: [{ name, type: 'integer', required: true }],
        expose: { exposeId, binding: { platform: 'local', format: 'csv', location: { path } } },
      }).exposes[0];
    const cwd = workspace({
      ...files,
      c: product({ exposes: [expose('x', 'id', 'in/a.csv'), expose('y', 'ref', 'in/b b.csv')] }),
    });
    expect(await expectSameMeaning(cwd, 'c')).toEqual({ exitCode: 0, rows: 2, broken: [] });
  });
});

describe('a server keeps its settings through a conversion', () => {
  const custom = (values) => Object.entries(values).map(([property, value]) => ({ property, value }));
  const withServer = (server) => odcs([column('id', 'integer')], {}, { servers: [{ server: 's', ...server }] });
  const ON_S3 = { type: 's3', location: 's3://lake/t/', endpointUrl: 'https://store.example', format: 'csv' };

  test.each([
    ON_S3,
    { ...ON_S3, delimiter: ';', encoding: 'latin1', customProperties: custom({ nullValues: ['NA'], region: 'eu' }) },
    { type: 'trino', host: 'trino.example', port: 8443, catalog: 'hive', schema: 'shop' },
    { type: 'athena', schema: 'shop', regionName: 'eu-west-1', stagingDir: 's3://results/', workgroup: 'checks' },
    { type: 'custom', host: 'spark.example', port: 15002, customProperties: custom({ engine: 'spark' }) },
    { type: 'iceberg', catalog: 'lake', catalogUrl: 'https://catalog.example', namespace: 'shop' },
    { type: 'local', path: 'warehouse/t', format: 'iceberg' },
  ])('%j', async (server) => {
    const cwd = workspace({ c: withServer(server) });
    const options = { cwd, roundTrip: false };
    expect((await exportContract('c', { ...options, to: 'fluid' })).losses).toEqual([]);
    const back = await exportContract(await convertFile(cwd, 'c', options), { ...options, to: 'odcs' });
    expect(back.losses).toEqual([]);
    const flat = ({ type, customProperties = [], ...own }) =>
      [...Object.entries(own), ...customProperties.map(Object.values)].map((pair) => pair.join('='));
    expect(flat(load(back.text).servers[0])).toEqual(expect.arrayContaining(flat(server)));
  });

  test('the endpoint stays where other tools seek it, and what is lost is still listed', async () => {
    const cwd = workspace({ c: withServer({ ...ON_S3, description: 'Ours', customProperties: custom({ tier: 1 }) }) });
    const { losses } = await exportContract('c', { cwd, to: 'fluid' });
    expect(losses.map(({ subject }) => subject)).toEqual(['servers.description', 'servers.customProperties']);
    const back = await convertFile(cwd, await convertFile(cwd, 'c', { roundTrip: false }));
    expect(documentOf(cwd, back).servers).toEqual([{ server: 's', ...ON_S3 }]);
  });

  test('a table in a DuckDB file keeps its schema', async () => {
    const binding = { platform: 'local', format: 'other', location: { path: 'a.duckdb', schema: 'prod' } };
    const cwd = workspace({ c: product({ schema: [{ name: 'id', type: 'integer' }], expose: { binding } }) });
    const back = await convertFile(cwd, await convertFile(cwd, 'c', { roundTrip: false }));
    expect(documentOf(cwd, back).exposes[0].binding.location).toEqual(binding.location);
  });
});

describe('the way back', () => {
  const original = product({
    contract: {
      dq: { rules: [{ id: 'positive', type: 'accuracy', selector: 'total', threshold: 0, severity: 'critical' }] },
    },
    expose: { version: '1.0.0', semantics: { entities: [{ name: 'id', type: 'primary' }] }, policy: { authn: 'iam' } },
    builds: [{ id: 'b', outputs: ['t'] }],
  });

  async function editedAndBack(edit) {
    const cwd = workspace({ c: original, 'd.csv': 'id,total\n1,-1\n1,5\n' });
    const converted = documentOf(cwd, await convertFile(cwd, 'c'));
    edit(converted.schema[0].properties);
    writeFileSync(join(cwd, 'edited'), JSON.stringify(converted));
    const back = await convertFile(cwd, 'edited');
    expect(await verdictOf(cwd, back)).toEqual(await verdictOf(cwd, 'edited'));
    expect((await validate(back, { cwd })).errors).toEqual([]);
    return documentOf(cwd, back);
  }

  test.each([
    ['a rule is taken out', ([, total]) => delete total.quality],
    ['a rule is changed', ([, total]) => Object.assign(total.quality[0], { mustBe: 1 })],
    ['the key is taken out', ([id]) => delete id.primaryKey],
    [
      'a column is added',
      (properties) => properties.push(column('note', 'string', { logicalTypeOptions: { maxLength: 3 } })),
    ],
    ['a column is dropped', (properties) => properties.pop()],
  ])('keeps the change, and all that it does not touch, when %s', async (_, edit) => {
    expect(await editedAndBack(edit)).toMatchObject({
      builds: original.builds,
      exposes: [{ policy: { authn: 'iam' } }],
    });
  });

  test('a change to the binding reaches its own server, and leaves the others', async () => {
    const servers = [
      { server: 'prod', type: 'postgres', host: 'db', port: 5432, database: 'shop', schema: 'public' },
      { server: 'dev', type: 'local', format: 'csv', path: 'a.csv' },
    ];
    const cwd = workspace({ c: odcs([column('a', 'string')], {}, { servers }) });
    const converted = documentOf(cwd, await convertFile(cwd, 'c', { server: 'dev' }));
    converted.exposes[0].binding.location.path = 'b.csv';
    writeFileSync(join(cwd, 'edited'), JSON.stringify(converted));
    expect(documentOf(cwd, await convertFile(cwd, 'edited')).servers).toEqual([
      servers[0],
      { ...servers[1], path: 'b.csv' },
    ]);
  });

  test('says where a restored policy names a column that has been renamed', async () => {
    const cwd = workspace({
      c: product({ expose: { policy: { privacy: { masking: [{ column: 'total', strategy: 'hash' }] } } } }),
    });
    const converted = documentOf(cwd, await convertFile(cwd, 'c'));
    converted.schema[0].properties[1].name = 'amount';
    writeFileSync(join(cwd, 'edited'), JSON.stringify(converted));
    expect((await exportContract('edited', { cwd, to: 'fluid' })).losses.map(({ subject }) => subject)).toContain(
      'exposes[0].policy.privacy.masking[0].column',
    );
  });

  test('lists what the other format does not state', async () => {
    const cwd = workspace({ c: original });
    const losses = async (roundTrip) =>
      (await exportContract('c', { cwd, to: 'odcs', roundTrip })).losses
        .map(({ kind, subject }) => `${kind} ${subject}`)
        .sort();
    expect(await losses(true)).toEqual(['carried builds', 'carried exposes.policy', 'carried exposes.semantics']);
    expect(await losses(false)).toEqual(['dropped builds', 'dropped exposes.policy', 'dropped exposes.semantics']);
  });

  test('a contract does not differ from its conversion', async () => {
    const cwd = workspace({ c: original });
    const converted = await convertFile(cwd, 'c');
    for (const [path, baseline] of [
      ['c', converted],
      [converted, 'c'],
    ])
      expect((await diff(path, { cwd, baseline })).summary.total).toBe(0);
  });

  test('keeps every digit, the spelling of text, and variables', async () => {
    const text = `apiVersion: v3.2.0\nkind: DataContract\nid: c\nversion: 1.10\nservers: [{server: s, type: local, format: csv, path: "\${DIR}/d.csv"}]
schema:\n- name: t\n  properties:\n  - {name: a, logicalType: integer, logicalTypeOptions: {maximum: 9007199254740993}}\n  - {name: b, enum: [{value: 01234}, {value: NO}]}\n`;
    const cwd = workspace({ c: text });
    const back = readFileSync(join(cwd, await convertFile(cwd, await convertFile(cwd, 'c'))), 'utf8');
    for (const kept of ['version: 1.10', `\${DIR}/d.csv`, 'maximum: 9007199254740993', 'value: 01234', "value: 'NO'"])
      expect(back).toContain(kept);
  });

  test('opens what was converted and stored', async () => {
    for (const format of ['fluid', 'odcs']) {
      const { text } = await importContract(`test/contracts/stored/from-${format}.yaml`, {
        from: format === 'odcs' ? 'fluid' : 'odcs',
        as: format,
      });
      expect(load(text)).toEqual(documentOf('test/contracts/stored', `${format}.yaml`));
    }
  });
});

test('a FLUID type that is changed without its ODCS part is an error, so that neither is passed over', async () => {
  const extensions = {
    fluidContracts: {
      exposes: { t: { name: 't', properties: [column('id', 'date'), column('gone', 'date')] }, u: { name: 'u' } },
    },
  };
  const { findings } = await validate('c', { cwd: workspace({ c: product({ schema: COLUMNS, extensions }) }) });
  expect(findings.map(({ path }) => path)).toEqual([
    'exposes[0].contract.schema[0].type',
    'extensions.fluidContracts.exposes.t.properties[1]',
    'extensions.fluidContracts.exposes.u',
  ]);
});

describe.each(['postgres', 'duckdb', 'jsonschema', 'avro', 'dbt'])('through %s and back', (to) => {
  test.each(['odcs', 'fluid'])('decimal precision, a composite key and a nullable enum survive as %s', async (as) => {
    const contract = odcs([
      column('shop', 'integer', { primaryKey: true, primaryKeyPosition: 1 }),
      column('line', 'integer', { primaryKey: true, primaryKeyPosition: 2 }),
      column('total', 'number', { physicalType: 'decimal(5,2)' }),
      column('state', 'string', { enum: [{ value: 'open' }, { value: 'paid' }] }),
      column('stage', 'string', { enum: [{ value: 'in progress' }] }),
    ]);
    const cwd = workspace({
      c: contract,
      'good.csv': 'shop,line,total,state,stage\n1,1,999.99,,\n1,2,0.07,paid,in progress\n',
      'bad.csv': 'shop,line,total,state,stage\n1,1,1.005,lost,done\n1,1,1,open,\n',
    });
    writeFileSync(join(cwd, 't.out'), (await exportContract('c', { cwd, to })).text);
    writeFileSync(join(cwd, 'back'), (await importContract('t.out', { cwd, from: to, as })).text);
    expect((await validate('back', { cwd, strict: true })).findings).toEqual([]);
    for (const data of [['good.csv'], ['bad.csv']])
      expect(await verdictOf(cwd, 'back', { data })).toEqual(await verdictOf(cwd, 'c', { data }));
  });
});

test("a composite key comes back from Spark's table property", async () => {
  const cwd = workspace({
    c: odcs([column('a', 'integer', { primaryKey: true }), column("b's", 'integer', { primaryKey: true })]),
  });
  writeFileSync(join(cwd, 't.sql'), (await exportContract('c', { cwd, to: 'spark' })).text);
  const { schema } = load((await importContract('t.sql', { cwd, from: 'sql' })).text);
  expect(schema[0].properties.map(({ primaryKeyPosition }) => primaryKeyPosition)).toEqual([1, 2]);
});

test("what the reference CLI's conversions write under their own names is not taken for ours", async () => {
  const custom = { type: 'custom', engine: 'fluid', implementation: { selector: 'a', window: 'P1D' } };
  const cwd = workspace({
    'a.yaml': product({ extensions: { odcs: { status: 'active' } } }),
    'b.yaml': odcs([column('a', 'date', { quality: [custom] })]),
  });
  expect((await validate('.', { cwd })).findings.map(({ code }) => code)).toEqual([
    'unchecked-extension',
    'rule-not-run',
  ]);
});
