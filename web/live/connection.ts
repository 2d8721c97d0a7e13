// Whether the statuses on the page are current.
import type { Failure } from './ask.js';
import { beat } from './beat.js';
import { createStore, useStore } from './store.js';

/** Browsers slow a hidden tab's timers to one a minute. Past this, the machine has slept. */
const TOO_OLD = 120_000;

interface Contact {
  readonly answeredAt: number | undefined;
  readonly outage: Failure | undefined;
}

const contacts = createStore<ReadonlyMap<object, Contact>>(new Map());

/** Notes how one poller fares. Without a contact, it has ended. */
export function report(poller: object, contact?: Contact): void {
  const next = new Map(contacts.get());
  if (contact) next.set(poller, contact);
  else next.delete(poller);
  contacts.set(next);
}

/** `answeredAt` is that of the oldest answer. `trouble` is set while what is shown may be out of date. */
export function useConnection(): { readonly answeredAt: number | undefined; readonly trouble: string | undefined } {
  const all = [...useStore(contacts).values()];
  const now = useStore(beat);
  const [answeredAt] = all.flatMap((each) => each.answeredAt ?? []).sort((a, b) => a - b);
  const isOld = answeredAt !== undefined && now - answeredAt > TOO_OLD;
  const outage = all.find((each) => each.outage)?.outage;
  return { answeredAt, trouble: outage?.detail ?? (isOld ? 'Waiting for the server.' : undefined) };
}
