// The console in Chromium, served by the built command.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { describe, expect, onTestFinished, test } from 'vitest';
import { apply, check, promote } from '../../src/index.js';
import { accessibilityFaults, needsBrowser } from '../support/browser.js';
import { BIN, fluidCli } from '../support/command.js';
import { commitAll, git } from '../support/git.js';
import { landed, reading } from '../support/promoted.js';
import { duringSuite, freePort, startProgram } from '../support/servers/server.js';
import { column, local, odcs, workspace } from '../support/workspace.js';

const TOKENS = { FLUID_MCP_AUTH_TOKEN: 'everyone-0123456789', FLUID_OPERATOR_TOKEN: 'operators-0123456789' };
const PHONE = { viewport: { width: 360, height: 740 } };
/** Its clock runs on, and a test may put it forward in place of waiting for the next refresh. */
const WITH_CLOCK = { prepare: (page) => page.clock.install() };
const MARKUP = '<img src=x onerror=alert(1)></script>';
const SCRIPT_LINK = 'javascript:alert(2)';
const ODD_ID = 'odd/one 100%?#.html';
const ODD_PAGE = `/products/${encodeURIComponent(ODD_ID)}`;
const ORDERS = '/products/shop.orders';

async function serve(cwd, { env, port } = {}) {
  port ??= await freePort();
  const url = `http://127.0.0.1:${port}`;
  const command = [process.execPath, BIN, 'serve', '--port', String(port), '--check-every', 'never'];
  const stop = await startProgram(cwd, command, { env, isReady: async () => (await fetch(`${url}/readyz`)).ok });
  return { url, port, stop };
}

async function serveInTest(cwd, options) {
  const server = await serve(cwd, options);
  onTestFinished(() => server.stop());
  return server;
}

const contextOf = (cwd) => ({ cwd, variables: {} });

/** As the demo says to. */
async function breakOrders(cwd) {
  appendFileSync(join(cwd, 'data/orders.csv'), '99,2026-01-01T12:00:00Z,buyer@example.com,DE,TEA-1,-5\n');
  await check('contracts/orders.fluid.yaml', { ...contextOf(cwd), record: true });
}

function buildDemo(cwd) {
  expect(fluidCli(cwd, ['demo', '.', '--no-serve'])).toMatchObject({ status: 0 });
  return cwd;
}

/** The demo, broken: `url` is open to all, and `guarded` asks for a token. */
async function startDemo(folder) {
  await breakOrders(buildDemo(folder));
  const servers = await Promise.all([serve(folder), serve(folder, { env: TOKENS })]);
  const [url, guarded] = servers.map((server) => server.url);
  return { folder, url, guarded, stop: () => Promise.all(servers.map((server) => server.stop())) };
}

/** 210 plain products in a tree, and some odd ones. */
async function startCrowd(cwd) {
  const write = (name, content) =>
    writeFileSync(join(cwd, name), typeof content === 'string' ? content : JSON.stringify(content));
  const idOf = (index) => `p${String(index).padStart(3, '0')}`;
  for (let index = 0; index < 210; index++)
    write(
      `${idOf(index)}.fluid.yaml`,
      landed(idOf(index), index > 0 ? reading(idOf(Math.floor((index - 1) / 3))) : {}),
    );
  const lifecycle = { state: 'deprecated', deprecationPolicy: { replacement: 'p000' } };
  write('old.fluid.yaml', landed('old', { top: { lifecycle } }));
  write('in.csv', 'id,note\n1,a\n');

  const enough = { quality: [{ metric: 'rowCount', mustBeGreaterThan: 5, description: MARKUP }] };
  const columns = [column(MARKUP, 'integer'), column('w'.repeat(200), 'string')];
  const odd = odcs(columns, enough, {
    ...{ id: ODD_ID, name: MARKUP, domain: MARKUP, tags: [MARKUP], ...local('odd.csv') },
    description: { purpose: `${MARKUP} ${'long'.repeat(200)}` },
    authoritativeDefinitions: [
      { type: 'tutorial', url: SCRIPT_LINK },
      { type: 'businessDefinition', url: 'https://docs.example.com/odd' },
    ],
  });
  write('odd.odcs.yaml', odd);
  write('odd.csv', `${MARKUP},${'w'.repeat(200)}\n1,a\n${MARKUP},b\n`);
  mkdirSync(join(cwd, 'first'));
  write('first/twice.fluid.yaml', landed('twice'));
  git(cwd, 'init');
  git(cwd, 'remote', 'add', 'origin', SCRIPT_LINK);
  commitAll(cwd);
  expect(await promote('.', contextOf(cwd))).toMatchObject({ exitCode: 0 });
  write('twice.fluid.yaml', landed('twice', { expose: { version: '2.0.0' } }));
  commitAll(cwd);
  expect(await promote('twice.fluid.yaml', contextOf(cwd))).toMatchObject({ exitCode: 0 });
  await check('odd.odcs.yaml', { ...contextOf(cwd), record: true });
  for (let run = 0; run < 11; run++) await apply('old.fluid.yaml', contextOf(cwd));
  return { cwd, ...(await serve(cwd)) };
}

const { open } = needsBrowser();
const demo = duringSuite(true, startDemo);
const crowd = duringSuite(true, startCrowd);

const soon = (ask) => expect.poll(ask, { timeout: 30_000, interval: 25 });
const textOf = (page, selector) => soon(async () => (await page.locator(selector).allInnerTexts()).join('\n'));
const countOf = (page, selector) => soon(() => page.locator(selector).count());
const listed = (page) => soon(() => page.locator('.products a').allInnerTexts());
const queryOf = (page) => new URL(page.url()).search;
const button = (page, name) => page.getByRole('button', { name });
const rowsOf = (page, selector) =>
  page
    .locator(`${selector} tbody tr`)
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
const attributes = (page, selector, name) =>
  page.locator(selector).evaluateAll((all, key) => all.map((each) => each.getAttribute(key)), name);
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
const isInView = (page, selector) =>
  page.locator(selector).evaluate((element) => {
    const { top } = element.getBoundingClientRect();
    return top >= 0 && top < innerHeight;
  });
const colourOf = (page, selector, property = 'color') =>
  page.locator(selector).evaluate((element, key) => getComputedStyle(element)[key].match(/\d+/g).map(Number), property);

async function loaded(page) {
  await page.locator('h1').waitFor();
  await countOf(page, '.waiting').toBe(0);
  return page;
}

async function tabTo(page, pattern) {
  for (let presses = 0; presses < 80 && !pattern.test(await focused(page)); presses++) await page.keyboard.press('Tab');
  expect(await focused(page)).toMatch(pattern);
}

async function signIn(page, token) {
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
}

describe('the catalog', () => {
  test('lists trouble first, and its search and filters make a link that gives the same list', async () => {
    const page = await open(demo.url);
    await listed(page).toEqual(['Orders', 'Daily revenue', 'Sales']);
    await soon(() => page.title()).toBe('1 blocked, 2 degraded · Catalog · fluid');
    await button(page, '2 Degraded').click();
    await listed(page).toEqual(['Daily revenue', 'Sales']);
    await page.getByLabel('Domain').selectOption('finance');
    await page.getByLabel('Owner').selectOption('analytics');
    await page.getByLabel('Layer').selectOption('Gold');
    await page.getByRole('searchbox').pressSequentially('average_order');
    await listed(page).toEqual(['Daily revenue']);
    expect(queryOf(page)).toBe('?status=degraded&domain=finance&owner=analytics&layer=Gold&q=average_order');

    const shared = await open(page.url());
    await listed(shared).toEqual(['Daily revenue']);
    expect(await shared.getByRole('searchbox').inputValue()).toBe('average_order');
    expect(await shared.getByLabel('Layer').inputValue()).toBe('Gold');
    expect(await button(shared, 'Degraded').getAttribute('aria-pressed')).toBe('true');

    await page.getByRole('searchbox').fill('no such thing');
    await textOf(page, 'main').toContain('No product matches');
    await page.getByRole('link', { name: 'Clear filters' }).click();
    await listed(page).toHaveLength(3);
    await page.goBack();
    await soon(() => page.getByRole('searchbox').inputValue()).toBe('no such thing');
  });

  test('has pages, and links to products whatever their refs hold', async () => {
    const page = await open(`${crowd.url}/?page=4`, { expected: /404/ });
    await listed(page).toHaveLength(50);
    await button(page, 'Next').click();
    await listed(page).toHaveLength(14);
    expect(queryOf(page)).toBe('?page=5');
    await page.getByRole('searchbox').fill('twice');
    await listed(page).toHaveLength(2);
    await page.locator('a[href="/products/twice@1"]').click();
    await page.reload();
    await textOf(page, '.product-title').toContain('twice@1 · 1.0.0');
    await page.goto(`${crowd.url}/products/nobody`);
    await textOf(page, 'h1').toBe('No such product');
  });

  test('says how to promote where there is nothing', async () => {
    const page = await open((await serveInTest(workspace())).url);
    await textOf(page, 'main').toContain('fluid promote');
  });
});

describe('a product', () => {
  test('turns red by itself, and keeps the focus, the scroll and what is open', async () => {
    const cwd = buildDemo(workspace());
    const page = await loaded(await open((await serveInTest(cwd)).url + ORDERS, WITH_CLOCK));
    const [red, green] = await colourOf(page, '[data-status=healthy]');
    expect(green).toBeGreaterThan(red);
    expect(await page.title()).toBe('Orders · fluid');
    await page.locator('#revisions summary').click();
    await textOf(page, '#revisions pre').toContain('id: shop.orders');
    const told = await page.locator('[data-status] [role=status]').elementHandle();

    await breakOrders(cwd);
    await page.clock.runFor(5000);
    const [nowRed, nowGreen] = await colourOf(page, '[data-status=blocked]');
    expect(nowRed).toBeGreaterThan(nowGreen);
    expect(await told.innerText()).toMatch(/^Blocked\s+.*orders\.quantity\.range/);
    await soon(() => page.title()).toBe('Blocked · Orders · fluid');
    await textOf(page, '#samples').toContain('-5');
    expect(await focused(page)).toContain('Revision 1');
    expect(await isInView(page, '#revisions summary')).toBe(true);
    expect(await page.locator('#revisions pre').isVisible()).toBe(true);
  });

  test('leads with its status, and then has its schema, rules, samples, runs and rejected rows', async () => {
    const page = await loaded(await open(demo.url + ORDERS));
    expect(await page.locator('h2').allInnerTexts()).toEqual([
      ...['Blocked', 'Schema', 'Rules', 'Failing samples', 'Incidents', 'Runs', 'Rejected rows'],
      ...['Revisions', 'Metrics', 'Policy', 'Lineage'],
    ]);
    expect(await rowsOf(page, '#schema')).toContainEqual(['email', 'string', 'redacted']);

    const rule = page.locator('.rule').first();
    expect(await rule.innerText()).toMatch(/Failed\s+orders\.quantity\.range/);
    expect(await rule.getByRole('img').getAttribute('aria-label')).toMatch(
      /^Violations in 1 check and 7 loads.*failed, 1 violation/,
    );
    expect(await attributes(rule, 'g:has(.of-check)', 'data-tone')).toEqual(['bad']);
    expect(await attributes(rule, 'g:has(.of-load)', 'data-tone')).toEqual(['good', ...Array(6).fill('bad')]);
    const [passed, ...failed] = (await attributes(rule, '.of-load', 'y')).map(Number);
    expect(Math.max(...failed)).toBeLessThan(passed);
    await rule.locator('summary').click();
    await soon(() => rowsOf(page, '#rules')).toHaveLength(8);
    expect(await page.locator('.rule').count()).toBe(4);
    await button(page, 'Show 12 more rules').click();
    await countOf(page, '.rule').toBe(16);
    // The level of freshness goes by the last load, and so has no outcomes of checks.
    await countOf(page, '.rule svg.history').toBe(15);

    const [sample] = await rowsOf(page, '#samples');
    expect(sample.slice(0, 4)).toEqual([
      'orders.quantity.range',
      expect.stringContaining('data/orders.csv, row'),
      'quantity',
      '-5',
    ]);
    expect(await page.locator('#incidents').innerText()).toMatch(/Open.*Blocked/s);
    const runs = await rowsOf(page, '#runs');
    const rejected = runs.reduce((sum, run) => sum + Number(run[7]), 0);
    expect(runs).toHaveLength(7);
    expect(await page.locator('#runs').getByRole('img').getAttribute('aria-label')).toContain(
      `${rejected} were rejected`,
    );
    expect(await rowsOf(page, '#rejected')).toHaveLength(rejected);
    expect(new Set(await page.locator('#rejected .culprit').allInnerTexts())).toEqual(new Set(['0', 'Germany']));
    expect(await page.locator('#rejected').innerText()).not.toContain('@example.com');
  });

  test('links each cause, and an anchor survives a reload', async () => {
    const page = await open(`${demo.url}/products/shop.revenue`, { viewport: { width: 1280, height: 400 } });
    await page.locator('[data-status=degraded]').getByRole('link', { name: 'shop.orders' }).click();
    await page.getByRole('link', { name: 'See the rule' }).click();
    await soon(() => focused(page)).toContain('orders.quantity.range');
    await page.getByRole('navigation', { name: 'Sections' }).getByRole('link', { name: 'Policy' }).click();
    await soon(() => isInView(page, '#policy')).toBe(true);
    await page.reload();
    await soon(() => isInView(page, '#policy')).toBe(true);
    const shared = await open(`${demo.url}${ORDERS}#rule:orders:orders.sku.required`, PHONE);
    await soon(() => isInView(shared, '.rule.linked')).toBe(true);
  });

  test('shows its metrics, its policy with what it inherits, and the calls of agents', async () => {
    const agent = new Client({ name: 'test', version: '1' });
    await agent.connect(new StreamableHTTPClientTransport(new URL(`${demo.url}/mcp`)));
    onTestFinished(() => agent.close());
    expect(await agent.callTool({ name: 'sample', arguments: { expose: 'daily_revenue' } })).toMatchObject({
      isError: true,
    });

    const page = await loaded(await open(`${demo.url}/products/shop.revenue`));
    expect((await rowsOf(page, '#metrics'))[0]).toEqual(['revenue', 'sum(amount)', 'daily_revenue', 'Sales in euros.']);
    const policy = await page.locator('#policy').innerText();
    for (const part of ['pii is inherited from shop.orders', 'group:finance-agents', 'not training'])
      expect(policy).toContain(part);
    const [call] = await rowsOf(page, '[aria-label="Recent calls of agents"]');
    expect(call.slice(1, 3)).toEqual(['Deny', 'sample of daily_revenue']);
  });

  test('names its replacement, pages its runs, and shows what is unknown as unknown', async () => {
    const page = await loaded(await open(`${crowd.url}/products/old`));
    expect(await rowsOf(page, '#runs')).toHaveLength(10);
    await button(page, 'Next').click();
    await soon(() => rowsOf(page, '#runs')).toHaveLength(1);
    expect(queryOf(page)).toBe('?runs=2');
    await page.locator('[data-status=deprecated]').getByRole('link', { name: 'p000' }).click();
    await page.locator('[data-status=unknown]').waitFor();
    await loaded(page);
    expect(await page.locator('main [data-tone=good]').count()).toBe(0);
    expect(await page.locator('#samples').innerText()).toContain('Unknown');
  });
});

describe('the lineage', () => {
  const cornersOf = (page) =>
    page.locator('.node rect').evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  const overlaps = (boxes) =>
    boxes.filter((a) =>
      boxes.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom),
    );

  test('colours each product by its status, says it in words, and narrows to one', async () => {
    const page = await open(`${demo.url}/lineage`);
    await soon(() => page.locator('a.node .word').allTextContents()).toEqual(['Blocked', 'Degraded', 'Degraded']);
    expect(await page.getByRole('link', { name: /^Sales .* is degraded.* reads shop.orders/s }).count()).toBe(1);
    const fillOf = (id) => colourOf(page, `.node[href$="${id}"] rect`, 'fill');
    const legendOf = (word) => colourOf(page, `.legend .badge:has-text("${word}")`, 'backgroundColor');
    expect(await fillOf('orders')).toEqual(await legendOf('Blocked'));
    expect(await fillOf('sales')).toEqual(await legendOf('Degraded'));
    expect(await fillOf('sales')).not.toEqual(await fillOf('orders'));
    expect(await page.locator('.edge').count()).toBe(2);

    await page.goto(`${demo.url}/lineage?focus=shop.sales`);
    await page.getByLabel('Direction').selectOption('up');
    await soon(() => attributes(page, 'a.node', 'href')).toEqual([ORDERS, '/products/shop.sales']);
    await page.locator('a.node').first().click();
    await textOf(page, 'h1').toBe('Orders');
  });

  test('of 200 products says that it is cut, scrolls in its box, and opens on the trouble', async () => {
    const page = await open(`${crowd.url}/lineage`);
    await countOf(page, '.node').toBe(200);
    expect(await page.locator('main').innerText()).toContain('cut at 200');
    expect(overlaps(await cornersOf(page))).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBeLessThan(1000);
    await soon(() => isInView(page, '.node[data-tone=bad]')).toBe(true);
    await page.locator('a.node').first().focus();
    await soon(() => isInView(page, '.node:focus')).toBe(true);
  });

  test('draws cycles, and a product that is not promoted', async () => {
    const node = (ref, status = 'healthy') => ({ ref, name: null, domain: null, layer: null, status, reason: null });
    const edges = ['a b', 'b constructor', 'constructor a', 'b a', 'b b', 'gone a'].map((pair) => {
      const [from, to] = pair.split(' ');
      return { from, to, assets: [] };
    });
    const json = { nodes: [node('a'), node('b'), node('constructor'), node('gone', null)], edges, is_cut: false };
    const prepare = (page) => page.route('**/api/v0/lineage*', (route) => route.fulfill({ json }));
    const page = await open(`${demo.url}/lineage`, { prepare });
    await countOf(page, '.edge').toBe(6);
    expect(overlaps(await cornersOf(page))).toEqual([]);
    expect(await page.locator('a.node').count()).toBe(3);
    expect(await page.locator('.node.absent').textContent()).toContain('Not promoted');
  });
});

test('the access form gives each reason or how each column is seen, and its link answers at once', async () => {
  const page = await open(`${demo.url}/access`);
  await page.getByRole('combobox', { name: 'Product' }).selectOption('shop.revenue');
  await page.getByLabel('Use case').fill('training');
  await button(page, 'Ask').click();
  await soon(() => page.locator('[data-decision=deny] li code').allInnerTexts()).toEqual([
    'in-deniedUseCases',
    'product-degraded',
  ]);

  await page.getByRole('combobox', { name: 'Asset' }).selectOption('daily_revenue');
  await page.getByLabel('Use case').fill('analysis');
  await page.getByLabel('Model').fill('m1');
  await page.getByLabel('Principals').fill('user:ana, group:finance-agents');
  await page.getByLabel('Approved actions').fill('query');
  await page.getByLabel('accepts degraded').check();
  await button(page, 'Ask').click();
  await countOf(page, '[data-decision=allow]').toBe(1);

  const shared = await open(page.url(), { viewport: { width: 360, height: 500 } });
  await soon(() => isInView(shared, '[data-decision=allow]')).toBe(true);
  await soon(() => rowsOf(shared, '[aria-label=Answer]')).toContainEqual(['amount', 'clear']);
  expect(await shared.getByLabel('Principals').inputValue()).toBe('user:ana, group:finance-agents');
  expect(await shared.getByLabel('accepts degraded').isChecked()).toBe(true);
  await page.goBack();
  await countOf(page, '[data-decision=deny]').toBe(1);
  expect(await page.getByLabel('Use case').inputValue()).toBe('training');
});

test('the keyboard alone leads from a search to a rule, through the graph, and to an answer', async () => {
  const page = await loaded(await open(`${demo.url}/access`));
  const { keyboard } = page;
  await keyboard.press('Tab');
  expect(await focused(page)).toBe('Skip to the content');
  expect(await isInView(page, '.skip')).toBe(true);
  await keyboard.press('Enter');
  await keyboard.press('Tab');
  expect(await focused(page)).toContain('Choose a product');
  await keyboard.press('Shift+Tab');

  await keyboard.press('/');
  await soon(() => focused(page)).toBe('Search products');
  await keyboard.type('nightly');
  await listed(page).toEqual(['Orders']);
  await tabTo(page, /^Orders$/);
  await keyboard.press('Enter');
  await page.locator('#lineage .node').first().waitFor();
  await loaded(page);
  await tabTo(page, /^Failedorders\.quantity\.range/);
  expect(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle)).toBe('solid');
  await keyboard.press('Enter');
  await countOf(page, '#rules table').toBe(1);
  await tabTo(page, /^Daily revenue \(/);
  await keyboard.press('Enter');
  await textOf(page, 'h1').toBe('Daily revenue');
  await tabTo(page, /^May an agent read it\?$/);
  await keyboard.press('Enter');
  await textOf(page, 'h1').toBe('May this agent read?');
  await tabTo(page, /^Ask$/);
  await keyboard.press('Enter');
  await soon(() => queryOf(page)).toBe('?product=shop.revenue&action=query');
  await countOf(page, '[data-decision=deny]').toBe(1);
});

test('a token is asked for, and who is no operator is told what is withheld', async () => {
  const asked = [];
  const prepare = (page) => page.on('request', (request) => asked.push(request.url()));
  const page = await open(demo.guarded + ORDERS, { expected: /status of 401/, prepare });
  await signIn(page, 'wrong');
  await textOf(page, '[role=alert]').toContain('could not be verified');
  expect(await accessibilityFaults(page)).toEqual([]);
  await signIn(page, TOKENS.FLUID_MCP_AUTH_TOKEN);
  await page.locator('[data-status=blocked]').waitFor();
  await loaded(page);
  for (const id of ['schema', 'rules', 'samples', 'incidents', 'runs', 'rejected', 'revisions', 'metrics', 'policy'])
    expect(await page.locator(`#${id}`).innerText()).toContain('for operators');
  expect(await page.locator('#rules').innerText()).toContain('1 failed');
  expect(await page.locator('.fault, .empty').count()).toBe(0);

  await page.locator('#samples').getByRole('button').click();
  await signIn(page, TOKENS.FLUID_MCP_AUTH_TOKEN);
  await textOf(page, 'dialog [role=alert]').toContain('not an operator');
  expect(await accessibilityFaults(page)).toEqual([]);
  await signIn(page, TOKENS.FLUID_OPERATOR_TOKEN);
  await textOf(page, '#samples').toContain('-5');
  await page.reload();
  await textOf(page, '#samples').toContain('-5');
  const stored = () => page.evaluate(() => [Object.values(sessionStorage), localStorage.length, document.cookie]);
  expect(await stored()).toEqual([[TOKENS.FLUID_OPERATOR_TOKEN], 0, '']);

  await button(page, 'Sign out').click();
  await textOf(page, 'h1').toBe('Sign in to fluid');
  expect(await stored()).toEqual([[], 0, '']);
  await page.goto(`${demo.guarded}/access?product=shop.revenue&principal=user:ana`);
  await signIn(page, TOKENS.FLUID_MCP_AUTH_TOKEN);
  await textOf(page, '[aria-label=Answer]').toContain('for operators');
  expect(await page.getByLabel('Principals').isDisabled()).toBe(true);
  expect(asked.filter((url) => url.includes('0123456789'))).toEqual([]);
});

test('who is no operator gets passes and failures, and no count is drawn as zero', async () => {
  const { url } = await serveInTest(crowd.cwd, { env: { FLUID_OPERATOR_TOKEN: TOKENS.FLUID_OPERATOR_TOKEN } });
  const page = await loaded(await open(`${url}/products/old`));
  const chart = page.locator('.rule').first().getByRole('img');
  expect(await chart.getAttribute('aria-label')).toMatch(/^Outcomes in .* Last: passed\.$/);
  expect(await chart.locator('text').allTextContents()).toContain('pass');
  expect(await rowsOf(page, '#runs')).toHaveLength(10);
  expect(await page.locator('#runs svg.chart, #runs th:text-is("Landed")').count()).toBe(0);
});

test('a lost server is said to be lost, and no status keeps its colour until it is back', async () => {
  const server = await serveInTest(demo.folder);
  const page = await loaded(await open(server.url + ORDERS, { expected: /net::ERR_/, ...WITH_CLOCK }));
  const colours = () =>
    Promise.all(['[data-status]', '.facts [data-tone=good] >> nth=0'].map((each) => colourOf(page, each)));
  const before = await colours();
  await server.stop();
  await page.clock.runFor(5000);
  await textOf(page, '.outage').toMatch(/cannot be reached.*as of/);
  await soon(() => page.title()).toBe('Not current · Orders · fluid');
  const grey = await colourOf(page, '.refreshed');
  expect(await colours()).toEqual([grey, grey]);

  await serveInTest(demo.folder, { port: server.port });
  await page.clock.runFor(5000);
  await countOf(page, '.outage').toBe(0);
  expect(await colours()).toEqual(before);
});

test("a contract's text stays text, and only its http addresses become links", async () => {
  const page = await loaded(await open(crowd.url + ODD_PAGE, PHONE));
  const planted = () =>
    page.locator('body img, body script, a:not([href^="/"], [href^="#"], [href^="https://"])').count();
  expect(await page.locator('h1').innerText()).toBe(MARKUP);
  expect(await page.title()).toContain(MARKUP);
  await page.locator('#revisions summary').click();
  for (const part of ['.product-title p', '#schema', '#rules', '#samples .culprit', '#revisions pre'])
    await textOf(page, part).toContain(MARKUP);
  expect(await page.locator('.card.facts').innerText()).toContain(SCRIPT_LINK);
  expect(await attributes(page, 'a[href^=http]', 'href')).toEqual(['https://docs.example.com/odd']);
  expect(await attributes(page, '.rule svg.history', 'aria-label')).toContainEqual(
    expect.stringMatching(/^Values in 1 check.*failed, 2\.$/),
  );
  expect(await planted()).toBe(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  const words = encodeURIComponent(MARKUP);
  for (const path of [
    `/?q=${words}`,
    `/lineage?domain=${words}`,
    `/access?product=${encodeURIComponent(ODD_ID)}&model=${words}`,
  ]) {
    await page.goto(crowd.url + path);
    await soon(() => page.locator('main :is(.products, .node, .facts)').allTextContents()).toEqual([
      expect.stringContaining(MARKUP),
    ]);
    expect(await planted()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
});

test.for([
  '/',
  ORDERS,
  '/lineage',
  '/access?product=shop.revenue&use_case=analysis&principal=group:finance-agents&approve=query&accept_degraded=true',
])('%s passes axe in light and in dark, and fits a phone', async (path) => {
  const page = await loaded(await open(demo.url + path, { colorScheme: 'light' }));
  await countOf(page, '.top .badge').toBe(2);
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(Math.min(...(await colourOf(page, 'body', 'backgroundColor')))).toBeGreaterThan(200);

  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.setViewportSize(PHONE.viewport);
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(Math.max(...(await colourOf(page, 'body', 'backgroundColor')))).toBeLessThan(50);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});
