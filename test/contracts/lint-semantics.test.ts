import { expect, test } from 'vitest';
import { changesOf, diffOf, findingsIn, product } from '../support/contracts.js';
import { column, odcs } from '../support/workspace.js';

const AT = 'exposes[0].semantics';
const SUM = { name: 'takings', agg: 'sum', expr: 'total' };
const KIND = { name: 'kind', type: 'categorical', expr: 'id' };
const semantic = (semantics) => product({ expose: { semantics } });
const twoExposes = (...both) =>
  product({ exposes: both.map((semantics, at) => ({ ...product().exposes[0], exposeId: `t${at}`, semantics })) });
const derived = (name, expr) => ({ name, type: 'derived', expr });
const simple = (name, more) => ({ name, type: 'simple', measure: 'takings', ...more });
const measured = (logic) =>
  odcs([
    column('total', 'number'),
    ...Object.entries(logic).map(([name, transformLogic]) => ({ name, semanticType: 'measure', transformLogic })),
  ]);
const customised = (properties) =>
  odcs([column('email', 'string')], {
    customProperties: Object.entries(properties).map(([property, value]) => ({ property, value })),
  });
const masking = (column, more) => ({ privacy: { masking: [{ column, strategy: 'hash', ...more }] } });

test.each([
  [`cycle ${AT}.metrics[0].expr`, semantic({ metrics: [derived('a', 'a + 1')] })],
  [`cycle ${AT}.metrics[1].expr`, semantic({ metrics: [derived('a', 'B + 1'), derived('b', 'A * a')] })],
  [
    'cycle exposes[1].semantics.metrics[0].expr',
    twoExposes({ metrics: [derived('a', 'b')] }, { metrics: [derived('b', 'a')] }),
  ],
  ['cycle schema[0].properties[2].transformLogic', measured({ a: 'b + SUM(total)', b: 'a / 2' })],
  ['warning cycle schema[0].properties[1].transformLogic', measured({ a: 'SUM(a)' })],
  ['warning unusable-measure schema[0].properties[1]', measured({ a: undefined })],
  [
    'warning unusable-measure schema[0].properties[1].transformLogic',
    measured({ a: 'percentile_cont(90) WITHIN GROUP (ORDER BY total)' }),
  ],
  ['warning unusable-measure schema[0].properties[1].transformLogic', measured({ a: 'quantile_disc(total, -0.5)' })],
  [
    `invalid-value ${AT}.measures[0].aggParams.percentile`,
    semantic({ measures: [{ ...SUM, agg: 'percentile', aggParams: { percentile: 90 } }] }),
  ],
  [
    `warning unusable-measure ${AT}.defaultAggTimeDimension`,
    semantic({ dimensions: [KIND], defaultAggTimeDimension: 'kind' }),
  ],
  [
    `warning unusable-measure ${AT}.measures[0].aggTimeDimension`,
    semantic({ dimensions: [KIND], measures: [{ ...SUM, aggTimeDimension: 'kind' }] }),
  ],
  [
    `warning unusable-measure ${AT}.measures[0].nonAdditiveDimension.name`,
    semantic({ dimensions: [KIND], measures: [{ ...SUM, nonAdditiveDimension: { name: 'kind' } }] }),
  ],
  [
    `warning unusable-measure ${AT}.measures[0].nonAdditiveDimension`,
    semantic({ measures: [{ ...SUM, nonAdditiveDimension: { windowChoice: 'max' } }] }),
  ],
  [
    `warning ambiguous-semantic-name ${AT}.metrics[0].name`,
    semantic({ dimensions: [KIND], measures: [SUM], metrics: [simple('kind')] }),
  ],
  [
    `warning ambiguous-semantic-name ${AT}.metrics[0].name`,
    semantic({ measures: [{ ...SUM, createMetric: true }], metrics: [simple('takings', { filter: 'id > 1' })] }),
  ],
  [
    'warning ambiguous-semantic-name exposes[1].semantics.metrics[0].name',
    twoExposes({ measures: [{ ...SUM, createMetric: true }] }, { measures: [SUM], metrics: [simple('takings')] }),
  ],
  [
    `warning unknown-semantic-name ${AT}.metrics[0].numerator`,
    semantic({
      measures: [SUM],
      metrics: [{ name: 'share', type: 'ratio', numerator: 'takings', denominator: 'all' }, simple('all')],
    }),
  ],
  [
    'warning unenforceable-policy schema[0].customProperties[0].value.sampling.maxRow -> maxRows',
    customised({ mcp: { sampling: { maxRow: 5 } } }),
  ],
  ['warning unenforceable-policy schema[0].customProperties[1].value', customised({ mcp: true, policy: 'GDPR' })],
  [
    'warning unenforceable-policy schema[0].customProperties[0].value.privacy.masking[0].column',
    customised({ policy: masking('mail') }),
  ],
  [
    'warning allowed-and-denied schema[0].customProperties[0].value.agentPolicy.deniedModels[0]',
    customised({ policy: { agentPolicy: { allowedModels: ['m'], deniedModels: ['m'] } } }),
  ],
])('%s is found', async (expected, contract) => {
  expect(await findingsIn(contract)).toEqual([expected]);
});

test.each([
  [
    'a metric over the measure of its name',
    semantic({ measures: [SUM], metrics: [derived('takings', 'takings * 2')] }),
  ],
  [
    'a metric that repeats its measure',
    semantic({ measures: [{ ...SUM, createMetric: true }], metrics: [simple('takings')] }),
  ],
  [
    "a measure that another expose's metric is named after",
    twoExposes({ measures: [SUM], metrics: [derived('a', 'takings')] }, { metrics: [derived('takings', 'a')] }),
  ],
  ['measures made of measures', measured({ a: 'SUM(total)', b: 'a / quantile_cont(total, 0.9)' })],
  ['a policy that the gateway enforces', customised({ mcp: {}, policy: masking('email') })],
  ['a custom property that is only called policy', customised({ policy: 'GDPR' })],
])('%s is sound', async (_, contract) => {
  expect(await findingsIn(contract)).toEqual([]);
});

test.each([
  [{}, { mcp: {} }],
  [{ mcp: { sampling: { maxRows: 9 } } }, { mcp: { sampling: { maxRows: 5 } } }],
  [{}, { policy: masking('email') }],
  [{ policy: { authz: { readers: ['a', 'b'] } } }, { policy: { authz: { readers: ['a'] } } }],
  [{}, { policy: { agentPolicy: { deniedModels: ['m'] } } }],
])("diff sees %j become %j in ODCS's custom properties as it does in FLUID", async (before, after) => {
  const inFluid = (expose) => product({ schema: [{ name: 'email', type: 'string' }], expose });
  const ofPolicy = async (make) =>
    changesOf(await diffOf(make(before), make(after))).filter((each) => each.includes('policy'));
  const expected = await ofPolicy(inFluid);
  expect(expected).toHaveLength(1);
  expect(await ofPolicy(customised)).toEqual(expected);
});

test('diff sees that `mcp: false` ends the serving', async () => {
  const { breaking } = await diffOf(customised({ mcp: true }), customised({ mcp: false }));
  expect(JSON.stringify(breaking)).toContain('no longer served');
});
