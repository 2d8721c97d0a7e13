// Some stores take If-None-Match and If-Match and write regardless. Two runs would then both believe that they had won.
import { randomUUID } from 'node:crypto';
import { FluidError } from '../../../core/diagnostics/errors.js';
import { type Answer, type Refusal, served } from './client.js';
import type { ObjectName } from './endpoint.js';
import { type Clients, writeInParts } from './uploads.js';

export type Manner = 'whole' | 'in parts';

const BODY = Buffer.from('?');
const FALSE_CONDITIONS = [
  ['If-None-Match', '*'],
  ['If-Match', `"${'0'.repeat(32)}"`],
] as const;

async function prove(clients: Clients, near: ObjectName, manner: Manner): Promise<void> {
  const { client, tidier } = clients;
  const object = { ...near, key: `${near.key}.${randomUUID()}.tmp` };
  const parts = { size: BODY.length, partBytes: BODY.length, part: async () => ({ body: BODY }) };
  const write = (condition: Record<string, string>): Promise<Answer | Refusal> =>
    manner === 'whole'
      ? client.call(object, { method: 'PUT', body: BODY, headers: condition })
      : writeInParts(clients, object, parts, { headers: {}, condition });
  try {
    served(await client.call(object, { method: 'PUT', body: BODY }));
    for (const [header, value] of FALSE_CONDITIONS) {
      const reply = await write({ [header.toLowerCase()]: value });
      if ('error' in reply && reply.status === 412) continue;
      if ('error' in reply && reply.status !== 501) throw reply.error;
      throw new FluidError(
        'unsupported-source',
        `The store of ${near.root} does not enforce ${header} on an object that is written ${manner}, so one run could overwrite another's rows. Use a store that has conditional writes.`,
      );
    }
  } finally {
    await tidier.call(object, { method: 'DELETE' }).catch(() => undefined);
  }
}

/** Gives a function that rejects unless a bucket refuses false conditions. Each is tried once, on a spare key. */
export function conditionProver(clients: Clients): (near: ObjectName, manner: Manner) => Promise<void> {
  const proven = new Set<string>();
  return async (near, manner) => {
    const claim = `${near.bucket} ${manner}`;
    if (!proven.has(claim)) await prove(clients, near, manner);
    proven.add(claim);
  };
}
