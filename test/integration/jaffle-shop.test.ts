import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { outcomes } from '../support/checking.js';
import { fluidCli } from '../support/command.js';
import { needsShared, SHARED } from '../support/shared.js';
import { workspace } from '../support/workspace.js';

needsShared();
const DATA = `${SHARED}/corpus/jaffle-shop`;

const run = (format, folder) =>
  fluidCli('.', ['check', `test/integration/jaffle-shop.${format}.yaml`, '--json', '--strict'], {
    env: { JAFFLE_SHOP: folder },
  }).json();

/** A scratch copy of the data with one more line in one table. */
function planting(table, line) {
  const copy = (name) =>
    `${readFileSync(`${DATA}/raw_${name}.csv`, 'utf8').trimEnd()}\n${name === table ? `${line}\n` : ''}`;
  return workspace(
    Object.fromEntries(['customers', 'orders', 'payments'].map((name) => [`raw_${name}.csv`, copy(name)])),
  );
}

test.each([
  ['odcs', 312],
  ['fluid', 199],
])('the %s contract passes with every rule run, foreign keys included', (format, rows) => {
  const result = run(format, DATA);
  expect([result.exitCode, result.rows, outcomes(result)]).toEqual([0, rows, {}]);
});

test.each([
  ['odcs', 'customers', '1,Ada,L.', { 'customers.id.primaryKey': 1 }],
  ['odcs', 'customers', '101,,Lovelace', { 'customers.first_name.required': 1, 'customers.last_name.pattern': 1 }],
  ['odcs', 'orders', '100,999,2018-04-10,placed', { 'orders.customer_id.relationship': 1, every_order_is_paid: 1 }],
  [
    'odcs',
    'orders',
    '99,1,2018-02-30,lost',
    { 'orders.id.primaryKey': 1, 'orders.order_date.type': 1, 'orders.status.enum': 1 },
  ],
  [
    'odcs',
    'payments',
    '114,999,cash,150',
    { 'payments.order_id.relationship': 1, known_method: 1, 'payments.amount.multipleOf': 1 },
  ],
  ['odcs', 'payments', '114,1,coupon', { 'payments.malformed-row': 1 }],
  ['fluid', 'orders', '100,999,2018-04-10,lost', { known_customer: 1, 'orders.status.enum': 1 }],
  ['fluid', 'customers', '1,Ada,Lovelace', { 'customers.id.primaryKey': 1, 'customers.last_name.type': 1 }],
])('the %s contract catches, in %s, the planted row %s', (format, table, line, expected) => {
  const result = run(format, planting(table, line));
  expect([result.exitCode, outcomes(result)]).toEqual([1, expected]);
});
