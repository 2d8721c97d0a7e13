import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that outlives components. */
export interface Store<T> {
  get(): T;
  set(value: T): void;
  /** Gives the function that ends the watch. */
  watch(listener: () => void): () => void;
}

export function createStore<T>(first: T): Store<T> {
  let value = first;
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      if (Object.is(next, value)) return;
      value = next;
      for (const listener of [...listeners]) listener();
    },
    watch(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

export function useStore<T>(store: Store<T>): T {
  const [, show] = useState(store.get);
  useLayoutEffect(() => {
    show(store.get);
    return store.watch(() => show(store.get));
  }, [store]);
  return store.get();
}
