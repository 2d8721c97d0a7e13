import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { expect, onTestFinished, test } from 'vitest';
import { rollback } from '../../src/index.js';
import { landed, project, reading } from '../support/promoted.js';
import { serveForTest } from '../support/servers/loopback.js';

const telling = (id, observability, more = {}) => landed(id, { ...more, expose: { observability } });
const minutesOn = (minutes) => ({ now: new Date(Date.now() + minutes * 60_000) });

async function promoted(contracts, variables = {}) {
  const here = project(contracts);
  Object.assign(here.context.variables, { FLUID_WEBHOOK_ALLOW: '127.0.0.1', ...variables });
  await here.promote();
  for (const name of Object.keys(contracts)) expect((await here.apply(name)).unenforced).toEqual([]);
  const checkWith = (rows) => (options) => {
    here.write('a.csv', `id,note\n${rows}\n`);
    return here.check('a', options);
  };
  return { ...here, spoil: checkWith(',secret'), mend: checkWith('1,a') };
}

test('each change is told once, upstream and down, however many see it', async () => {
  const { url, requests } = await serveForTest(() => [200, 'ok']);
  const hook = { type: 'webhook', url };
  const here = await promoted({
    a: telling('a', { onBreach: [hook, hook] }),
    b: telling('b', { onBreach: [hook], alert: { channels: [{ kind: 'file', path: 'alerts.ndjson' }] } }, reading('a')),
  });
  const heard = () => requests.splice(0).map(({ body }) => JSON.parse(body));
  const briefly = () =>
    heard()
      .map(({ kind, product_id, status }) => `${kind} ${product_id} ${status}`)
      .sort();
  await here.spoil();
  const [first] = heard();
  expect(first).toMatchObject({ kind: 'incident_opened', message: expect.stringContaining('t.id.required') });
  expect(JSON.stringify(first)).not.toContain('secret');
  await here.spoil();
  expect(briefly()).toEqual([]);
  here.write('a.csv', 'id,note\n1,a\n');
  await Promise.all([here.check('a'), here.check('a'), here.check('a')]);
  expect(briefly()).toEqual(['incident_closed a healthy', 'incident_closed b healthy']);
  await here.spoil();
  expect(briefly()).toEqual(['incident_opened a blocked', 'incident_opened b degraded']);
  expect(readFileSync(join(here.cwd, 'alerts.ndjson'), 'utf8').trim().split('\n')).toHaveLength(3);
  expect((await here.view('a')).observability.incidents).toMatchObject([
    { id: 'a@1/default/2', closed_at: null },
    { id: first.incident_id, closed_at: expect.any(String), changes: [{ status: 'blocked' }, { status: 'healthy' }] },
  ]);
});

test('PagerDuty hears only of what is critical, and its incident is resolved under the same key', async () => {
  const { url, requests } = await serveForTest(() => [202, { status: 'success' }]);
  const onBreach = [
    { type: 'pagerduty', url: `${url}/v2/enqueue`, target: '{{ env.KEY }}', severity: 'critical' },
    { type: 'slack', url: `${url}/slack`, channel: '#data' },
  ];
  const here = await promoted({ a: telling('a', { onBreach }) }, { KEY: 'routing' });
  const bodies = (path) => requests.filter((each) => each.path === path).map(({ body }) => JSON.parse(body));
  here.write('in.csv', 'id,note\n');
  await here.apply('a');
  expect([bodies('/v2/enqueue'), bodies('/slack')]).toMatchObject([
    [],
    [{ channel: '#data', text: expect.stringContaining('a is degraded') }],
  ]);
  await here.spoil();
  here.write('in.csv', 'id,note\n1,a\n');
  await here.apply('a', { allowDataLoss: true });
  const [trigger, resolve] = bodies('/v2/enqueue');
  expect(trigger).toMatchObject({
    routing_key: 'routing',
    event_action: 'trigger',
    payload: { severity: 'critical', source: 'a' },
  });
  expect(resolve).toEqual({ routing_key: 'routing', dedup_key: trigger.dedup_key, event_action: 'resolve' });
  expect(bodies('/slack')).toHaveLength(3);
});

test('a channel that fails is a warning, and it alone is tried again later', async () => {
  let status = 400;
  const { url, requests } = await serveForTest(({ path }) => [path === '/sound' ? 200 : status]);
  const here = await promoted({
    a: telling('a', { onBreach: ['sound', 'shaky'].map((path) => ({ type: 'webhook', url: `${url}/${path}` })) }),
  });
  const paths = () =>
    requests
      .splice(0)
      .map(({ path }) => path)
      .sort();
  expect(await here.spoil()).toMatchObject({
    exitCode: 1,
    warnings: [{ code: 'alert', message: expect.stringContaining('onBreach[1]') }],
  });
  expect(paths()).toEqual(['/shaky', '/sound']);
  status = 200;
  await here.spoil();
  expect(paths()).toEqual([]);
  await here.spoil(minutesOn(10));
  await here.spoil(minutesOn(20));
  expect(paths()).toEqual(['/shaky']);
});

test('a new revision that is not yet checked closes no incident', async () => {
  const late = (completenessTarget) => landed('a', { expose: { qos: { completenessTarget } } });
  const here = await promoted({ a: late(0.9), b: landed('b', reading('a')) });
  here.write('a.csv', 'id,note\n1,\n');
  await here.check('a');
  here.commit('a.fluid.yaml', late(0.95));
  await here.promote();
  here.write('a.fluid.yaml', late(1));
  await here.check('a');
  const { status, observability } = await here.view('a');
  expect([status.current, observability.incidents]).toMatchObject(['unknown', [{ closed_at: null }]]);
});

test("mail goes through the operator's server, with its password", async () => {
  const mails = [];
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    onAuth: ({ username, password }, _, done) => done(null, { user: `${username} ${password}` }),
    onData: (stream, { envelope, user }, done) =>
      text(stream).then((body) => {
        mails.push({ user, to: envelope.rcptTo.map(({ address }) => address), body });
        done();
      }),
  });
  onTestFinished(() => new Promise((done) => server.close(done)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const here = await promoted(
    { a: telling('a', { onBreach: [{ type: 'email', target: 'x@example.com, y@example.com' }] }) },
    {
      FLUID_SMTP_URL: `smtp://ana:p%40ss@127.0.0.1:${server.server.address().port}`,
      FLUID_SMTP_FROM: 'fluid@example.com',
    },
  );
  await here.spoil();
  expect(mails).toEqual([
    {
      user: 'ana p@ss',
      to: ['x@example.com', 'y@example.com'],
      body: expect.stringContaining('Subject: a is blocked'),
    },
  ]);
});

test('an incident goes on in the major version that replaces its own, and is resolved under its first key', async () => {
  const { url, requests } = await serveForTest(() => [202, { status: 'success' }]);
  const observability = { onBreach: [{ type: 'pagerduty', url, target: 'routing' }] };
  const here = await promoted({ a: telling('a', observability) });
  const incidents = async () => (await here.view('a')).observability.incidents;
  await here.spoil();
  here.commit('a.fluid.yaml', landed('a', { expose: { observability, version: '2.0.0' } }));
  await here.promote();
  await here.spoil();
  expect([requests.length, await incidents()]).toMatchObject([1, [{ id: 'a@1/default/1', closed_at: null }]]);
  await here.mend();
  await rollback('a', here.context);
  here.write('a.fluid.yaml', telling('a', observability));
  await here.spoil();
  const events = requests.map(({ body }) => JSON.parse(body));
  expect(events.map(({ event_action, dedup_key }) => [event_action, dedup_key === events[0].dedup_key])).toEqual([
    ['trigger', true],
    ['resolve', true],
    ['trigger', false],
  ]);
  expect(await incidents()).toMatchObject([{ id: 'a@1/default/2' }]);
});

test('a check that cannot reach the data still says what became of its alerts', async () => {
  const here = project({ a: telling('a', { alert: { channels: [{ kind: 'file', path: 's3://bucket/alerts' }] } }) });
  await here.promote();
  await expect(here.check('a')).rejects.toMatchObject({
    code: 'file-not-found',
    message: expect.stringMatching(/a\.csv.*\nwarning: .*channels\[0\]/s),
  });
});
