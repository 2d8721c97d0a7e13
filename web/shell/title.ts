import { useLayoutEffect } from 'preact/hooks';
import { createStore } from '../live/store.js';

export interface Title {
  readonly name: string;
  /** What leads the title. A page that gives none gets the trouble of the whole catalog. */
  readonly trouble?: string | undefined;
}

export const title = createStore<Title>({ name: '' });

export function useTitle(name: string, trouble?: string): void {
  useLayoutEffect(() => title.set({ name, trouble }), [name, trouble]);
}
