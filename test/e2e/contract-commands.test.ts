import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { fluidCli } from '../support/command.js';
import { COLUMNS, product } from '../support/contracts.js';
import { compile } from '../support/official.js';
import { column, jsonLines, odcs, workspace } from '../support/workspace.js';

const read = (cwd, file) => readFileSync(join(cwd, file), 'utf8');

describe('validate', () => {
  const faulty = `fluidVersion: 0.7.4
kind: DataProduct
id: orders
name: Orders
metadata: {owner: {}}
exposes:
  - {exposeId: orders, kind: table, contract: {schema: []}, binding: {platform: local, format: csv, location: {}}}
builds:
  - id: load
    outputs: [order]
`;
  const files = { 'orders.fluid.yaml': faulty, 'good.yaml': product() };

  test('prints a finding as the manual shows it, and exits 1', () => {
    const { status, stdout } = fluidCli(workspace(files), ['validate']);
    const shown = /```text\n([\s\S]*?)```/.exec(readFileSync('docs/validate.md', 'utf8'))[1].replaceAll('41', '10');
    expect([status, stdout]).toEqual([1, `${shown}\n1 of 2 contracts invalid: 1 error, 0 warnings.\n`]);
  });

  test("takes the reference's flags and gives its keys", () => {
    const cwd = workspace(files);
    const { status, json } = fluidCli(cwd, [
      'validate',
      'good.yaml',
      '--format',
      'json',
      '--strict',
      '--offline',
      '--schema-version',
      '0.7.6',
      '-v',
    ]);
    expect([status, json()]).toMatchObject([
      0,
      {
        valid: true,
        schema_version: '0.7.6',
        errors: [],
        warnings: [],
        findings: [],
        validation_time: expect.any(Number),
      },
    ]);
    expect(fluidCli(cwd, ['validate', 'good.yaml', '-q'])).toMatchObject({ status: 0, stdout: '' });
    expect(fluidCli(cwd, ['validate', 'gone.yaml', '--json'])).toMatchObject({
      status: 2,
      stdout: expect.stringContaining('file-not-found'),
    });
  });

  test('reports as SARIF and as annotations, in which text stays text', () => {
    const cwd = workspace({ 'a,b.fluid.yaml': faulty.replace('[order]', '[order]\n    "x\\n::error::y": 1') });
    const annotations =
      fluidCli(cwd, ['validate', '--format', 'github', '-o', 'report.txt']) && read(cwd, 'report.txt');
    expect(annotations.split('\n').map((line) => line.split('::')[1])).toEqual([
      'error file=a%2Cb.fluid.yaml,line=10,col=15,endColumn=20,title=build-output-not-exposed',
      'error file=a%2Cb.fluid.yaml,line=11,col=5,endColumn=20,title=unknown-key',
      undefined,
      undefined,
    ]);
    const [{ tool, results }] = fluidCli(cwd, ['validate', '--format', 'sarif']).json().runs;
    expect(results[0]).toMatchObject({
      ruleId: 'build-output-not-exposed',
      level: 'error',
      locations: [{ physicalLocation: { region: { startLine: 10, startColumn: 15, endColumn: 20 } } }],
    });
    expect(tool.driver.rules.map(({ id }) => id)).toEqual(expect.arrayContaining(results.map(({ ruleId }) => ruleId)));
  });

  test("runs the manual's plugin", () => {
    const plugin = /```js\n([\s\S]*?)```/.exec(readFileSync('docs/validate.md', 'utf8'))[1];
    const cwd = workspace({
      'fluid.config.yaml': 'plugins: [./p.mjs]',
      'p.mjs': plugin,
      'deep/c.yaml': product({ extensions: { customCatalog: {} } }),
    });
    const run = (...flags) =>
      fluidCli(join(cwd, 'deep'), ['validate', 'c.yaml', '--json', ...flags])
        .json()
        .findings.map(({ code }) => code);
    expect([run('--plugins'), run()]).toEqual([['invalid-extension'], ['unchecked-extension']]);
  });

  test('ends although a plugin leaves a timer running', () => {
    const cwd = workspace({
      'fluid.config.yaml': 'plugins: [./p.mjs]',
      'p.mjs': "setInterval(() => {}, 1000);\nexport default { name: 'p' };",
      'c.yaml': product(),
    });
    expect(fluidCli(cwd, ['validate', '--plugins'], { timeout: 60_000, killSignal: 'SIGKILL' }).status).toBe(0);
  });

  test('does not write its report over a contract', () => {
    const cwd = workspace(files);
    expect([fluidCli(cwd, ['validate', '-o', 'orders.fluid.yaml']).status, read(cwd, 'orders.fluid.yaml')]).toEqual([
      2,
      faulty,
    ]);
  });

  test('the page of findings is the one that the rules give', () => {
    expect(execFileSync(process.execPath, ['scripts/finding-docs.mjs', '--check'], { encoding: 'utf8' })).toBe('');
  });
});

test.each([
  ['fluid', product()],
  ['odcs', odcs([column('a', 'string')])],
])('schema %s prints a JSON Schema that tells a valid contract from an invalid one', (format, contract) => {
  const accepts = compile(fluidCli(workspace(), ['schema', format]).json());
  expect([accepts(JSON.parse(JSON.stringify(contract))), accepts({ ...contract, kind: 'Other' })]).toEqual([
    true,
    false,
  ]);
});

describe.each(['fluid', 'odcs'])('init as %s', (format) => {
  test('writes a valid, commented starter with its provenance, and replaces nothing unasked', () => {
    const cwd = workspace({
      'data/orders.csv': 'order_id,email,status,total,ordered_at\n1,,paid,9.50,2027-01-01T10:00:00Z\n',
    });
    const file = `contract.${format}.yaml`;
    expect(
      [
        ['init', '--as', format],
        ['validate', '--strict'],
        ['check', file, '--strict'],
        ['init', '--as', format],
      ].map((args) => fluidCli(cwd, args).status),
    ).toEqual([0, 0, 0, 2]);
    const document = load(read(cwd, file));
    expect(read(cwd, file).match(/^ *# /gm).length).toBeGreaterThan(5);
    expect(document.metadata?.provenance ?? document.customProperties[0].value).toMatchObject({
      kind: 'ContractMetadata',
      generated_by: { tool: 'fluid-contracts', command: 'fluid init' },
    });
  });

  test.each([
    [
      'in/Größe 1.csv',
      'id;"a\nb";day;price;email\n1;x;28/06/2026;1,5;a@example.com\n2;;29/06/2026;2;b@example.com\n',
      'id;"a\nb";day;price;email\n1;x;2026-06-28;1,5;a@example.com\n',
    ],
    [
      'in/d.jsonl',
      jsonLines({ id: 1, box: { grams: 1, tags: ['a'] }, none: null }, { id: 2, box: { grams: 2, tags: [] } }),
      jsonLines({ id: 1, box: { grams: 'x', tags: [] } }),
    ],
  ])('infers from %s a valid contract that it passes, and that other data fails', (path, good, bad) => {
    const cwd = workspace({ [path]: good });
    const file = `contracts/c.${format}.yaml`;
    expect(
      [
        ['init', '--from', path, '-o', file],
        ['validate', '--strict'],
        ['check', file, '--strict'],
      ].map((args) => fluidCli(cwd, args).status),
    ).toEqual([0, 0, 0]);
    writeFileSync(join(cwd, path), bad);
    expect(fluidCli(cwd, ['check', file]).status).toBe(1);
  });
});

describe('contract-tests', () => {
  const odd = [{ name: `it's "é"\\`, type: 'VARCHAR', required: true }];

  test('records a baseline, and says no with 2 to any difference', () => {
    const cwd = workspace({
      'a.yaml': product({ schema: [...odd, ...COLUMNS] }),
      'b.yaml': product({
        schema: [...odd, { name: 'id', type: 'int', required: true }, { name: 'new', type: 'date' }],
      }),
    });
    const run = (...args) => fluidCli(cwd, ['contract-tests', ...args]);
    expect(
      [
        run('a.yaml', '--write-baseline', 'b.json'),
        run('a.yaml', '--baseline', 'b.json'),
        run('a.yaml'),
        run('a.yaml', '--baseline', 'a.yaml'),
      ].map(({ status }) => status),
    ).toEqual([0, 0, 2, 2]);
    const { status, json } = run('b.yaml', '--baseline', 'b.json', '--json');
    expect([status, json().reasons]).toEqual([
      2,
      [
        't.total: column removed',
        't.new: column added',
        't.id: type changed bigint -> int',
        't.id: nullable -> required',
      ],
    ]);
  });

  test('reads a baseline as Python spells it', () => {
    const signature = String.raw`(('t', (('it\'s "\xe9"\\', 'VARCHAR', False),)),)`;
    expect(
      fluidCli(workspace({ 'a.yaml': product({ schema: odd }), 'b.json': { signature } }), [
        'contract-tests',
        'a.yaml',
        '--baseline',
        'b.json',
      ]).status,
    ).toBe(0);
  });
});

describe('export, import and odcs', () => {
  const contract = product({
    contract: { dq: { rules: [{ id: 'r', type: 'uniqueness', selector: 'id', severity: 'error' }] } },
    expose: { qos: { availability: '99%' } },
    builds: [{ id: 'b' }],
  });

  test('the result goes to standard output, and what is lost to standard error', () => {
    const { status, stdout, stderr } = fluidCli(workspace({ 'c.yaml': { ...contract, labels: { a: 'b' } } }), [
      'export',
      'c.yaml',
      '--to',
      'ddl-postgres',
    ]);
    expect([status, stdout, stderr]).toEqual([
      0,
      expect.stringContaining('CREATE TABLE'),
      expect.stringMatching(/^dropped p: .*builds[\s\S]*labels/),
    ]);
  });

  test("the reference's commands convert there and back", () => {
    const cwd = workspace({ 'c.yaml': contract });
    const commands = [
      ['export', 'c.yaml', '-o', 'o.json', '-f', 'json'],
      ['validate', 'o.json', '--roundtrip', '--report', 'r.json'],
      ['import', 'o.json', '-o', 'back.yaml'],
      ['validate', 'c.yaml'],
      ['import', 'c.yaml'],
    ];
    expect(commands.map((args) => fluidCli(cwd, ['odcs', ...args]).status)).toEqual([0, 0, 0, 2, 2]);
    expect(load(read(cwd, 'back.yaml'))).toEqual(contract);
    expect(JSON.parse(read(cwd, 'r.json'))).toMatchObject({ valid: true, roundtrip: { differences: [] } });
    const bare = load(fluidCli(cwd, ['odcs', 'export', 'c.yaml', '--no-quality', '--no-sla']).stdout);
    expect([bare.schema[0].properties[0].quality, bare.slaProperties]).toEqual([undefined, undefined]);
  });

  test.each([
    [['export', 'c.yaml', '--to', 'avr'], 'usage'],
    [['export', 'c.yaml', '--to', 'odcs', '-o', 'c.yaml'], 'usage'],
    [['export', 'bad.yaml', '--to', 'odcs', '-o', 'out'], 'invalid-contract'],
    [['import', 'c.yaml', '--from', 'avro', '-o', 'out'], 'unreadable-file'],
  ])('%j is exit 2, and writes nothing', (args, code) => {
    const cwd = workspace({ 'c.yaml': contract, 'bad.yaml': { ...contract, surplus: 1 } });
    const { status, json } = fluidCli(cwd, [...args, '--json']);
    expect([status, json().error.code, existsSync(join(cwd, 'out')), JSON.parse(read(cwd, 'c.yaml'))]).toEqual([
      2,
      code,
      false,
      contract,
    ]);
  });
});
