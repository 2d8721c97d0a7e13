import { createStore } from './store.js';

const KEY = 'fluid-token';

export interface Session {
  readonly token: string | null;
  /** What the server said as it answered 401. Nothing is asked until there is another token. */
  readonly refusal: string | null;
}

/** A browser that is set to keep nothing throws here. The token then lasts until the page is left. */
function withStorage<T>(act: (storage: Storage) => T): T | null {
  try {
    return act(sessionStorage);
  } catch {
    return null;
  }
}

export const session = createStore<Session>({ token: withStorage((storage) => storage.getItem(KEY)), refusal: null });

/** Null signs out. */
export function keepToken(token: string | null): void {
  withStorage((storage) => (token === null ? storage.removeItem(KEY) : storage.setItem(KEY, token)));
  session.set({ token, refusal: null });
}
