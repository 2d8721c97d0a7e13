// A served table with personal columns.
import { product } from './contracts.js';
import { schemaOf } from './shop.js';

export const KEYS = { FLUID_PII_TOKENIZATION_KEY: 'token key', FLUID_PII_HASH_SECRET: 'hash key' };
export const TYPES = {
  id: 'int',
  region: 'string',
  email: { type: 'string', sensitivity: 'pii' },
  salary: 'int',
  card: 'string',
  phone: 'string',
};

export function people(policy) {
  const semantics = {
    dimensions: [{ name: 'domain', type: 'categorical', expr: "split_part(email, '@', 2)" }],
    measures: Object.entries({
      heads: ['count', 'id'],
      pay: ['sum', 'salary'],
      top: ['max', 'email'],
      cards: ['count_distinct', 'card'],
    }).map(([name, [agg, expr]]) => ({ name, agg, expr })),
    metrics: [{ name: 'rich', type: 'simple', measure: 'heads', filter: 'salary > 5' }],
  };
  return product({ schema: schemaOf(TYPES), expose: { mcp: {}, policy, semantics } });
}
export const csv = (...rows) => `${Object.keys(TYPES)}\n${rows.join('\n')}\n`;
