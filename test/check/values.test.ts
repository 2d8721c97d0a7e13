import { describe, expect, test } from 'vitest';
import { checkCsv, checkJsonLines, checkParquet, outcomes, ruleOf } from '../support/checking.js';
import { column, jsonLines, odcs } from '../support/workspace.js';

/** Checks that exactly the `bad` texts break the property's one rule `kind`. */
async function expectVerdicts(property, kind, good, bad, options = {}) {
  const csv = ['n,v', ...[...good, ...bad].map((text, index) => `${index},"${text}"`)].join('\n');
  const result = await checkCsv(odcs([column('n', 'integer'), { name: 'v', ...property }]), csv, options);
  expect(outcomes(result)).toEqual(bad.length === 0 ? {} : { [`t.v.${kind}`]: bad.length });
  expect(ruleOf(result, `t.v.${kind}`).samples.map(({ value }) => value)).toEqual(bad.slice(0, 5));
}
const typed = (logicalType, logicalTypeOptions = {}, physicalType = undefined) => ({
  logicalType,
  logicalTypeOptions,
  physicalType,
});

describe('a type is judged on the original value', () => {
  test.each([
    [
      typed('integer'),
      ['0', '-7', '+5', '007', '3.0', '99999999999999999999'],
      ['1.5', '1e3', '0x10', ' 12', '1_000', 'seven'],
    ],
    [typed('integer', { format: 'i8' }), ['-128', '127'], ['128', '-129', '300']],
    [typed('integer', { format: 'u64' }), ['18446744073709551615'], ['18446744073709551616', '-1']],
    [
      typed('integer', { format: 'u128' }),
      ['340282366920938463463374607431768211455'],
      ['340282366920938463463374607431768211456'],
    ],
    [typed('integer', { format: 'u32' }, 'SMALLINT'), ['32767'], ['32768', '-1']],
    [typed('number', {}, 'INT'), ['2147483647'], ['2147483648', '0.5']],
    [typed('number'), ['1e3', '.5', '0.1234567890123456789012345'], ['nan', 'inf', '1e999', '1,5']],
    [typed('number', {}, 'DECIMAL(5,2)'), ['999.99', '1.500', '1e2', '0001.5'], ['1.005', '1000', '1.999']],
    [typed('number', { format: 'f32' }), ['3.4e38'], ['3.5e38']],
    [typed('boolean'), ['true', 'FALSE', 't', '0'], ['yes', '2', ' true']],
    [typed('string', {}, 'VARCHAR(3)'), ['𠮷田町'], ['abcd']],
    [typed('string', {}, 'uuid'), ['3F2B8C1E-7a4d-4e0b-9c55-0d1e2f3a4b5c'], ['3f2b8c1e']],
    [
      typed('date'),
      ['2024-02-29', '2026-01-01 00:00:00'],
      ['2026-02-29', '2026/01/02', '26-01-02', '2026-01-01 junk', 'epoch', '2026-01-01 10:00:00'],
    ],
    [
      typed('timestamp'),
      ['2026-01-01T10:00Z', '2026-01-01 10:00:00+02:00'],
      ['2026-01-01 24:00:00', '2026-01-01 1:00:00', 'infinity'],
    ],
    [typed('timestamp', {}, 'TIMESTAMP(3)'), ['2026-01-01T10:00:00.123000'], ['2026-01-01T10:00:00.1234']],
    [typed('time'), ['09:15', '23:59:59.5', '10:00:00+02:00'], ['24:00', '9:15', '2026-01-01']],
  ])('%j', (property, good, bad) => expectVerdicts(property, 'type', good, bad));

  test('a value of the wrong type breaks no other rule', async () => {
    const rules = {
      required: true,
      unique: true,
      enum: [{ value: 1 }],
      logicalTypeOptions: { minimum: 1, multipleOf: 1 },
    };
    expect(outcomes(await checkCsv(odcs([column('v', 'integer', rules)]), 'v\nx\nx\n1\n'))).toEqual({ 't.v.type': 2 });
  });

  test('in JSON, a lossless conversion passes and a container is no scalar', async () => {
    const contract = odcs([column('i', 'integer'), column('s', 'string')]);
    const result = await checkJsonLines(
      contract,
      '{"i":"12","s":12}\n{"i":1e3,"s":"{"}\n{"i":"two","s":{"a":1}}\n{"i":true,"s":[]}\n',
    );
    expect(outcomes(result)).toEqual({ 't.i.type': 2, 't.s.type': 2 });
  });

  test('in Parquet, NaN is no number and infinity no timestamp', async () => {
    const rows =
      "SELECT * FROM (VALUES ('nan'::DOUBLE, 'infinity'::TIMESTAMP, 2.5), (1, TIMESTAMP '2026-01-01', 2.0)) AS r(n, at, i)";
    const contract = odcs([column('n', 'number'), column('at', 'timestamp'), column('i', 'integer')]);
    expect(outcomes(await checkParquet(contract, rows.replace(' at,', ' "at",')))).toEqual({
      't.n.type': 1,
      't.at.type': 1,
      't.i.type': 1,
    });
  });

  test("ODCS 3.0's date holds times, and its exclusiveMinimum is a flag", async () => {
    const properties = [
      column('at', 'date'),
      column('n', 'number', { logicalTypeOptions: { minimum: 0, exclusiveMinimum: true } }),
    ];
    const result = await checkCsv(
      odcs(properties, {}, { apiVersion: 'v3.0.2' }),
      'at,n\n2026-01-01T10:00:00Z,0\n2026-01-01,0.1\n',
    );
    expect(outcomes(result)).toEqual({ 't.n.minimum': 1 });
  });
});

describe('numbers stay exact', () => {
  test('a bound that no double can hold', () =>
    expectVerdicts(
      typed('number', { maximum: '0.3' }),
      'maximum',
      ['0.3', '0.30', '0.29999999999999999999'],
      ['0.30000000000000000001'],
    ));
  test('a decimal multiple', () =>
    expectVerdicts(
      typed('number', { multipleOf: 0.1 }),
      'multipleOf',
      ['0.3', '1e3', '-0.7'],
      ['0.35', '0.30000000000000004'],
    ));
  test('an integer multiple', () =>
    expectVerdicts(typed('integer', { multipleOf: 6 }), 'multipleOf', ['0', '-12'], ['14']));
  test('an exclusive minimum', () =>
    expectVerdicts(typed('number', { exclusiveMinimum: 0 }), 'exclusiveMinimum', ['1e-400'], ['0', '-0.0']));

  test('long numbers in JSON are neither rounded nor merged', async () => {
    const contract = odcs([
      column('id', 'integer', { primaryKey: true }),
      column('v', 'number', { unique: true, physicalType: 'DECIMAL(20,2)' }),
      column('s', 'string'),
    ]);
    const lines = [
      '{"s":"a\\" 1.2345678901234567890","id":9007199254740992,"v":123456789012345678.01}',
      '{"id":9007199254740993,"v":123456789012345678.02}',
      '{"id":1,"v":123456789012345678.001}',
    ];
    const result = await checkJsonLines(contract, lines.join('\n'));
    expect(outcomes(result)).toEqual({ 't.v.type': 1 });
    expect(ruleOf(result, 't.v.type').samples[0].value).toBe('123456789012345678.001');
  });

  test("a contract's own long numbers and leading zeros are kept", async () => {
    const contract = `apiVersion: v3.1.0\nkind: DataContract\nid: c\nversion: 1.10\nschema:\n- name: t\n  properties:
  - {name: id, logicalType: integer, logicalTypeOptions: {maximum: 9007199254740993}}
  - {name: code, logicalType: string, enum: [{value: 01234}, {value: NO}, {value: on}]}`;
    const result = await checkCsv(contract, 'id,code\n9007199254740993,01234\n9007199254740994,NO\n1,on\n2,1234\n');
    expect([result.contract.version, outcomes(result)]).toEqual(['1.10', { 't.id.maximum': 1, 't.code.enum': 1 }]);
  });
});

describe('JDK formats', () => {
  test.each([
    ['date', 'dd MMM yyyy', ['03 Apr 2027', '28 FEB 2027'], ['3 Apr 2027', '29 Feb 2027', '2027-04-03']],
    ['date', 'd/M/yy', ['3/4/27', '13/12/99'], ['3/13/27', '3/4/2027']],
    ['date', 'yyyyMMdd', ['20240229'], ['20230229', '2024029']],
    ['date', 'YYYY-MM-DD', ['2026-06-28'], ['28-06-2026']],
    ['date', 'EEEE, MMMM d, yyyy', ['Sunday, June 28, 2026'], ['Monday, June 28, 2026']],
    ['date', 'yyyy-DDD', ['2024-366'], ['2023-366', '2024-000']],
    ['timestamp', 'dd/MM/yyyy HH:mm', ['28/06/2026 09:15'], ['28/06/2026 24:15', '28/06/2026']],
    [
      'timestamp',
      "yyyy-MM-dd'T'HH:mm:ss[.SSS]XXX",
      ['2026-06-28T09:15:00Z', '2026-06-28T09:15:00.123+02:00'],
      ['2026-06-28T09:15:00.1Z', '2026-06-28T09:15:00'],
    ],
    ['timestamp', 'yyyy-MM-dd HH:mm VV', ['2026-06-28 09:15 Europe/Paris'], ['2026-06-28 09:15 Mars/Olympus']],
    ['time', 'h:mm a', ['12:05 AM', '9:15 pm'], ['13:05 PM', '0:05 AM']],
  ])('a %s as %s', (type, format, good, bad) => expectVerdicts(typed(type, { format }), 'type', good, bad));

  test('a formatted value is compared as a time, with a bound in either spelling', async () => {
    const format = 'M/d/yyyy h:mm a';
    await expectVerdicts(
      typed('timestamp', { format, maximum: '2026-02-01T12:00:00Z' }),
      'maximum',
      ['12/31/2025 11:00 PM', '2/1/2026 12:00 PM', '2/1/2026 12:30 AM'],
      ['2/1/2026 12:01 PM'],
    );
    await expectVerdicts(
      typed('date', { format: 'dd.MM.yyyy', minimum: '02.01.2026' }),
      'minimum',
      ['01.02.2026'],
      ['31.12.2025'],
    );
  });

  test('a format that cannot be used stops the rules that need it, and no other', async () => {
    const result = await checkCsv(
      odcs([column('v', 'date', { required: true, logicalTypeOptions: { format: '%Y-%m-%d' } })]),
      'v\n2026-01-01\n',
    );
    expect([result.exitCode, outcomes(result)]).toEqual([2, { 't.v.type': 'not_run' }]);
  });
});

describe('zones', () => {
  const maximum = '2027-03-01T00:00:00Z';
  test("offsets apply, and a time without one is in UTC, not the host's zone", () =>
    expectVerdicts(
      typed('timestamp', { maximum }),
      'maximum',
      ['2027-03-01T07:30:00+09:00', '2027-03-01 00:00:00'],
      ['2027-03-01 07:30:00', '2027-02-28T23:00:00-01:01', '2027-03-01T00:00:00.000000001Z'],
    ));
  test('defaultTimezone follows summer time', () =>
    expectVerdicts(
      typed('timestamp', { defaultTimezone: 'Europe/Paris', maximum: '2026-07-01T10:00:00Z' }),
      'maximum',
      ['2026-07-01 12:00:00'],
      ['2026-07-01 12:00:01', '2026-07-01T11:00:00Z'],
    ));
  test('timezone: true asks for one', () =>
    expectVerdicts(
      typed('timestamp', { timezone: true }),
      'timezone',
      ['2026-01-01T10:00:00Z'],
      ['2026-01-01T10:00:00'],
    ));

  test('a zone or a bound that does not exist is an error of that rule', async () => {
    const properties = [
      column('a', 'timestamp', { logicalTypeOptions: { defaultTimezone: 'Mars/Olympus' } }),
      column('b', 'date', { logicalTypeOptions: { minimum: 'soon' } }),
    ];
    const result = await checkCsv(odcs(properties), 'a,b\n2026-01-01 10:00:00,2026-01-01\n');
    expect([result.exitCode, outcomes(result)]).toEqual([2, { 't.a.type': 'errored', 't.b.minimum': 'errored' }]);
  });

  test.each(['2026-02-30', '28/06/2026', '2026-06-28T25:00:00'])(
    'the bound %s is an error even when there is no row',
    async (minimum) => {
      expect(
        outcomes(await checkCsv(odcs([column('v', 'timestamp', { logicalTypeOptions: { minimum } })]), 'v\n')),
      ).toEqual({ 't.v.minimum': 'errored' });
    },
  );

  test('Parquet shows whether its timestamps have a zone', async () => {
    const options = { logicalTypeOptions: { timezone: true, maximum: '2026-01-01T08:00:00Z' } };
    const rows = "SELECT TIMESTAMPTZ '2026-01-01 10:00:00+02' AS a, TIMESTAMP '2026-01-01 10:00:00' AS b";
    expect(
      outcomes(await checkParquet(odcs([column('a', 'timestamp', options), column('b', 'timestamp', options)]), rows)),
    ).toEqual({ 't.b.timezone': 1, 't.b.maximum': 1 });
  });
});

describe('text', () => {
  test.each([
    ['uuid', ['3f2b8c1e-7a4d-4e0b-9c55-0d1e2f3a4b5c'], ['not-a-token']],
    ['email', ["o'neil+x@mail.example.com"], ['a@b', 'a b@example.com', 'a..b@example.com']],
    ['uri', ['https://example.com/a?b=%20#c', 'urn:isbn:1'], ['example.com', 'http://a b']],
    ['hostname', ['a-b.example.com'], ['-a.example.com', 'a_b']],
    ['ipv4', ['192.0.2.255'], ['192.0.2.256', '192.0.02.1']],
    [
      'ipv6',
      ['::', '2001:db8::1', '::ffff:192.0.2.1', '1:2:3:4:5:6:7:8'],
      ['1::2::3', '1:2:3:4:5:6:7', '1:2:3:4::5:6:7:8'],
    ],
    ['byte', ['aGk=', 'aGV5'], ['aGk']],
    ['duration', ['P1Y2D', 'PT0.5S'], ['P', 'PT', '1D']],
    ['date', ['2024-02-29'], ['2023-02-29', '2024-02-29T00:00:00']],
    ['date-time', ['2024-02-29T10:00:00Z'], ['2024-02-29']],
  ])('the format %s', (format, good, bad) => expectVerdicts(typed('string', { format }), 'format', good, bad));

  test('length counts code points', () =>
    expectVerdicts(typed('string', { maxLength: 4 }), 'maxLength', ['Łódź', '𠮷田町村'], ['Lodzi']));
  test('a pattern searches unless it is anchored', () =>
    expectVerdicts(typed('string', { pattern: '\\d{2}' }), 'pattern', ['a12b'], ['1a2', '١٢']));
  test('a pattern may look ahead', () =>
    expectVerdicts(typed('string', { pattern: '^(?!TMP)[A-Z]{3}$' }), 'pattern', ['AMS'], ['TMP', 'TMP']));
  test('an enum is case-sensitive', () =>
    expectVerdicts({ logicalType: 'string', enum: [{ value: 'yes' }] }, 'enum', ['yes'], ['Yes', 'true']));

  test('a long enum is as exact as a short one', () => {
    const values = [...Array.from({ length: 30 }, (_, index) => `v${index}`), 'v1', "o'clock", ''];
    return expectVerdicts(
      { logicalType: 'string', enum: values.map((value) => ({ value })) },
      'enum',
      ['v29', "o'clock", ''],
      ['V1', 'v1 ', 'v30'],
    );
  });

  test('a runaway pattern is stopped, and spoils only itself', async () => {
    const contract = odcs([column('v', 'string', { logicalTypeOptions: { pattern: '^(?=a)(a+)+$', maxLength: 3 } })]);
    const result = await checkJsonLines(contract, jsonLines({ v: `${'a'.repeat(60)}b` }));
    expect(outcomes(result)).toEqual({ 't.v.pattern': 'errored', 't.v.maxLength': 1 });
  });
});

describe('a value in another spelling names the setting that accepts it', () => {
  test.each([
    [typed('number'), '1,5', "--decimal-separator ','", { decimalSeparator: ',' }],
    [
      typed('number'),
      '1.234,50',
      "--thousands-separator '.' --decimal-separator ','",
      { thousandsSeparator: '.', decimalSeparator: ',' },
    ],
    [typed('integer'), '1,234', "--thousands-separator ','", { thousandsSeparator: ',' }],
    [typed('integer'), ' 12 ', '--trim', { trim: true }],
    [typed('date'), 'N/A', '--null-value', { nullValues: ['N/A'] }],
  ])('%j %s', async (property, value, flag, setting) => {
    const run = (options) => checkCsv(odcs([{ name: 'v', ...property }]), `v\n"${value}"\n`, options);
    expect(ruleOf(await run({}), 't.v.type').samples[0].message).toContain(flag);
    expect(outcomes(await run(setting))).toEqual({});
  });

  test.each([
    ['date', '28/06/2026'],
    ['date', '6/28/26'],
    ['date', '28 June 2026'],
    ['date', 'Jun 28, 2026'],
    ['date', '20260628'],
    ['timestamp', '28.06.2026 09:15:00'],
    ['timestamp', '6/28/2026 9:15 PM'],
    ['timestamp', '2026/06/28 09:15:00.123 +0200'],
    ['time', '9:15'],
  ])('the format suggested for the %s %s accepts it', async (type, value) => {
    const run = (options) => checkCsv(odcs([{ name: 'v', ...typed(type, options) }]), `v\n"${value}"\n`);
    const [, format] = /format: "([^"]+)"/.exec(ruleOf(await run({}), 't.v.type').samples[0].hint);
    expect(outcomes(await run({ format }))).toEqual({});
  });

  test('with a decimal comma, a point is refused and never read as grouping', () =>
    expectVerdicts(typed('number'), 'type', ['1,5'], ['1.500'], { decimalSeparator: ',' }));
});
