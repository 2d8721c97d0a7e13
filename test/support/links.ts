// Orders that look into countries, and the countries' own contract.
import { column, local, odcs } from './workspace.js';

/** An ODCS contract of `t`, whose `country` has these relationships, with these SQL rules by id, each of which must give 0. */
export function orders({ links = [], to = [], sql = {}, top = local('orders.csv') } = {}) {
  const relationships = to.map((target) => ({ id: target, to: target }));
  const quality = Object.entries(sql).map(([id, query]) => ({ id, type: 'sql', query, mustBe: 0 }));
  return odcs(
    [column('id', 'integer'), column('country', 'string', { relationships })],
    { quality },
    { ...top, customProperties: [{ property: 'links', value: links }] },
  );
}

/** Its id, its dataset and its file each have another name. `code` are more keys of that column. */
export const countries = (code = {}, top = local('countries.csv')) => ({
  ...odcs([column('code', 'string', { required: true, ...code }), column('people', 'integer')], { name: 'countries' }),
  id: 'ref.geo',
  ...top,
});

export const ORDERS = 'id,country\n1,NO\n2,SE\n3,XX\n4,\n5,IS\n';
export const COUNTRIES = 'code,people\nNO,5\nNO,5\nSE,10\nIS,0\n';
export const orphansIn = (link) => `SELECT count(*) FROM t WHERE country NOT IN (SELECT code FROM ${link})`;
