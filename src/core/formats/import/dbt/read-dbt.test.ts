import { expect, test } from 'vitest';
import { DBT } from '../../../../../test/support/import-sources.js';
import { broken, imported, refusal } from '../../../../../test/support/importing.js';

const model = (columns, more = {}) => ({ models: [{ name: 't', columns, ...more }] });

test('good rows pass and each bad one fails, and a null passes where it does in dbt', async () => {
  const result = imported('dbt', DBT);
  const customers = [{ id: 1 }];
  const good = [
    {
      region: 'EU',
      no: 1,
      customer: 1,
      state: 'new',
      total: 1.25,
      items: 9,
      placed: '2024-01-02',
      shipped: '2024-01-02',
    },
    { region: 'US', no: 1, state: null },
  ];
  expect(await broken(result, { customers, orders: good })).toEqual({});
  const faults = [
    { no: 1 },
    { customer: 2 },
    { customer: 1 },
    { state: 'old' },
    { total: 1.255 },
    { total: 13 },
    { items: 10 },
    { shipped: '2024-01-01' },
  ];
  const orders = [...good, ...faults.map((fault, index) => ({ ...good[0], customer: null, no: index + 2, ...fault }))];
  const rules = [
    'no+region.primaryKey',
    'customer.relationship',
    'customer+placed.duplicateValues',
    'state.enum',
    'total.type',
    'sql',
    'items.exclusiveMaximum',
  ];
  expect(await broken(result, { customers, orders })).toEqual({
    ...Object.fromEntries(rules.map((id) => [`orders.${id}`, 1])),
    ships_later: 1,
  });
  expect(result.dataset('orders')).toMatchObject({ description: 'Has {{ braces }}', tags: ['daily'] });
  expect(result.columns('orders').state.tags).toEqual(['pii']);
  expect(result.losses).toContain('Jinja computes are dropped: orders.shipped');
});

test.each([
  [{ not_null: { severity: 'warn' } }, 'warn'],
  [{ not_null: { config: { severity: 'WARN' } } }, 'warn'],
  [{ not_null: { config: { severity: "{{ var('level') }}" } } }, 'Jinja'],
  [{ unique: { config: { where: 'a > 1' } } }, 'where'],
  [{ test_name: 'unique', config: { error_if: '>10' } }, 'error_if'],
  [{ unique: { enabled: false } }, 'disabled'],
  [{ accepted_values: { values: ['a', "{{ var('b') }}"] } }, 'Jinja'],
  [{ 'dbt_utils.accepted_range': { min_value: '2020-01-01' } }, 'accepted_range'],
  [{ 'dbt_utils.expression_is_true': { expression: "= 'open" } }, 'expression_is_true'],
  [{ relationships: { to: "ref('far')", field: 'id' } }, 'far'],
  ['my_own_test', 'my_own_test'],
])('the test %j is a loss and no rule', (dataTest, named) => {
  const { dataset, losses } = imported('dbt', model([{ name: 'a', data_type: 'int', data_tests: [dataTest] }]));
  expect(dataset('t')).toMatchObject({ predicates: [], foreignKeys: [] });
  expect(dataset('t').columns[0].promises).toEqual({});
  expect(losses).toContain(named);
});

test('constraints, seeds and snapshots are read, and a column that only a rule names is declared', () => {
  const constraints = [
    { type: 'primary_key', columns: ['b', 'a'] },
    { type: 'foreign_key', columns: ['a'], to: "ref('s')", to_columns: ['id'] },
    { type: 'foreign_key', columns: ['b'], expression: 'main.p (no)' },
  ];
  const { dataset, columns, losses } = imported('dbt', {
    ...model([{ name: 'a' }], { constraints, tests: [{ not_null: { column_name: 'c' } }] }),
    seeds: [{ name: 's' }],
    snapshots: [{ name: 'p', columns: [{ name: 'no' }] }],
  });
  expect(dataset('t')).toMatchObject({
    key: ['b', 'a'],
    foreignKeys: [
      { dataset: 's', to: ['id'] },
      { dataset: 'p', to: ['no'] },
    ],
  });
  expect([columns('t').c.promises, Object.keys(columns('s')), losses]).toEqual([{ required: true }, ['id'], '']);
});

test('text that is kept from Jinja, SQL values and joined columns are read as our export writes them', () => {
  const part = (name) => `cast(length(cast("${name}" as text)) as text) || ':' || cast("${name}" as text)`;
  const values = ["'it''s'", String.raw`{{ "'\x7b\x7b'" }}`];
  const columns = [
    { name: 'a', data_type: 'text', tests: [{ accepted_values: { values, quote: false } }] },
    { name: 'b c' },
  ];
  const tests = [{ unique: { arguments: { column_name: `(${part('a')} || ${part('b c')})` } } }];
  expect(imported('dbt', model(columns, { tests })).dataset('t')).toMatchObject({
    columns: [{ promises: { values: ["it's", '{{'] } }, {}],
    uniqueKeys: [['a', 'b c']],
  });
});

test('a column without a name is refused at its line', () => {
  expect(refusal('dbt', 'models:\n  - name: t\n    columns:\n      - data_type: int\n')).toMatch(
    /^unreadable-file source:4:/,
  );
});
