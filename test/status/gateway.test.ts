import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { audit } from '../../src/index.js';
import { findingsIn } from '../support/contracts.js';
import { faultsAsView, landed, project, reading } from '../support/promoted.js';
import { gatewayIn } from '../support/shop.js';

const PROMOTED = { paths: [], promoted: true };
const permitting = (agentPermissions) => landed('a', { top: { extensions: { agentPermissions } } });

test('a gateway obeys the status at its next call, though it started before any state', async () => {
  const here = project(
    { a: landed('a'), b: landed('b', reading('a')) },
    { 'a.csv': 'id,note\n1,a\n', 'b.csv': 'id,note\n1,a\n' },
  );
  const call = await gatewayIn(here.cwd, { paths: ['.'] });
  const sample = (id, caller) => call('sample', { expose: `${id}/t` }, caller);
  expect(await sample('a')).not.toHaveProperty('notices');
  await here.promote();
  expect(await sample('a')).toMatchObject({ rowCount: 1, notices: [expect.stringContaining('unknown')] });
  here.write('a.csv', 'id,note\n,a\n');
  await here.check('a');
  const accepting = { acceptsDegraded: true };
  expect(await sample('a', accepting)).toMatchObject({
    reason: 'product-blocked',
    message: expect.stringContaining('t.id.required'),
  });
  expect(await call('query_sql', { expose: 'a/t', sql: 'FROM t' })).toMatchObject({ reason: 'product-blocked' });
  expect(await sample('b')).toMatchObject({ reason: 'product-degraded' });
  expect(await sample('b', accepting)).toMatchObject({ rowCount: 1 });
  expect((await audit('b', here.context))[0].payload).toMatchObject({ decision: 'allow', productStatus: 'degraded' });
  expect((await call('search')).exposes.map(({ status }) => status)).toEqual(['blocked', 'degraded']);
  await here.apply('a', { allowDataLoss: true });
  expect(await sample('a')).toMatchObject({ rowCount: 1 });
});

test('a promoted product is served from its revision, whatever becomes of the file', async () => {
  const hiding = { policy: { privacy: { masking: [{ column: 'note', strategy: 'mask' }] } } };
  const here = project({ a: landed('a', { expose: hiding }) });
  await here.promote();
  await here.apply('a');
  const calls = [await gatewayIn(here.cwd, { paths: ['a.fluid.yaml'] }), await gatewayIn(here.cwd, PROMOTED)];
  for (const edit of [landed('a'), landed('renamed'), landed('a', { expose: { version: '2.0.0' } }), 'not: [yaml']) {
    here.write('a.fluid.yaml', edit);
    for (const call of calls) expect((await call('sample')).rows).toEqual([{ id: 1, note: '*' }]);
  }
  here.write('copy.yaml', landed('a'));
  expect((await (await gatewayIn(here.cwd, { paths: ['copy.yaml'] }))('sample')).rows).toEqual([{ id: 1, note: '*' }]);
  here.write('copy.yaml', landed('a', { expose: { version: '2.0.0' } }));
  await expect(gatewayIn(here.cwd, { paths: ['copy.yaml'] })).rejects.toMatchObject({ code: 'unknown-product' });
});

test('no gateway starts on a state that cannot be read, or without being told what to serve', async () => {
  const here = project({ a: landed('a') });
  await expect(gatewayIn(here.cwd, { paths: [] })).rejects.toMatchObject({ code: 'usage' });
  writeFileSync(join(here.cwd, 'state.db'), 'no database, and long enough to be read as one'.repeat(9));
  await expect(gatewayIn(here.cwd, { paths: ['.'], stateRoot: '.' })).rejects.toThrow('state.db');
});

test('the gateway enforces the grants, tiers and approvals that the view shows', async () => {
  const here = project({
    a: permitting({
      actionTiers: { query: 'controlled_operational' },
      grants: [
        { principal: 'user:low' },
        { principal: 'user:high', maxRiskTier: 'controlled_operational', allowedActions: ['query', 'delete'] },
        { principal: 'user:asks', maxRiskTier: 'high_impact', approvalRequiredActions: ['query'] },
        { principal: 'user:barred', maxRiskTier: 'high_impact' },
      ],
      denials: [{ principal: 'user:barred', actions: ['query'] }],
    }),
  });
  await here.promote();
  await here.apply('a');
  const call = await gatewayIn(here.cwd, PROMOTED);
  const reasonOf = async (name, more = {}) =>
    (await call('sample', {}, { principals: [`user:${name}`], ...more })).reason;
  expect(await Promise.all(['low', 'high', 'asks', 'barred', 'other'].map((name) => reasonOf(name)))).toEqual([
    'risk-tier-exceeded',
    undefined,
    'approval-required',
    'action-denied',
    'action-not-granted',
  ]);
  expect(await reasonOf('asks', { approvals: ['query'] })).toBeUndefined();
  const { effective } = (await here.view('a')).agent_permissions;
  expect(effective.default).toBe('deny');
  expect(effective.grants.map((grant) => [grant.allowed_actions, grant.approval_required_actions])).toEqual([
    [['discover', 'explain'], []],
    [['query'], []],
    [['discover', 'explain'], ['query']],
    [['discover', 'explain'], []],
  ]);
});

test('a slip in agentPermissions is a finding', async () => {
  expect(await findingsIn(permitting({ denial: [] }))).toEqual([
    'invalid-agent-permissions extensions.agentPermissions.denial -> denials',
  ]);
});

test("an agent's view of a blocked product meets the schema, and shows nothing that is withheld from it", async () => {
  const schema = [
    { name: 'id', type: 'bigint', required: true },
    { name: 'hidden_pay', type: 'int', validationRules: [{ type: 'range', constraint: '>= 0' }] },
  ];
  const policy = {
    authz: {
      readers: ['user:a', 'user:hidden_reader'],
      columnRestrictions: [{ principal: 'user:a', columns: ['hidden_pay'], access: 'deny' }],
    },
  };
  const semantics = {
    measures: ['id', 'hidden_pay'].map((expr) => ({ name: `all_${expr}`, agg: 'sum', expr, createMetric: true })),
  };
  const here = project(
    { a: landed('a', { schema, expose: { policy, semantics } }) },
    { 'a.csv': 'id,hidden_pay,hidden_extra\n,1,x\n' },
  );
  await here.promote();
  await here.check('a');
  expect(JSON.stringify(await here.view('a'))).toMatch(/hidden_extra.*hidden_pay.*hidden_reader/);
  const call = await gatewayIn(here.cwd, PROMOTED);
  const caller = { principals: ['user:a'], authKind: 'operator' };
  const view = await call('contract_view', {}, caller);
  expect(faultsAsView(view)).toEqual([]);
  expect(view).toMatchObject({ status: { current: 'blocked' }, semantics: { metrics: [{ name: 'all_id' }] } });
  expect(JSON.stringify(view)).not.toMatch(/hidden|a\.csv/);
  expect(await call('contract_view')).toMatchObject({ reason: 'missing-principal' });
  expect(await call('decide', {}, caller)).toMatchObject({
    decision: 'deny',
    reason: 'product-blocked',
    riskTier: 'read_only',
  });
  expect(await call('decide', { action: 'Discover' }, caller)).toMatchObject({ decision: 'allow' });
  expect(await call('decide', { action: 'export' }, caller)).toMatchObject({
    reason: 'action-not-granted',
    riskTier: 'high_impact',
  });
  expect(JSON.stringify(await call('decide'))).not.toContain('blocked');
});

test('a retired expose among live ones is refused, with its own replacement', async () => {
  const [live] = landed('a').exposes;
  const retired = (exposeId, deprecationPolicy) => ({
    ...live,
    exposeId,
    lifecycle: { state: 'retired', deprecationPolicy },
  });
  const exposes = [live, retired('old', { replacement: 'first' }), retired('older', { replacement: 'second' })];
  const here = project({ a: { ...landed('a'), builds: undefined, exposes } }, { 'a.csv': 'id,note\n1,a\n' });
  await here.promote();
  const call = await gatewayIn(here.cwd, PROMOTED);
  expect(await call('sample', { expose: 'a/t' })).toMatchObject({ rowCount: 1 });
  const refusal = { reason: 'product-retired', message: expect.stringMatching(/older of a.*second/) };
  expect(await call('sample', { expose: 'a/older' })).toMatchObject(refusal);
  expect(await call('query_sql', { expose: 'a/older', sql: 'FROM older' })).toMatchObject(refusal);
  expect((await call('search')).exposes.map(({ status }) => status).sort()).toEqual(['retired', 'retired', 'unknown']);
});

test('a rule is named to an agent unless it tells of a denied column or a closed dataset', async () => {
  const range = { type: 'int', validationRules: [{ type: 'range', constraint: '>= 0' }] };
  const schema = ['id', 'pay', 'pay_day'].map((name) => ({ name, ...range }));
  const rules = [
    ['by_sql', 'id <> 1 OR "PAY" > 5'],
    ['maxPay', 'id <> 2'],
    ['by_table', 'id <> 3 OR id IN (SELECT -id FROM vault)'],
    ['plain', 'id <> 4'],
  ].map(([rule, expression]) => ({ rule, expression, severity: 'error' }));
  const authz = { columnRestrictions: [{ principal: 'user:a', columns: ['pay'], access: 'deny' }] };
  const [open] = landed('a', { schema, contract: { quality: rules }, expose: { policy: { authz } } }).exposes;
  const vault = {
    ...landed('a', { schema }).exposes[0],
    exposeId: 'vault',
    policy: { authz: { readers: ['user:b'] } },
  };
  const here = project(
    { a: { ...landed('a'), builds: undefined, exposes: [open, vault] } },
    { 'a.csv': 'id,pay,pay_day\n1,-1,-1\n2,1,1\n3,1,1\n4,1,1\n' },
  );
  expect((await here.promote()).contracts).toMatchObject([{ outcome: 'promoted' }]);
  await here.check('a');
  const call = await gatewayIn(here.cwd, PROMOTED);
  const ask = (tool, name) => call(tool, { expose: 't' }, { principals: [`user:${name}`], authKind: 'operator' });
  const named = async (name) => (await ask('contract_view', name)).status.causes.flatMap(({ rule }) => rule ?? []);
  expect((await named('a')).sort()).toEqual(['plain', 't.pay_day.range']);
  expect(await named('b')).toEqual(expect.arrayContaining(['t.pay.range', 'by_sql', 'maxPay', 'by_table']));
  for (const tool of ['sample', 'decide', 'contract_view'])
    expect(JSON.stringify(await ask(tool, 'a'))).not.toMatch(/\bpay\b|maxPay|by_sql|by_table|vault/);
  expect((await ask('sample', 'a')).message).toMatch(/^The product is blocked. A blocking rule failed\./);
});
