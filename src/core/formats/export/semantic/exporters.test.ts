import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { exported, lossesOf, ODD_SEMANTICS, SHOP } from '../../../../../test/support/exporting.js';
import { column, fluid, odcs, workspace } from '../../../../../test/support/workspace.js';
import { exportContract } from '../../../../index.js';
import { SEMANTIC_EXPORTERS } from './exporters.js';

const TARGETS = Object.keys(SEMANTIC_EXPORTERS);
const COLUMNS = [
  { name: 'id', type: 'bigint' },
  { name: 'total', type: 'decimal(9,2)' },
  { name: 'at', type: 'timestamp' },
];
const SUM = { name: 'takings', agg: 'sum', expr: 'total', createMetric: true };
const AT = { name: 'at', type: 'time' };
const semantic = (semantics, expose = {}) =>
  fluid(COLUMNS, {}, { semantics: { measures: [SUM], ...semantics }, ...expose });
const derived = (name, expr) => ({ name, type: 'derived', expr });
const measured = (transformLogic) =>
  odcs([column('a', 'number'), { name: 'm', semanticType: 'measure', transformLogic }]);
const ofOsi = (contract) => load(exported('osi', contract).text).semantic_model[0];
const linked = (...entities) => ({
  ...semantic({}),
  exposes: entities.map((own, at) => ({
    ...semantic({ entities: own, measures: at ? [] : [SUM] }).exposes[0],
    exposeId: `t${at}`,
  })),
});
const entity = (name, type, expr = 'id') => ({ name, type, expr });

test.each(TARGETS)('%s refuses a contract without semantics, though it has keys', (target) => {
  for (const contract of [SHOP, fluid(COLUMNS)])
    expect(() => exported(target, contract)).toThrow(expect.objectContaining({ code: 'usage' }));
});

test.each(TARGETS)('%s names a policy that it does not carry, in both formats', (target) => {
  const policy = { privacy: { masking: [{ column: 'a', strategy: 'hash' }] } };
  const object = { ...measured('SUM(a)').schema[0], customProperties: [{ property: 'policy', value: policy }] };
  for (const contract of [semantic({}, { policy: { authz: { readers: ['a'] } } }), odcs([], object)])
    expect(lossesOf(exported(target, contract), 't')).toContainEqual(expect.stringMatching(/^dropped: The policy/));
  const purposed = semantic({}, { policy: { agentPolicy: { purposeLimitation: 'Support' } } });
  expect(lossesOf(exported(target, purposed), 't.agentPolicy')).toHaveLength(1);
  expect(JSON.stringify(exported(target, semantic({})).losses)).not.toMatch(/policy|semantics/i);
});

test.each(TARGETS)(
  '%s drops by name what cannot be worked out and what is made of it, and keeps the rest',
  (target) => {
    const doubling = Array.from({ length: 40 }, (_, at) =>
      derived(`d${at}`, at ? `d${at - 1} + d${at - 1}` : 'takings'),
    );
    const filtered = (name, filter) => ({ name, type: 'simple', measure: 'takings', filter });
    const broken = [
      ...[derived('loop_a', 'loop_b'), derived('loop_b', 'loop_a'), derived('above', 'loop_a + takings')],
      { name: 'orphan', type: 'ratio', numerator: 'takings', denominator: 'nowhere' },
      ...[filtered('nested', 'id IN (SELECT 1)'), filtered('escaping', 'true) END); DROP TABLE t; --')],
      ...[filtered('varying', "id = '{{ env.SECRET }}'"), filtered('far', 'customer__region = 1')],
    ];
    const result = exported(target, semantic({ metrics: [...broken, ...doubling] }));
    for (const { name } of [...broken, doubling.at(-1)]) {
      expect(lossesOf(result, `t.${name}`), name).toEqual([expect.stringMatching(/^dropped/)]);
      expect(result.text.toLowerCase()).not.toMatch(new RegExp(`\\b${name}\\b`));
    }
    expect(result.text).toMatch(/\bd3\b/i);
  },
);

test.each([
  ['metricflow', 'approximated'],
  ['snowflake-semantic', undefined],
  ['osi', 'dropped'],
])('%s tells how its non-additive measure differs', (target, kind) => {
  const measures = [{ ...SUM, aggTimeDimension: 'at', nonAdditiveDimension: {} }];
  const { losses } = exported(target, semantic({ dimensions: [AT], measures }));
  expect(losses.filter(({ subject }) => subject === 't.takings').map((each) => each.kind)).toEqual(kind ? [kind] : []);
});

test.each([
  ['sum(t.a)', 'SUM(t.a)'],
  ['COUNT(*)', 'COUNT(t.m_value)'],
  ['count(DISTINCT(a)) FILTER (WHERE a > 0)', 'COUNT(DISTINCT CASE WHEN (t.a > 0) THEN ((t.a)) ELSE NULL END)'],
  ['quantile_disc(coalesce(a, 1), 0.9)', 'PERCENTILE_DISC(0.9) WITHIN GROUP (ORDER BY (coalesce(t.a, 1)))'],
  ['percentile_cont(0.9) WITHIN GROUP (ORDER BY a DESC)', '(percentile_cont(0.9) WITHIN GROUP (ORDER BY t.a DESC))'],
  ['coalesce(stddev(abs(a)), max(a))', '(coalesce((stddev(abs(t.a))), MAX(t.a)))'],
  ["CASE WHEN (min(a) > 0) THEN 'sum(a)' END", "(CASE WHEN (MIN(t.a) > 0) THEN 'sum(a)' END)"],
])('the ODCS measure %s is read as %s', (logic, expression) => {
  expect(ofOsi(measured(logic)).metrics[0].expression.dialects[0].expression).toBe(expression);
});

test.each(['stddev(a)', 'SUM(DISTINCT a)', 'SUM(a) OVER ()', 'SUM(a) / a', 'SUM(m)', undefined])(
  'MetricFlow is not given the ODCS measure %s as if it were another',
  (logic) => {
    const result = exported('metricflow', measured(logic));
    expect(lossesOf(result, 't.m')).toEqual([expect.stringMatching(/^dropped/)]);
    expect(load(result.text).metrics).toBeUndefined();
  },
);

test('a semantic view has its clauses in order, and lets no metric hide a column that another reads', () => {
  const contract = semantic(
    {
      entities: [entity('sale', 'primary')],
      dimensions: [{ ...AT, description: "It's\\\n" }],
      measures: [
        { name: 'total', agg: 'sum', createMetric: true },
        { name: 'opening', agg: 'max', expr: 'total', nonAdditiveDimension: { name: 'at', windowChoice: 'min' } },
      ],
      metrics: [{ ...derived('large', 'total * 2'), filter: 'id > 9' }],
    },
    {
      binding: {
        platform: 'snowflake',
        format: 'snowflake_table',
        location: { database: 'd', schema: 's', table: 'x' },
      },
    },
  );
  const result = exported('snowflake-semantic', contract);
  expect(
    result.text
      .split('\n')
      .slice(1)
      .map((line) => line.trim()),
  ).toEqual([
    'CREATE SEMANTIC VIEW "P_SEMANTICS"',
    ...['TABLES (', '"T" AS "D"."S"."X" PRIMARY KEY ("ID")', ')'],
    ...['DIMENSIONS (', String.raw`"T"."AT" AS "T"."AT" COMMENT = 'It\'s\\'`, ')'],
    'METRICS (',
    '"T"."TOTAL_2" AS SUM("T"."TOTAL"),',
    '"T"."OPENING" NON ADDITIVE BY ("T"."AT" DESC NULLS FIRST) AS MAX("T"."TOTAL"),',
    'PRIVATE "T"."LARGE_TOTAL" AS SUM(CASE WHEN ("T"."ID" > 9) THEN "T"."TOTAL" ELSE NULL END),',
    '"LARGE" AS (COALESCE("T"."LARGE_TOTAL", 0) * 2)',
    ...[');', ''],
  ]);
  expect([...lossesOf(result, 't.total'), ...lossesOf(result, 't.at')].join()).toMatch(/TOTAL_2.*grain/);
});

test('a semantic view names the joins that it cannot have', () => {
  const result = exported(
    'snowflake-semantic',
    linked(
      [
        entity('a', 'primary'),
        entity('b', 'foreign', 'total'),
        entity('c', 'foreign', 'id + 1'),
        entity('d', 'foreign'),
      ],
      [entity('b', 'primary'), entity('a', 'foreign', 'total'), entity('c', 'unique', 'total')],
    ),
  );
  expect(result.text.match(/ REFERENCES /g)).toHaveLength(1);
  for (const subject of ['t1.a', 't0.c', 't0.d'])
    expect(lossesOf(result, subject)).toEqual([expect.stringMatching(/^dropped/)]);
});

test('OSI joins from the many to the one, and two datasets of one key once', () => {
  expect(ofOsi(ODD_SEMANTICS).relationships).toMatchObject([
    { from: 'a-b', to: 'places', from_columns: ['to', 'To-2'], to_columns: ['id', 'Id-2'] },
    { from: 'a-b', to: 'places', from_columns: ['from', 'a-b'], to_columns: ['id', 'Id-2'] },
  ]);
  expect(ofOsi(linked([entity('a', 'primary')], [entity('a', 'primary')])).relationships).toHaveLength(1);
});

test.each(TARGETS)('the library exports to %s, and lists no key that it states', async (to) => {
  const cwd = workspace({ 'c.json': ODD_SEMANTICS });
  const { text, losses } = await exportContract('c.json', { cwd, to });
  expect(text).toBe(exported(to, ODD_SEMANTICS).text);
  expect(JSON.stringify(losses)).not.toMatch(/semanticType|transformLogic/);
});

test('a named sum of ODCS is 0 inside another measure, as it is in a query', () => {
  const contract = measured('SUM(a)');
  contract.schema[0].properties.push({ name: 'rest', semanticType: 'measure', transformLogic: 'SUM(a) - m' });
  const { expression } = ofOsi(contract).metrics.find(({ name }) => name === 'rest');
  expect(expression.dialects[0].expression).toMatch(/^\(?SUM\(.*\) - COALESCE\(SUM\(.*\), 0\)/);
});

test.each(TARGETS)('%s drops by name a filter that names a joined dimension without its entity', (target) => {
  const contract = linked([entity('e', 'foreign')], [entity('e', 'primary')]);
  contract.exposes[0].semantics.metrics = [{ name: 'm', type: 'simple', measure: 'takings', filter: "tier = 'a'" }];
  contract.exposes[1].semantics.dimensions = [{ name: 'tier', type: 'categorical', expr: 'id' }];
  expect(lossesOf(exported(target, contract), 't0.m')).toEqual([expect.stringContaining('entity__tier')]);
});
