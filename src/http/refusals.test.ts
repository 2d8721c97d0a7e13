import { expect, test } from 'vitest';
import { auditRefusals } from './refusals.js';

test('ten refusals of each kind are audited in a minute, and the operator is told of the rest', async () => {
  const [audited, notices] = [[], []];
  let now = 0;
  const gateway = { refuse: async (reason) => void audited.push(reason) };
  const audit = auditRefusals({ gateway, notice: (line) => notices.push(line) }, () => now);

  for (; now < 60_000; now += 100) await audit('invalid-bearer-token');
  await audit('expired-token');
  await audit('invalid-bearer-token');
  expect(audited).toEqual([...Array(10).fill('invalid-bearer-token'), 'expired-token', 'invalid-bearer-token']);
  expect(notices).toHaveLength(1);
});
