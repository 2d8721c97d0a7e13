import { expect, it } from 'vitest';
import { Decoder } from '../decode/decoder.js';
import { Events } from './events.js';

it('knows that a snapshot has more to come, also when its start was read by an earlier run', () => {
  const events = new Events(new Decoder(undefined, 'registry', {}), [], true);
  const news = (type) => ({ aggregate_type: 'Initial Snapshot', type });
  const row = (op, snapshot) => ({ op, source: { snapshot } });
  const after = (value) => {
    events.changesIn({ offset: 0n, value: Buffer.from(JSON.stringify(value)) });
    return events.isInSnapshot;
  };
  expect([row('r', 'true'), { ts_ms: 1 }, news('TABLE_SCAN_COMPLETED')].map(after)).toEqual([true, true, true]);
  expect([news('COMPLETED'), row('c', 'false'), row('r', 'incremental')].map(after)).toEqual([false, false, false]);
});
