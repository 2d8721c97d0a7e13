import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readOffers } from '../../src/core/formats/offers/read-offers.js';
import { readStewardship } from '../../src/core/formats/offers/stewardship.js';
import { readContract } from '../../src/core/formats/read-contract.js';
import { parseDuration } from '../../src/core/model/duration.js';
import { dueTest } from '../../src/core/status/cadence.js';
import { keepViews } from '../../src/core/status/kept-views.js';
import { standingOf } from '../../src/core/status/standing.js';
import { viewOf } from '../../src/core/status/view/view.js';
import { landed } from '../support/promoted.js';
import { column, odcs } from '../support/workspace.js';

const HOUR = 3_600_000;
const START = Date.parse('2026-01-29T00:00:00Z');
const hours = (count) => new Date(START + count * HOUR);

function standing(document, facts = []) {
  const contract = readContract(JSON.stringify(document), 'c.yaml');
  const promotion = {
    product: contract.id,
    major: 1,
    format: contract.format,
    blocks: [],
    promotedAt: hours(0).toISOString(),
  };
  return standingOf(
    { promotion, contract, offers: readOffers(contract), stewardship: readStewardship(contract) },
    facts,
    [],
  );
}

const evidence = (outcome, at) => ({
  is: 'evidence',
  dataset: 't',
  outcome,
  at: at.toISOString(),
  rules: [],
  columns: [],
  failure: null,
});

test('a kept view is the one that would be worked out anew, whatever changes and however the clock moves', () => {
  const id = fc.constantFrom('a', 'b', 'c', 'd');
  const change = fc.record({
    id,
    inputs: fc.uniqueArray(id, { maxLength: 2 }),
    limit: fc.constantFrom('PT5H', 'P2D', 'P1M'),
    outcome: fc.constantFrom('sound', 'sound', 'broken'),
  });
  const step = fc.oneof(
    change,
    fc.constantFrom(-6, 1, 4, 5, 24, 700).map((wait) => ({ wait })),
  );
  const timeless = (view) => ({ ...view, served_at: '', freshness: view.freshness.current.status });
  const property = fc.property(fc.array(step, { minLength: 10, maxLength: 25 }), (steps) => {
    const [kept, all] = [keepViews(), new Map()];
    let [now, products] = [0, undefined];
    for (const { wait = 0, id: own, inputs, limit, outcome } of steps) {
      now += wait;
      if (own) {
        const top = { consumes: inputs.map((productId) => ({ productId, exposeId: 't' })) };
        const facts = [evidence(outcome, hours(now)), { is: 'load', dataset: 't', at: hours(now).toISOString() }];
        all.set(own, { inputs, is: standing(landed(own, { top, expose: { qos: { freshnessSLO: limit } } }), facts) });
        products = {
          withId: (wanted) => (all.has(wanted) ? [all.get(wanted).is] : []),
          consumersOf: (wanted) => [...all.values()].filter((each) => each.inputs.includes(wanted)).map(({ is }) => is),
        };
      }
      for (const { is } of all.values()) {
        const view = kept(is, products, hours(now));
        expect(timeless(view)).toEqual(timeless(viewOf(is, products, hours(now))));
        expect(kept(is, { ...products }, hours(now))).toBe(view);
      }
    }
  });
  fc.assert(property, {
    seed: Number(process.env.PROPERTY_SEED ?? 1),
    numRuns: Number(process.env.PROPERTY_RUNS ?? 40),
  });
});

const monitored = (monitoring) => landed('a', { contract: { dq: { monitoring } } });
const scheduled = (schedule) =>
  odcs([column('n', 'integer')], { quality: [{ metric: 'rowCount', mustBe: 1, scheduler: 'cron', schedule }] });

test.each([
  ['after the usual span', landed('a'), [evidence('sound', hours(1))], 3],
  ['though a load has added rows since', landed('a'), [evidence('sound', hours(1)), evidence('added', hours(2))], 3],
  ['only a span after its promotion, while its build has not run', landed('a'), [], 2],
  ['at once where it has no build', { ...landed('a'), builds: undefined }, [], 0],
  ['after its own window', monitored({ window: 'PT6H' }), [evidence('sound', hours(1))], 7],
  ['at the next time of its cron, in UTC', scheduled('0 20 * * *'), [evidence('sound', hours(1))], 20],
  ['at that of a preset', scheduled('daily'), [evidence('sound', hours(1))], 24],
  ['after the usual span where its schedule is no cron', scheduled('rate(1 day)'), [evidence('sound', hours(1))], 3],
  ['never where monitoring is off', monitored({ enabled: false }), [], -1],
  ['never once it is retired', landed('a', { top: { lifecycle: { state: 'retired' } } }), [], -1],
])('a product is due for a check %s', (_, document, facts, hour) => {
  const isDue = dueTest(standing(document, facts), parseDuration('2h'), undefined);
  expect(Array.from({ length: 48 }, (_, at) => isDue(hours(at))).indexOf(true)).toBe(hour);
});
