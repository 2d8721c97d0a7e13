import { expect, test } from 'vitest';
import { check, dlqReplay } from '../../src/index.js';
import { outcomes } from '../support/checking.js';
import { lakehouse, lakelogic } from '../support/lakelogic.js';
import { acquisition, counts, ID, localAt, site, transformation } from '../support/landing.js';
import { COUNTRIES, countries, ORDERS } from '../support/links.js';
import { landed, project } from '../support/promoted.js';

const FILES = { 'in.csv': ORDERS, 'silver_ref_countries_v1.yaml': countries(), 'countries.csv': COUNTRIES };
const COUNTRY = { name: 'country', type: 'string' };
const linking = (...links) => ({ extensions: { links } });

test("an orphan goes to the DLQ under its rule's name, and a check counts it", async () => {
  const rule = {
    referential_integrity: { name: 'known', field: 'country', reference: 'silver_ref_countries', key: 'code' },
  };
  const here = lakehouse(
    lakelogic(
      { id: 'long', country: 'string' },
      { quality: { row_rules: [rule] }, materialization: { strategy: 'append' } },
    ),
    FILES,
  );
  expect((await here.apply()).runs.map(counts)).toEqual([[5, 4, 1, 0]]);
  expect(here.broken()).toEqual(['known']);
  expect(await here.rows('id')).toEqual(['1', '2', '4', '5']);
  here.write('countries.csv', 'code,people\nXX,1\nNO,1\n');
  expect(outcomes(await check('c.yaml', here.context))).toEqual({ known: 2 });
});

test("a FLUID build's SQL and rules read links, and nothing lands from a reference that breaks its contract", async () => {
  const top = linking({ name: 'geo', contract: 'ref.geo', filter: 'people > 0' }, { name: 'given', path: 'in.csv' });
  const quality = [
    { rule: 'enough', severity: 'error', expression: 'SELECT (SELECT count(*) FROM t) < (SELECT count(*) FROM geo)' },
  ];
  const sql = 'SELECT id FROM given WHERE country IN (SELECT code FROM geo)';
  const here = site(transformation(sql, { top, contract: { quality } }), FILES);
  expect((await here.apply()).runs.map(counts)).toEqual([[2, 2, 0, 0]]);
  here.write('countries.csv', 'code,people\nIS,1\n,2\n');
  expect((await here.apply()).runs.map(counts)).toEqual([expect.stringMatching(/geo .*countries.code.required/)]);
  expect(await here.rows()).toEqual([['1'], ['2']]);
});

test("an acquisition's rule rejects the rows that a link lacks, and a replay lands one whose parent has come", async () => {
  const quality = [{ rule: 'known', severity: 'error', expression: 'country IN (SELECT code FROM geo)' }];
  const top = linking({ name: 'geo', table: 'countries' });
  const here = site(
    acquisition({
      schema: [ID, COUNTRY],
      mode: 'incremental_append',
      source: { cursor_field: 'id' },
      binding: localAt('out/'),
      contract: { quality },
      top,
    }),
    FILES,
  );
  expect((await here.apply()).runs.map(counts)).toEqual([[5, 3, 2, 0]]);
  here.write('countries.csv', 'code,people\nXX,1\n');
  await dlqReplay('c.yaml', here.context);
  expect((await here.rows('out/**/*.parquet', 'id')).flat()).toEqual(['1', '2', '3', '5']);
});

test('a product stands on what it links, by whatever name', async () => {
  const here = project({
    silver_ref_notes_v1: landed('notes'),
    user: landed('user', { top: linking({ name: 'notes', table: 'silver_ref_notes' }) }),
  });
  await here.promote();
  await here.apply('silver_ref_notes_v1');
  await here.apply('user');
  here.write('notes.csv', 'id,note\n,a\n');
  await here.check('silver_ref_notes_v1');
  expect(await here.status('user')).toMatch(/^degraded upstream/);
});
