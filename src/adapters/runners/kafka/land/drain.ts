// How long topics are read: to an end, or for as long as the run follows them.
import { FluidError, type RunContext } from '../../../../api/index.js';
import type { Offsets } from '../cluster/cluster.js';
import { latestOf } from '../cluster/ranges.js';
import { Patience } from '../patience.js';
import { placeIn } from './place.js';
import type { Pump } from './pump.js';

const LOOK_MILLISECONDS = 2000;

/** Throws if what fills the topics has failed. */
export type Watch = () => Promise<unknown>;

/** The same, but that most calls cost nothing. */
export function nowAndThen(watch: Watch, milliseconds = LOOK_MILLISECONDS): Watch {
  let last = -Infinity;
  return async () => {
    if (performance.now() - last < milliseconds) return;
    await watch();
    last = performance.now();
  };
}

/** An open transaction holds back all that follows it, committed or not, so the run waits for its outcome. */
export async function drain(context: RunContext, pump: Pump, until: Offsets): Promise<void> {
  const patience = new Patience(context);
  while (!pump.hasReached(until)) {
    if (await pump.step({ until })) patience.renew();
    else {
      await pump.land();
      patience.require(`the rest of ${pump.route.topic.name}, in which a transaction may still be open`);
    }
  }
  await pump.land({ isLast: true });
}

export async function follow(until: AbortSignal, pumps: readonly Pump[], watch: Watch): Promise<void> {
  const look = nowAndThen(async () => {
    await watch();
    for (const pump of pumps) await pump.refresh();
  });
  while (!until.aborted) {
    await look();
    for (const pump of pumps) await pump.step({ waitMilliseconds: Math.ceil(500 / pumps.length) });
  }
  for (const pump of pumps) await pump.land({ isLast: true });
}

/** To stop where the replayed run did would put back older versions of rows, so it goes on to where the loads have got. */
export async function replay(context: RunContext, pump: Pump): Promise<void> {
  const { topic, feeds } = pump.route;
  const places = feeds.flatMap(({ stream }) => placeIn(stream.reached) ?? []);
  if (places.some(({ topicId }) => topicId !== topic.id))
    throw new FluidError('load-refused', `${topic.name} has been made anew, so what the run read is gone.`);
  const furthest = (partition: number): bigint => latestOf(places.map(({ offsets }) => offsets[partition]));
  await drain(
    context,
    pump,
    topic.ends.map((_, partition) => furthest(partition)),
  );
}
