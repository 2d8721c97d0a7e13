import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needsBrowser } from '../support/browser.js';
import { confinedCli } from '../support/confined.js';
import { connect, overHttp, overStdio } from '../support/mcp.js';
import { landed, project, reading } from '../support/promoted.js';
import { serveForTest } from '../support/servers/loopback.js';
import { eventually } from '../support/servers/server.js';
import { startServer } from '../support/serving.js';

const browser = needsBrowser();

test('broken data blocks its product, degrades its consumer, stops agents, alerts once and shows red, until it is mended', async () => {
  const webhook = await serveForTest(() => [200, 'ok']);
  const env = { FLUID_WEBHOOK_ALLOW: '127.0.0.1' };
  const { cwd } = project({
    orders: landed('orders', { expose: { observability: { onBreach: [{ type: 'webhook', url: webhook.url }] } } }),
    sales: landed('sales', { ...reading('orders'), source: { connection: { uri: 'orders.csv' } } }),
  });
  const fluid = (...args) => confinedCli(cwd, args, env);
  const alerts = () => webhook.requests.map(({ body }) => JSON.parse(body));

  expect((await fluid('promote', '.')).status).toBe(0);
  const server = await startServer(cwd, ['serve'], env);
  expect(await server.statuses()).toEqual({ orders: 'unknown', sales: 'unknown' });
  for (const name of ['orders', 'sales']) expect((await fluid('apply', `${name}.fluid.yaml`)).status).toBe(0);
  const agents = [await connect(overHttp(`${server.url}/mcp`)), await connect(overStdio(cwd, '--promoted'))];
  const page = await browser.open(`${server.url}/products/orders`);

  /** The red and the green of the banner, once it says this status. */
  async function colourOf(status) {
    const banner = page.locator(`[data-status="${status}"]`);
    const colour = await banner.evaluate((element) => getComputedStyle(element).backgroundColor);
    const [red, green] = colour.match(/[\d.]+/g).map(Number);
    return red > green ? 'red' : 'green';
  }
  async function expectAllWell() {
    expect(await server.statuses()).toEqual({ orders: 'healthy', sales: 'healthy' });
    for (const { ask } of agents)
      for (const expose of ['orders/t', 'sales/t'])
        expect((await ask('sample', { expose })).rows).toEqual([{ id: 1, note: 'a' }]);
    expect(await colourOf('healthy')).toBe('green');
  }
  await expectAllWell();
  expect(alerts()).toEqual([]);

  const sound = readFileSync(join(cwd, 'orders.csv'));
  appendFileSync(join(cwd, 'orders.csv'), ',without an id\n');
  for (const _ of ['once', 'again']) expect((await fluid('check', '--record', 'orders.fluid.yaml')).status).toBe(1);
  expect(await server.statuses()).toEqual({ orders: 'blocked', sales: 'degraded' });
  for (const { ask } of agents) {
    expect(await ask('sample', { expose: 'orders/t' })).toMatchObject({
      reason: 'product-blocked',
      message: expect.stringContaining('t.id.required'),
    });
    expect((await ask('sample', { expose: 'sales/t' })).reason).toBe('product-degraded');
  }
  expect(await colourOf('blocked')).toBe('red');
  await eventually(() => alerts().length > 0);
  expect(alerts()).toMatchObject([{ kind: 'incident_opened', message: expect.stringContaining('t.id.required') }]);

  writeFileSync(join(cwd, 'orders.csv'), sound);
  expect((await fluid('check', '--record', 'orders.fluid.yaml')).status).toBe(0);
  await expectAllWell();
  await eventually(() => alerts().length > 1);
  expect(await server.stop()).toBe(0);
  expect(alerts().map(({ kind }) => kind)).toEqual(['incident_opened', 'incident_closed']);
  for (const id of ['orders', 'sales'])
    expect((await fluid('view', id, '--json')).json().observability.incidents).toMatchObject([
      { closed_at: expect.any(String), untold: [] },
    ]);
});
