// Reads a connector's topic until it is shown to hold all that the database has committed by now.
import { randomUUID } from 'node:crypto';
import type { RunContext } from '../../../../api/index.js';
import type { Offsets } from '../cluster/cluster.js';
import type { Connector } from '../connect/connector.js';
import { spellBytes } from '../decode/logical.js';
import { nowAndThen } from '../land/drain.js';
import type { Pump } from '../land/pump.js';
import { Patience } from '../patience.js';
import { prefixOf } from './config.js';
import type { Events } from './events.js';
import type { Proof } from './origin.js';

const LOOK_MILLISECONDS = 1000;

export interface Reading {
  readonly context: RunContext;
  readonly connector: Connector;
  readonly pump: Pump;
  readonly events: Events;
}

interface Goal {
  look?(): Promise<void>;
  isMet(): boolean;
}

async function goalOf(proof: Proof, { connector, pump, events }: Reading): Promise<Goal> {
  switch (proof.is) {
    case 'mark': {
      const text = randomUUID();
      const awaited = spellBytes(Buffer.from(text));
      // One that is written before the connector streams is never sent, so it is written again and again.
      return { look: () => proof.write(text), isMet: () => events.lastMark === awaited };
    }
    case 'offset': {
      const isPastEnd = await proof.endOfLog();
      let ends: Offsets | undefined;
      return {
        // Connect commits an offset only once Kafka has all that came before it.
        async look() {
          const offset = ends ? undefined : await connector.offsetOf(prefixOf(pump.route.topic));
          if (offset && isPastEnd(offset)) ({ ends } = await pump.refresh());
        },
        isMet: () => ends !== undefined && pump.hasReached(ends),
      };
    }
    case 'snapshot':
      return { isMet: () => events.hasSnapshotEnded };
  }
}

/** It stops at the very message that meets the goal, since what follows may be older changes, sent again after a restart. */
export async function catchUp(proof: Proof, reading: Reading): Promise<void> {
  const { context, connector, pump, events } = reading;
  const goal = await goalOf(proof, reading);
  const patience = new Patience(context);
  const look = nowAndThen(async () => {
    await connector.watch();
    await goal.look?.();
  }, LOOK_MILLISECONDS);
  for (await look(); !goal.isMet(); await look()) {
    patience.require(`the connector ${connector.name} to send what the database has committed`);
    const before = events.news;
    await pump.step({ stopsWhen: goal.isMet });
    if (events.news > before) patience.renew();
  }
}
