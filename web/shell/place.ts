// The address, which holds all that a shared link must bring back.
import { createStore } from '../live/store.js';

export const place = createStore(new URL(location.href));

const PRODUCTS = '/products/';
const PAGES = /^\/(lineage|access|products\/.+)?$/;

const notice = (): void => place.set(new URL(location.href));

export function go(address: string, how: 'push' | 'replace' = 'push'): void {
  const next = new URL(address, location.href);
  const isElsewhere = next.pathname !== location.pathname;
  history[how === 'push' && next.href !== location.href ? 'pushState' : 'replaceState'](null, '', next);
  if (isElsewhere) scrollTo(0, 0);
  notice();
}

/** An empty or absent value drops its key. */
export type Query = Readonly<Record<string, string | readonly string[] | null | undefined>>;

export function addressOf(path: string, query: Query, base = ''): string {
  const params = new URLSearchParams(base);
  for (const [key, values] of Object.entries(query)) {
    params.delete(key);
    for (const value of [values].flat()) if (value) params.append(key, value);
  }
  return String(params) === '' ? path : `${path}?${params}`;
}

/** This page, with some keys of its query changed. */
export const hereWith = (changes: Query): string => addressOf(place.get().pathname, changes, place.get().search);

export const productAddress = (ref: string): string => PRODUCTS + encodeURIComponent(ref).replaceAll('%40', '@');

/** A stray percent sign in an address that was typed stands for itself. */
export function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export const refIn = (path: string): string | undefined =>
  path.startsWith(PRODUCTS) ? decoded(path.slice(PRODUCTS.length)) : undefined;

/** Follows plain clicks on links between the pages without loading them anew. */
export function followLinks(): void {
  addEventListener('popstate', notice);
  document.addEventListener('click', (event) => {
    const { target, button, ctrlKey, metaKey, shiftKey, altKey, defaultPrevented } = event;
    if (defaultPrevented || button !== 0 || ctrlKey || metaKey || shiftKey || altKey) return;
    const address = target instanceof Element ? target.closest('a')?.getAttribute('href') : undefined;
    if (!address?.startsWith('/') || !PAGES.test(new URL(address, location.href).pathname)) return;
    event.preventDefault();
    go(address);
  });
}
