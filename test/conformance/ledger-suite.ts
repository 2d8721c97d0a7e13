// What the ledger must do on every database.
import { expect, test } from 'vitest';
import { access, KEY, openLedger, openStore } from '../support/state-records.js';
import { start } from './lock-suite.js';

const DAY = '2026-06-01';

export function ledgerSuite(newAddress) {
  test('records come back as they were kept, filtered and newest first', async () => {
    const address = newAddress();
    expect(await openLedger(address, { creates: false })).toBeUndefined();
    const ledger = await openLedger(address);
    const modelId = `o'; $1 \0 \ud800 😀`;
    const entries = [
      access('2026-06-02', { principal: 'ann', principals: ['ann', 'group:a'], exposeId: 'u' }),
      access(DAY, { modelId }, { key: { ...KEY, environment: 'prod' } }),
      access(DAY, { decision: 'deny', productId: null, exposeId: null }, { key: undefined }),
    ];
    expect(await ledger.recordAccess(entries)).toBeUndefined();
    const [a, b, c] = entries.map(({ record }) => record);
    expect(await ledger.audit()).toEqual([a, c, b]);
    expect(await ledger.audit({ product: 'p' })).toEqual([a, b]);
    for (const filter of [
      { expose: 'u' },
      { principal: 'ann' },
      { principal: 'group:a' },
      { limit: 1 },
      { since: new Date(a.timestamp_utc) },
    ])
      expect(await ledger.audit(filter)).toEqual([a]);
    for (const filter of [{ model: modelId }, { environment: 'prod' }]) expect(await ledger.audit(filter)).toEqual([b]);
    expect(await ledger.audit({ decision: 'deny' })).toEqual([c]);
  });

  test('a call that would pass a limit keeps nothing, and a day outlives sweeps and restarts', async () => {
    const address = newAddress();
    const ledger = await openLedger(address);
    const spend = (tokens, exposeId = 't', day = DAY) => access(day, { tokens, exposeId }, { tokensPerDay: 100 });
    await ledger.recordAccess([spend(60)]);
    expect(await ledger.recordAccess([spend(5, 'a'), spend(21), spend(20)])).toEqual({ entry: spend(21), used: 60 });
    expect(await ledger.recordAccess([spend(101, 'a')])).toMatchObject({ used: 0 });
    expect(await ledger.audit()).toHaveLength(1);
    expect(await ledger.recordAccess([spend(40), spend(100, 't', '2026-06-02')])).toBeUndefined();
    expect(await ledger.recordAccess([access(DAY, { decision: 'deny' }, { tokensPerDay: 1 })])).toBeUndefined();

    const cutoff = new Date('2026-06-02');
    await (await openStore(address)).sweep(KEY, { runState: cutoff, runLogs: cutoff }, { isDryRun: false });
    expect(await ledger.sweepAudit({ product: 'q' }, cutoff, { isDryRun: false })).toEqual({ records: 0, bytes: 0 });
    for (const isDryRun of [true, false])
      expect(await ledger.sweepAudit({}, cutoff, { isDryRun })).toMatchObject({ records: 3 });
    await ledger.close();
    const again = await openLedger(address);
    expect(await again.audit()).toHaveLength(1);
    expect([await again.tokensUsed(KEY, 't', DAY), await again.tokensUsed(KEY, 'a', DAY)]).toEqual([100, 0]);
  });

  test('processes that race never overspend a day, in whichever order they name its exposes', async () => {
    const address = newAddress();
    const entries = ['t', 'u'].map((exposeId) => access(DAY, { tokens: 7, exposeId }, { tokensPerDay: 500 }));
    const orders = [entries, entries.toReversed(), entries];
    const rivals = await Promise.all(orders.map((each) => start(address, { act: 'spend', entries: each })));
    const admitted = await Promise.all(rivals.map(({ go }) => go()));
    expect(admitted.reduce((sum, count) => sum + count)).toBe(71);
    const ledger = await openLedger(address);
    expect([await ledger.tokensUsed(KEY, 'u', DAY), (await ledger.audit()).length]).toEqual([497, 142]);
  });
}
