import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import ExcelJS from 'exceljs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inferDraft } from '../../src/app/init/infer-draft.js';
import { writeDraft } from '../../src/core/formats/odcs/write-draft.js';
import { printYaml } from '../../src/core/formats/yaml/print.js';
import { check } from '../../src/index.js';
import { createServices } from '../../src/wiring.js';
import { outcomes } from '../support/checking.js';
import { jsonLines, workspace, writeParquet } from '../support/workspace.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 4);
const SEED = Number(process.env.PROPERTY_SEED ?? 20_260_628);
const UUID = '0b0e5a52-7c1d-4f3e-9a66-1d2c3b4a5f6';
const VARIABLE = ['$', '{X}'].join('');

const flatten = (columns, prefix = '') =>
  columns.flatMap((each) => [[prefix + each.name, each], ...flatten(each.children ?? [], `${prefix}${each.name}.`)]);

/** Infers a contract, and asserts that the same rows pass a strict check of it. */
async function inferIn(cwd, path, options = {}) {
  const services = createServices({ cwd, variables: {}, stdin: () => process.stdin, now: () => new Date() });
  const { draft, rows, notes } = await inferDraft(path, options, services);
  const { document, losses } = writeDraft(draft, 'c');
  writeFileSync(join(cwd, 'c.yaml'), printYaml(document));
  const result = await check('c.yaml', { cwd, variables: { X: 'other' }, strict: true });
  expect([losses, outcomes(result), result.status, result.rows]).toEqual([[], {}, 'passed', rows]);
  const [{ name, key, columns }] = draft.datasets;
  const all = flatten(columns);
  const having = (fact) =>
    Object.fromEntries(all.flatMap(([label, each]) => (fact(each) ? [[label, fact(each)]] : [])));
  return {
    name,
    key,
    rows,
    notes,
    files: draft.files,
    types: having(({ type }) => type.format ?? type.kind),
    wholeTypes: having(({ type }) => type),
    enums: having(({ promises }) => promises.values),
    required: Object.keys(having(({ promises }) => promises.required)),
    personal: Object.keys(having(({ tags }) => tags?.includes('pii'))),
    said: (column) => notes.flatMap((note) => (note.column === column ? note.message : [])).join(' '),
  };
}

const infer = (files, options, path = Object.keys(files)[0]) => inferIn(workspace(files), path, options);
const times = (count, value) => Array.from({ length: count }, (_, index) => value(index));
const cycle = (count, ...values) => times(count, (index) => values[index % values.length]);

/** CSV from lists of values, by column. */
function csv(columns, delimiter = ',') {
  const field = (value) => (/^$|[",;|\t\n]/.test(value ?? 'null') ? `"${value.replaceAll('"', '""')}"` : value);
  const lists = Object.values(columns);
  const rows = [Object.keys(columns), ...lists[0].map((_, row) => lists.map((list) => list[row]))];
  return rows.map((row) => `${row.map(field).join(delimiter)}\n`).join('');
}

/** Columns from `{ name: [type, ...values] }`, and the types that they are to get. */
function expecting(table) {
  const picking = (pick) => Object.fromEntries(Object.entries(table).map(([name, list]) => [name, pick(list)]));
  return { text: csv(picking((list) => list.slice(1))), types: picking(([type]) => type) };
}

async function inferParquet(query) {
  const cwd = workspace();
  await writeParquet(cwd, 'd.parquet', query);
  return inferIn(cwd, 'd.parquet');
}

describe('types', () => {
  test('text gets the narrowest type that loses nothing', async () => {
    const { text, types } = expecting({
      count: ['integer', '-3', '12'],
      flag: ['integer', '0', '1'],
      price: ['number', '10.00', '12.00'],
      tiny: ['number', '1', '1e-7'],
      active: ['boolean', 'TRUE', 'false'],
      sex: ['string', 'F', 'F'],
      day: ['date', '2024-02-29', '2024-03-01'],
      noSuchDay: ['string', '2023-02-29', '2024-03-01'],
      opens: ['time', '09:00', '17:30:15'],
      midnight: ['timestamp', '2024-01-01 00:00:00', '2024-01-02T00:00:00Z'],
      trace: ['uuid', `${UUID}0`, `${UUID}1`],
      padded: ['string', '007', '123'],
      dialled: ['string', '+4930123456', '4930123457'],
      zip: ['string', '10115', '80331'],
      long: ['string', '123456789012345678901234', '1'],
      quotedGap: ['integer', '', '5'],
      nothing: ['any', null, null],
    });
    const found = await infer({ 'd.csv': text });
    expect(found.types).toEqual(types);
    expect(found.required).toEqual(Object.keys(types).slice(0, -2));
    expect(found.said('padded')).toContain('leading zero');
  });

  test('one odd value in the last row decides, wherever it sorts', async () => {
    const body = times(30_000, (index) => `${index + 1},${index},${index},13/01/2024,x\n`).join('');
    const found = await infer({ 'd.csv': `id,a,b,c,d\n${body}17,5.5,5x,13/13/2024,\n` });
    expect(found.types).toEqual({ id: 'integer', a: 'number', b: 'string', c: 'string', d: 'string' });
    expect([found.key, found.required]).toEqual([undefined, ['id', 'a', 'b', 'c']]);
    expect(found.said('b')).toContain('1 of 30001');
  });

  test('dates and times get JDK patterns', async () => {
    const { text, types } = expecting({
      european: ['dd.MM.yyyy', '01.02.2024', '15.02.2024', '31.12.2024'],
      american: ['MM/dd/yyyy', '01/02/2024', '03/25/2024', '12/01/2024'],
      unpadded: ['d/M/yyyy', '10/10/2024', '2/3/2024', '31/12/2024'],
      named: ['d MMMM yyyy', '1 May 2024', '5 April 2024', '9 May 2024'],
      stamped: ['M/d/yyyy h:mm a', '1/13/2024 1:05 PM', '1/2/2024 11:05 AM', '9/2/2024 9:00 AM'],
      clock: ['H:mm', '9:05', '10:30', '23:59'],
      due_date: ['yyyyMMdd', '20240101', '20240102', '20241231'],
      amount: ['integer', '20240101', '20240102', '20241231'],
      release: ['string', '1.2.10', '1.2.11', '1.3.10'],
    });
    const found = await infer({ 'd.csv': text });
    expect([found.types, found.notes]).toEqual([types, []]);
  });

  test('where day and month cannot be told apart, another column decides or the day is first, and a note says so', async () => {
    const alone = await infer({ 'd.csv': 'a\n01/02/2024\n03/04/2024\n' });
    const beside = await infer({ 'd.csv': 'a,b\n01/02/2024,01/25/2024\n' });
    expect([alone.types.a, beside.types.a]).toEqual(['dd/MM/yyyy', 'MM/dd/yyyy']);
    for (const found of [alone, beside]) expect(found.said('a')).toContain('cannot be told apart');
  });

  test.each([
    ['a;b\n1,5;2\n1,250;3\n', ',', { a: 'number', b: 'integer' }],
    ['a;b\n1,500;2\n1,250;3\n', undefined, { a: 'string', b: 'integer' }],
    ['a;b\n1,5;2.5\n', undefined, { a: 'string', b: 'number' }],
  ])('a decimal comma is taken only where it is unambiguous: %j', async (text, separator, types) => {
    const found = await infer({ 'd.csv': text });
    expect([found.files.settings.decimalSeparator, found.types]).toEqual([separator, types]);
  });

  test('stated settings shape the types and go into the draft, and a note names one that is missing', async () => {
    const files = { 'd.csv': Buffer.from('größe|n\n 1.234,5 |NA\n2,0|1.000\n3,0|7\n', 'latin1') };
    const options = { encoding: 'latin1', trim: true, decimalSeparator: ',', thousandsSeparator: '.' };
    expect((await infer(files, options)).said('n')).toContain('--null-value');
    expect((await infer({ 'd.csv': 'a;b\n1.234,50;x\n' })).said('a')).toContain('--thousands-separator');
    const found = await infer(files, { ...options, nullValues: ['NA'] });
    expect([found.types, found.required]).toEqual([{ größe: 'number', n: 'integer' }, ['größe']]);
    expect(found.files).toEqual({
      path: 'd.csv',
      settings: { ...options, nullValues: ['NA'], format: 'csv', delimiter: '|' },
    });
  });

  test('JSON keeps its strings, and its objects and arrays are described', async () => {
    const found = await infer({
      'd.jsonl': jsonLines(
        {
          s: '1',
          f: 0.1 + 0.2,
          mixed: 1,
          o: { z: true, on: '2024-01-01' },
          l: [{ g: 1 }, { g: 2.5, t: [] }],
          m: { 17: 1 },
        },
        { s: '2', f: 1 / 3, mixed: [1], o: { z: false, [VARIABLE]: 1, '': 2 }, l: null, m: { 18: 2 } },
      ),
    });
    expect(Object.entries(found.types).join(' ')).toBe(
      's,string f,number mixed,any o,object o.z,boolean o.on,date l,array l.item,object l.item.g,number ' +
        'l.item.t,array l.item.t.item,any m,map m.key,string m.value,integer',
    );
    expect(found.required.join(' ')).toBe('s f mixed o o.z l.item l.item.g m m.key m.value');
    expect(found.said('o')).toContain('left out');
  });

  test('Parquet keeps its own types, where the values bear them out', async () => {
    const found =
      await inferParquet(`SELECT 1.5::DECIMAL(12,2) AS total, 1::SMALLINT AS n, '12' AS s, 'nan'::DOUBLE AS nan,
      NULL AS nothing, TIMESTAMP '2024-01-01' AS ts, TIME '10:00' AS t, '${UUID}0'::UUID AS u, 'x'::BLOB AS b,
      {tags: ['a'], since: DATE '2024-01-01'} AS o, MAP {'k': 1.5::DOUBLE} AS m`);
    expect(Object.entries(found.types).join(' ')).toBe(
      'total,number n,integer s,string nan,any nothing,any ts,timestamp t,time u,uuid b,binary ' +
        'o,object o.tags,array o.tags.item,string o.since,date m,map m.key,string m.value,number',
    );
    expect(found.wholeTypes).toMatchObject({
      total: { digits: { precision: 12, scale: 2 } },
      n: { width: { bits: 16 } },
    });
  });

  test('without rows nothing is required, and only Parquet has types', async () => {
    const [text, parquet] = [
      await infer({ 'd.csv': 'id;a\n' }),
      await inferParquet("SELECT 1 AS id, 'x' AS a LIMIT 0"),
    ];
    expect([text.types, text.required, text.key]).toEqual([{ id: 'any', a: 'any' }, [], undefined]);
    expect([parquet.types, parquet.required, parquet.key]).toEqual([{ id: 'integer', a: 'string' }, [], undefined]);
  });
});

describe('keys, enums and personal data', () => {
  test.each([
    ['orders.csv', 'customer_id,OrderID\n1,1\n2,2\n', ['OrderID']],
    [
      'd.csv',
      'total,seen,remark,email\n1,2024-01-01 10:00:00,a b,a@b.de\n2,2024-01-01 11:00:00,c d,c@b.de\n',
      undefined,
    ],
    ['lines.csv', 'order_id,product_id,qty\n1,7,1\n1,8,2\n2,7,3\n', ['order_id', 'product_id']],
    ['lines.csv', 'order_id,sku,line\n1,a,1\n1,b,2\n2,c,1\n', ['order_id', 'line']],
    ['d.csv', `id,user_id,trace\n1,1,${UUID}a\n1,2,${UUID}b\n`, undefined],
    ['d.csv', `trace\n${UUID}a\n${UUID}A\n`, undefined],
  ])('the key is a plausible id: %s %j', async (file, text, key) => {
    const found = await infer({ [file]: text });
    expect(found.key).toEqual(key);
    if (key) expect(found.said(key[0])).toContain('only seen to be unique');
  });

  test("a pair does not hide that the dataset's own id repeats", async () => {
    const found = await infer({ 'orders.csv': 'order_id,sku\n1,a\n1,b\n' });
    expect([found.key, found.said('order_id')]).toEqual([['order_id', 'sku'], expect.stringContaining('It repeats')]);
  });

  test('an enum is text with a few values that repeat', async () => {
    const found = await infer({
      'd.csv': csv({
        status: cycle(40, 'paid', "it's: #1", 'NO', '1.0', '', null),
        varied: times(40, (index) => `v${index % 15}`),
        rare: times(40, (index) => (index < 4 ? `v${index}` : 'usual')),
        constant: cycle(40, 'same'),
        stars: cycle(40, '1', '2'),
        shop_id: cycle(40, 'a', 'b'),
        last_name: cycle(40, 'Ito', 'Berg'),
        dsn: cycle(40, 'postgres://a:hunter22@db/a', 'none'),
        password: cycle(40, 'a', 'b'),
        template: cycle(40, 'a', VARIABLE),
      }),
    });
    expect(found.enums).toEqual({ status: ['', '1.0', 'NO', "it's: #1", 'paid'] });
    expect(found.said('template')).toContain('variable');
  });

  test('personal data is found by its values, and no note or enum repeats one', async () => {
    const values = {
      a: ['write to ann@example.com', 'none'],
      b: ['+49 30 1234567', '(555) 010-4477'],
      c: ['4111111111111111', '5555555555554444'],
      d: ['DE89 3704 0044 0532 0130 00', 'GB82WEST12345698765432'],
      e: ['192.0.2.1', '2001:db8::1'],
      f: ['Maria Berg', 'Xiu Ito'],
      g: ['12 High Street, Leeds', 'Hauptstraße 5'],
    };
    const others = {
      h: ['4111111111111112', '5555555555554445'],
      version: ['1.2.3.4', '1.2.3.5'],
      i: ['Blue Mug', 'Red Mug'],
    };
    const columns = Object.entries({ ...values, ...others }).map(([name, two]) => [name, cycle(20, ...two)]);
    const found = await infer({ 'd.csv': csv(Object.fromEntries(columns)) });
    expect([found.personal, Object.keys(found.enums)]).toEqual([Object.keys(values), ['i']]);
    expect([found.types.c, found.types.h]).toEqual(['string', 'integer']);
    for (const value of Object.values(values).flat()) expect(JSON.stringify(found.notes)).not.toContain(value);
  });

  test('personal data is found by its name, and the names of things are not', async () => {
    const personal = [
      'firstName',
      'customer_name',
      'E-Mail',
      'phone_number',
      'date_of_birth',
      'address_line_2',
      'ip',
      'iban',
    ];
    const others = [
      'product_name',
      'file_name',
      'company name',
      'email_count',
      'phone_model',
      'zip_size',
      'hotel',
      'ship',
    ];
    const record = Object.fromEntries([...personal, ...others].map((name) => [name, 'x']));
    const found = await infer({
      'd.jsonl': jsonLines({
        ...record,
        user: { name: 'x' },
        product: { name: 'x', by: 'ann@example.com' },
        address: { city: 'x' },
      }),
    });
    expect(found.personal).toEqual([...personal, 'user.name', 'product.by', 'address', 'address.city']);
  });
});

describe('files', () => {
  test.each([
    ['a tab', 'a\tb\n1,5\tx\n', '\t'],
    ['a pipe', 'a|b\nx,y,z|1\n', '|'],
    ['a title with a comma', 'Sales, all shops\na;b\nx;1\ny;2\n', ';'],
    ['a padded title, a BOM and CRLF', '\ufeffSales,\r\n\r\na, b\r\nx,1\r\n', undefined],
  ])('the header and the delimiter are found with %s', async (_, text, delimiter) => {
    const found = await infer({ 'd.csv': text });
    expect([Object.keys(found.types), found.files.settings.delimiter]).toEqual([['a', 'b'], delimiter]);
  });

  test('odd names are declared as a check will meet them', async () => {
    const found = await infer({ 'd.csv': ',a.b,Id,ID,drop off,"q""\'",__proto__,null,\n0,1,2,x,4,5,6,7,\n' });
    expect(Object.keys(found.types)).toEqual([
      '(column 1)',
      'a.b',
      'Id',
      'ID',
      'drop off',
      'q"\'',
      '__proto__',
      'null',
      '(column 9)',
    ]);
    expect(found.types).toMatchObject({ Id: 'integer', ID: 'string' });
  });

  test('a table is whole when it is wider than one query', async () => {
    const { text, types } = expecting(
      Object.fromEntries(times(35, (i) => [`c${i}`, i % 2 ? ['integer', '1'] : ['string', 'x']])),
    );
    expect((await infer({ 'd.csv': text })).types).toEqual(types);
  });

  test('a folder or glob is one dataset, with its partitions and with names in any case', async () => {
    const files = { 'sales/year=2023/part-0.csv.gz': gzipSync('id,a\n1,x\n'), 'sales/year=2024/part-0.csv': 'ID\n2\n' };
    for (const path of ['sales', 'sales/*/part-*']) {
      const found = await infer(files, {}, path);
      expect(found).toMatchObject({ name: 'sales', key: ['id'], required: ['id', 'year'], files: { path } });
      expect(found.types).toEqual({ id: 'integer', a: 'string', year: 'integer' });
    }
  });

  test('of a workbook the first sheet with content is read, and named', async () => {
    const workbook = new ExcelJS.Workbook();
    workbook.addWorksheet('Blank');
    workbook.addWorksheet('June').addRows([['Sales'], ['id', 'day', 'total'], [1, new Date('2024-06-01'), 1.5]]);
    workbook.addWorksheet('July').addRows([['id', 'day', 'total']]);
    const found = await infer({ 'Sales 2024.xlsx': Buffer.from(await workbook.xlsx.writeBuffer()) });
    expect([found.name, found.files.settings]).toEqual(['Sales 2024', { format: 'xlsx', sheet: 'June' }]);
    expect(found.types).toEqual({ id: 'integer', day: 'date', total: 'number' });
  });

  test.each([
    [{ 'd.csv': '' }, /d\.csv is empty/],
    [{ 'd.json': '[]' }, /d\.json is empty/],
    [{ 'd.csv': 'a,a\n1,2\n' }, /two columns that could be "a"/],
    [{ 'd.csv': `a,${VARIABLE}\n1,2\n` }, /variable/],
    [{ 'd.csv': 'a,"b\n1,2\n' }, /quote is broken/],
    [{ 'd.jsonl': '{"":1}\n' }, /without a name/],
    [{ 'd.csv': `a,b\n${'1,2\n'.repeat(7)}1\n1,2,3\n` }, /Line 9 of d\.csv has 1 field .* all 2/],
    [{ 'd.csv': 'a,b\n1,2,3\n4,5,6\n' }, /Line 2 of d\.csv has 3 fields/],
    [{ 'd.jsonl': '{"a":1}\n{"a":\n' }, /Line 2 of d\.jsonl is not valid JSON/],
    [{ 'd.csv': '1,ann@example.com\n2,bo@example.com\n' }, /lack a header/],
    [{ 'in/a.csv': 'a\n1\n', 'in/b.jsonl': '{"a":1}\n' }, /in\/b\.jsonl/, 'in'],
    [{ 'in/a.csv': 'a\n1\n', 'in/notes.txt': 'Read me\n' }, /in\/notes\.txt/, 'in'],
    [{ 'd.csv': '{"a":1}\n' }, /extension/, 'd.csv', { inputFormat: 'jsonl' }],
    [{}, /no data file/, 'd.csv'],
  ])('what no contract could pass is refused with its cause: %j', async (files, message, path, options) => {
    await expect(infer(files, options, path)).rejects.toMatchObject({
      name: 'FluidError',
      message: expect.stringMatching(message),
    });
  });
});

describe('any table passes the contract that is inferred from it', () => {
  const pick = (list) => fc.constantFrom(...list.split('|'));
  const kinds = [
    fc.integer({ min: -2, max: 40 }),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.boolean(),
    fc.uuid(),
    fc.string({ unit: 'grapheme', maxLength: 4 }),
    pick('2024-02-29|2023-02-29|2024-01-01T10:00:00+02:00|2024-01-01 00:00:00'),
    pick('01/02/2024|13/02/2024|2/13/2024|1/2/24'),
    pick('007|+1|1,5|1.50|1e3|-0| 7|NaN||99999999999999999999'),
    pick(`a|A|null|~|yes| a|0x1|"|${VARIABLE}`),
    fc.array(fc.oneof(fc.nat(3), fc.constant(null), pick('x|y')), { maxLength: 3 }),
    fc.dictionary(pick('a|A|b.c|~/| a|7'), fc.jsonValue({ maxDepth: 1 }), { maxKeys: 2 }),
  ];
  const column = fc
    .tuple(fc.constantFrom(...kinds), fc.constantFrom(...kinds, fc.constant(null)))
    .chain(([usual, odd]) =>
      fc.tuple(fc.array(usual, { minLength: 1, maxLength: 14 }), fc.option(fc.tuple(odd), { freq: 2 })),
    );
  const table = fc.record({
    names: fc.uniqueArray(pick('id|order_id|line|Total|a b|a.b|day|kind|é'), { minLength: 4, maxLength: 4 }),
    columns: fc.array(column, { minLength: 4, maxLength: 4 }),
    count: fc.constantFrom(2, 5, 24),
    delimiter: fc.constantFrom(',', ';', '\t', '|'),
  });
  const asText = (value) => (value === null || typeof value === 'string' ? value : JSON.stringify(value));

  test.each(['csv', 'jsonl', 'parquet'])('in %s', async (format) => {
    const property = fc.asyncProperty(table, async ({ names, columns, count, delimiter }) => {
      const lists = columns.map(([usual, odd]) => [...cycle(count - 1, ...usual), odd ? odd[0] : usual[0]]);
      const byName = (value) => ({
        n: value(times(count, (row) => row)),
        ...Object.fromEntries(names.map((name, i) => [name, value(lists[i])])),
      });
      const cwd = workspace({
        'd.csv': csv(
          byName((list) => list.map(asText)),
          delimiter,
        ),
        'd.jsonl': jsonLines(...times(count, (row) => byName((list) => list[row]))),
      });
      if (format === 'parquet')
        await writeParquet(cwd, 'd.parquet', `FROM read_json('${join(cwd, 'd.jsonl')}', ignore_errors = true)`);
      const found = await inferIn(cwd, `d.${format}`);
      expect([found.rows, found.types.n, found.required[0]]).toEqual([count, 'integer', 'n']);
    });
    await fc.assert(property, { numRuns: RUNS, seed: SEED, endOnFailure: true });
  });
});
