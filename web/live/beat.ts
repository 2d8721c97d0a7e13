import { createStore } from './store.js';

const SEEN_EVERY = 5_000;
/** A hidden tab still asks now and then, since its title tells of trouble. */
const HIDDEN_EVERY = 30_000;

/** When everything on the page was last told to refresh. */
export const beat = createStore(Date.now());

export const refresh = (): void => beat.set(Date.now());

export function startBeating(): void {
  setInterval(() => {
    if (!document.hidden || Math.abs(Date.now() - beat.get()) >= HIDDEN_EVERY) refresh();
  }, SEEN_EVERY);
  document.addEventListener('visibilitychange', () => document.hidden || refresh());
  addEventListener('online', refresh);
}
