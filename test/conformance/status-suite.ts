// What the store of promotions and facts must do on every database.
import { expect, test } from 'vitest';
import { KEY, openStore } from '../support/state-records.js';

const promotion = (number, more = {}) => ({ ...KEY, number, revision: `r${number}`, replaces: null, ...more });
const evidence = (revision, day) => ({
  is: 'evidence',
  revision,
  dataset: "t'\0",
  outcome: 'sound',
  at: `${day}T00:00:00.000Z`,
});
const load = { is: 'load', dataset: 't', at: '2026-06-01T00:00:00.000Z' };

export function statusSuite(newAddress) {
  test('changes give the served revision with its own latest facts, once', async () => {
    const store = await openStore(newAddress());
    await store.saveFacts(KEY, [evidence('r1', '2026-06-02'), evidence('edited', '2026-06-03'), load]);
    expect(await store.changesSince('default', 0)).toEqual({ tick: 0, products: [] });
    await store.promote([promotion(1), promotion(1, { environment: 'prod' })]);
    await store.saveFacts(KEY, [evidence('r1', '2026-06-01')]);
    const { tick, products } = await store.changesSince('default', 0);
    expect(products).toMatchObject([{ key: KEY, served: { promotion: promotion(1) } }]);
    expect(new Set(products[0].served.facts)).toEqual(new Set([evidence('r1', '2026-06-02'), load]));
    expect(await store.changesSince('default', tick)).toEqual({ tick, products: [] });

    const { promotion: own, facts } = await store.served(KEY);
    expect([own, new Set(facts)]).toEqual([promotion(1), new Set(products[0].served.facts)]);

    await store.promote([promotion(2, { major: 2, replaces: 1 })]);
    expect(await store.served(KEY)).toBeUndefined();
    const later = (await store.changesSince('default', tick)).products.toSorted((a, b) => a.key.major - b.key.major);
    expect(later.map(({ served }) => served)).toEqual([
      undefined,
      { promotion: promotion(2, { major: 2, replaces: 1 }), facts: [], incidents: [] },
    ]);
    expect((await store.promotions('default', 'p')).map(({ number }) => number)).toEqual([2, 1]);
  });

  test('a number is taken once, and a batch that loses it stores nothing', async () => {
    const address = newAddress();
    const stores = [await openStore(address), await openStore(address)];
    const won = await Promise.all(
      stores.map((store, at) => store.promote([promotion(1, { product: `own${at}` }), promotion(1)])),
    );
    expect(won.toSorted()).toEqual([false, true]);
    const { products } = await stores[0].changesSince('default', 0);
    expect(products.map(({ key }) => key.product).sort()).toEqual([`own${won.indexOf(true)}`, 'p']);
  });

  test('of two who write one version of an incident one succeeds, and the last 20 are shown', async () => {
    const address = newAddress();
    const stores = [await openStore(address), await openStore(address)];
    await stores[0].promote([promotion(1)]);
    for (const version of [1, 2]) {
      const won = await Promise.all(stores.map((store) => store.saveIncident(KEY, { number: 1, version })));
      expect(won.toSorted()).toEqual([false, true]);
    }
    const { tick } = await stores[0].changesSince('default', 0);
    for (let number = 2; number <= 22; number++) await stores[1].saveIncident(KEY, { number, version: 1 });
    const [{ served }] = (await stores[0].changesSince('default', tick)).products;
    expect(served.incidents.map(({ number }) => number)).toEqual(Array.from({ length: 20 }, (_, at) => 22 - at));
  });

  test('one at a time may run the check of a product, and it neither waits for a load nor holds one up', async () => {
    const address = newAddress();
    const stores = [await openStore(address), await openStore(address)];
    const load = () =>
      stores[0].lock(KEY, { scope: 'product', build: 'b', run: 'r', onContended: 'abort', waitMilliseconds: 0 });
    const loading = await load();
    const locks = (await Promise.all(stores.map((store) => store.lockCheck(KEY)))).filter(Boolean);
    expect(locks).toHaveLength(1);
    await loading.release();
    await (await load()).release();
    expect(await stores[1].lockCheck(KEY)).toBeUndefined();
    await locks[0].release();
    await (await stores[1].lockCheck(KEY)).release();
  });

  test('probes of several writers are merged in order, and the last 100 are kept', async () => {
    const address = newAddress();
    const stores = [await openStore(address), await openStore(address)];
    await stores[0].promote([promotion(1)]);
    const probes = Array.from({ length: 102 }, (_, at) => ({ at: new Date(at).toISOString(), milliseconds: at }));
    const factOf = (some) => ({ is: 'probes', revision: 'r1', dataset: 't', at: some.at(-1).at, probes: some });
    await Promise.all(stores.map((store, at) => store.saveFacts(KEY, [factOf([probes[101 - at]])])));
    await stores[0].saveFacts(KEY, [factOf(probes.slice(0, 100))]);
    expect((await stores[0].changesSince('default', 0)).products[0].served.facts).toEqual([factOf(probes.slice(2))]);
  });

  test('an open incident follows its product to another major version and back, and is written only there', async () => {
    const store = await openStore(newAddress());
    const open = { number: 1, version: 1, changes: [{ status: 'blocked' }], untold: ['hook'] };
    await store.promote([promotion(1)]);
    await store.saveIncident(KEY, open);
    await store.promote([promotion(2, { major: 2, replaces: 1 })]);
    expect(await store.saveIncident(KEY, { ...open, number: 2 })).toBe(false);
    await store.promote([promotion(3, { replaces: 2 })]);
    const { served } = (await store.changesSince('default', 0)).products.find((each) => each.served);
    expect(served.incidents).toMatchObject([
      { ...open, number: 2, id: `p@${KEY.major}/default/1` },
      { isHandedOver: true, untold: [] },
    ]);
  });

  test('a sweep drops the old evidence only of revisions that were never promoted', async () => {
    const store = await openStore(newAddress());
    await store.promote([promotion(1)]);
    await store.saveFacts(KEY, [evidence('r1', '2026-06-01'), evidence('r2', '2026-06-01'), load]);
    await store.sweep(KEY, { runState: new Date('2027-01-01'), runLogs: new Date('2027-01-01') }, { isDryRun: false });
    const facts = async () => (await store.changesSince('default', 0)).products[0].served.facts;
    expect(await facts()).toHaveLength(2);
    await store.promote([promotion(2, { replaces: 1 })]);
    expect(await facts()).toEqual([load]);
  });
}
