import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { audit, sweepRetention } from '../../src/index.js';
import { renderAudit, renderSweep } from '../../src/report/runs.js';
import { acquisition } from '../support/landing.js';
import { access, KEY, openLedger } from '../support/state-records.js';
import { workspace } from '../support/workspace.js';

const now = new Date('2026-06-04');
const days = (records) => records.map(({ timestamp_utc }) => Number(timestamp_utc.slice(8, 10)));

async function served() {
  const cwd = workspace({ 'c.yaml': acquisition() });
  await (await openLedger({ folder: join(cwd, '.fluid') })).recordAccess([
    access('2026-06-01', { decision: 'deny', modelId: 'm' }),
    access('2026-06-02', { productId: 'q' }, { key: { ...KEY, product: 'q' } }),
    access('2026-06-03', {}, { key: { ...KEY, environment: 'prod' } }),
  ]);
  return { cwd, now, variables: {} };
}

test('lists the decisions of a product or of all, newest first', async () => {
  const at = await served();
  for (const [product, options, expected] of [
    [undefined, {}, [3, 2, 1]],
    ['c.yaml', {}, [3, 1]],
    ['p', { env: 'prod' }, [3]],
    ['other', {}, []],
    [undefined, { decision: 'deny', model: 'm', expose: 't' }, [1]],
    [undefined, { last: '1' }, [3]],
    [undefined, { since: '25h' }, [3, 2]],
    [undefined, { since: '2026-06-02 23:01' }, [3]],
    [undefined, { since: '2026-06-02T23:01+02:00' }, [3, 2]],
    [undefined, { since: new Date('2026-06-03') }, [3]],
  ])
    expect(days(await audit(product, { ...at, ...options }))).toEqual(expected);
});

test('creates no store, and refuses what it cannot read', async () => {
  const at = { cwd: workspace(), variables: {} };
  expect([await audit(undefined, at), readdirSync(at.cwd)]).toEqual([[], []]);
  for (const bad of [
    { since: 'June' },
    { since: '2026-02-30' },
    { since: new Date('') },
    { last: 0 },
    { decision: 'no' },
  ])
    await expect(audit(undefined, { ...at, ...bad })).rejects.toMatchObject({ code: 'usage' });
  await expect(sweepRetention(undefined, { ...at, auditOlderThan: '9' })).rejects.toMatchObject({ code: 'usage' });
});

test("a client's text can forge no line and no column, and sends no escape", () => {
  const { record } = access('2026-06-01', {
    modelId: 'm\n\x1b[2J\u202e',
    useCase: 'a   allow',
    tool: 'x'.repeat(9999),
  });
  const lines = renderAudit([record]).trimEnd().split('\n');
  expect(lines.map((line) => line.split(/ {2,}/).length)).toEqual([11, 11]);
  expect(lines[1]).toMatch(/^[ -~…]{1,300}$/);
});

test('a sweep removes records only when asked', async () => {
  const at = await served();
  await sweepRetention(undefined, { ...at, now: new Date('2040-01-01') });
  const foreseen = await sweepRetention(undefined, { ...at, auditOlderThan: '1d', dryRun: true });
  expect(renderSweep(foreseen)).toContain('2 audit records');
  expect((await sweepRetention('p', { ...at, auditOlderThan: '1d' })).by_category.audit).toBe(1);
  await expect(sweepRetention('r', { ...at, auditOlderThan: '1d' })).rejects.toMatchObject({ code: 'unknown-product' });
  expect(days(await audit(undefined, at))).toEqual([3, 2]);
});
