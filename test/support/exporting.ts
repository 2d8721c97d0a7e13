// Contracts that the exporters' tests share, and a DuckDB to run DDL in.
import { DuckDBInstance } from '@duckdb/node-api';
import { onTestFinished } from 'vitest';
import { EXPORTERS } from '../../src/core/formats/export/exporters.js';
import { SEMANTIC_EXPORTERS } from '../../src/core/formats/export/semantic/exporters.js';
import { readContract } from '../../src/core/formats/read-contract.js';
import { column, odcs } from './workspace.js';

export const modelOf = (contract) => readContract(JSON.stringify(contract), 'c.json');
export const exported = (target, contract) => ({ ...EXPORTERS, ...SEMANTIC_EXPORTERS })[target](modelOf(contract));
export const options = (logicalTypeOptions, more = {}) => ({ logicalTypeOptions, ...more });
export const oneOf = (...values) => ({ enum: values.map((value) => ({ value })) });
export const keyPart = (primaryKeyPosition) => ({ primaryKey: true, primaryKeyPosition });
export const datasets = (...schema) => odcs([], {}, { schema });

/** The losses about a subject, each as `kind: message`. */
export const lossesOf = ({ losses }, about) =>
  losses.filter(({ subject }) => subject === about).map(({ kind, message }) => `${kind}: ${message}`);

export const ODD_TEXT = `it's "a" \\ \`b\` */ -- {{ 1 + 1 }} {% raw %} \${x} $$ | <b>é𠮷</b>\n@deprecated :name;`;

/** The child comes first, and its key's order is not its columns'. */
export const SHOP = datasets(
  {
    name: 'Order lines',
    physicalName: 'lines',
    description: ODD_TEXT,
    properties: [
      column('line', 'integer', options({ format: 'u8', minimum: 1 }, keyPart(2))),
      column('order', 'string', { physicalName: 'order_id', ...keyPart(1), relationships: [{ to: 'orders.id' }] }),
      column('price', 'number', options({ exclusiveMinimum: 0, multipleOf: 0.05 }, { physicalType: 'decimal(12,2)' })),
      column('state', 'string', { ...oneOf('open', 'paid'), description: ODD_TEXT }),
      column('note', 'string', oneOf(ODD_TEXT, 'var(x)')),
      column('sku', 'string', options({ pattern: '^\\d{2}\\-\\w+$', minLength: 5 }, { physicalType: 'varchar(6)' })),
      column('serial', 'integer', { physicalType: 'bigint', unique: true }),
      column('day', 'date', options({ minimum: '2020-01-01' })),
      column('at', 'timestamp', options({ exclusiveMaximum: '2030-01-01T00:00:00' })),
      column('share', 'number', options({ format: 'f32', maximum: 0.1 })),
      column('tags', 'array', options({ maxItems: 2 }, { items: { logicalType: 'string' } })),
    ],
  },
  { name: 'orders', properties: [column('id', 'string', keyPart(1))] },
);

const text = (value) => `'${value.replaceAll("'", "''")}'`;
const line = (values) => {
  const row = { order_id: "'o1'", line: 2, ...values };
  const names = Object.keys(row).map((name) => `"${name}"`);
  return `INSERT INTO lines (${names}) VALUES (${Object.values(row)});`;
};

/** For the tables of `SHOP`: rows to start with, then inserts that must pass, and others that each break one rule. */
export const SHOP_ROWS = {
  first: `INSERT INTO orders VALUES ('o1'), ('o2'); ${line({ line: 1, serial: 7 })}`,
  good: [
    {},
    { order_id: "'o2'", line: 1 },
    { line: 255, price: '9999999999.95', state: "'paid'", note: text(ODD_TEXT), sku: "'12-a_Z'" },
    { day: "'2020-01-01'", at: "'2030-01-01 00:59:59+01'", share: 0.1, tags: "ARRAY['a', 'b']" },
  ].map(line),
  bad: [
    ...[{ line: 1 }, { line: 'NULL' }, { line: 0 }, { line: 256 }, { order_id: "'o3'" }, { serial: 7 }],
    ...[{ price: 0 }, { price: 1.01 }, { price: 1e10 }, { state: "'Paid'" }, { note: "'2'" }],
    ...[{ sku: "'12-a'" }, { sku: "'12-abcd'" }, { sku: "'12-aé'" }, { sku: "'12-ab\n'" }],
    ...[{ day: "'2019-12-31'" }, { at: "'2030-01-01 00:00:00+00'" }, { share: 0.11 }, { tags: "ARRAY['a', 'b', 'c']" }],
  ].map(line),
};

const LONG_NAME = 'é'.repeat(200);
const ODD_NAMES = [
  'a b',
  'a_b',
  'A_B',
  'select',
  '1st',
  '日本',
  '中国',
  'xmin',
  '__proto__',
  'string',
  'Record',
  ODD_TEXT,
];
const oddColumns = (more) =>
  [...ODD_NAMES, `${LONG_NAME}1`, `${LONG_NAME}2`].map((name) => column(name, 'string', more));
const TYPES = ['uuid', 'json', 'binary(4)', 'variant', 'time(3)', 'timestamp_ntz(9)', 'decimal(60,40)', 'uhugeint'];
const NESTED = ['array<array<int>>', 'map<int,struct<a:date>>', 'array<struct<a:int,A:int>>', 'struct', 'array', 'map'];
const MISFITS = { minimum: 'abc', maximum: '1e400', pattern: '(', minLength: 1, minItems: 1, format: 'email' };

/** Odd names, every kind of type, rules that do not fit their type, and a dataset without columns. */
export const ODDITIES = datasets(
  ...ODD_NAMES.map((name) => ({ name, properties: [column(name, 'integer', keyPart(1))] })),
  {
    name: 'names',
    properties: [
      ...oddColumns({ required: true, ...oneOf('x') }),
      column('in', 'object', { properties: oddColumns() }),
    ],
  },
  {
    name: 'types',
    properties: [
      { name: 'untyped', required: true, ...oneOf('1', 'a') },
      column('none', 'integer', oneOf('a')),
      column('same', 'boolean', { physicalName: 'untyped', ...oneOf('T') }),
      ...[...TYPES, ...NESTED].map((type) => ({ name: type, physicalType: type, unique: true, ...oneOf('1') })),
      ...['string', 'array', 'boolean', 'object'].map((type) => column(`misfit ${type}`, type, options(MISFITS))),
      ...['number', 'date', 'time'].map((type) =>
        column(`misfit ${type}`, type, options({ ...MISFITS, format: null })),
      ),
    ],
  },
  { name: 'empty' },
);

const measure = (name, transformLogic, more = {}) => ({ name, semanticType: 'measure', transformLogic, ...more });
const reference = (...from) => ({ from: from.map((name) => `a-b.${name}`), to: ['places.id', 'places.Id-2'] });

/** Measures and dimensions of odd names, and two references to one key of two parts. */
export const ODD_SEMANTICS = datasets(
  {
    name: 'a-b',
    description: ODD_TEXT,
    properties: [
      ...['order', 'a-b', 'from', 'to', 'To-2'].map((name) => column(name, 'integer')),
      column(ODD_TEXT, 'string', { semanticType: 'dimension', transformLogic: `"order" || '{{ x }}'` }),
      measure('1st total', 'SUM("a-b")', { businessName: ODD_TEXT }),
      measure('select', 'COUNT("order") / "1st total" * 2', {
        description: ODD_TEXT,
        synonyms: [{ synonym: ODD_TEXT }],
      }),
      measure('wobble', 'round(stddev(abs("from")), 2) / COUNT(*)'),
    ],
    relationships: [reference('to', 'To-2'), reference('from', 'a-b')],
  },
  {
    name: 'places',
    properties: [
      column('id', 'integer', keyPart(1)),
      column('Id-2', 'integer', keyPart(2)),
      column('month', 'string', { semanticType: 'dimension' }),
    ],
  },
);

/** A new database in which this script has run. */
export async function duckdbWith(script) {
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  onTestFinished(() => {
    connection.closeSync();
    instance.closeSync();
  });
  await connection.run(`${script}\nSELECT 1;`);
  return async (statement) => (await connection.runAndReadAll(statement)).getRowsJson();
}
