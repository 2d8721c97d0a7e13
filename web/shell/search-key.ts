import { go } from './place.js';

const focusSearch = (): boolean => {
  const search = document.querySelector<HTMLInputElement>('input[type=search]');
  search?.focus();
  search?.select();
  return search !== null;
};

/** `/` goes to the page's search, or else to the catalog's. */
export function listenForSearchKey(): void {
  document.addEventListener('keydown', (event) => {
    const { key, target, ctrlKey, metaKey } = event;
    const isTyping = target instanceof Element && target.closest('input:not([type=checkbox]), select, dialog');
    if (key !== '/' || ctrlKey || metaKey || isTyping) return;
    event.preventDefault();
    if (focusSearch()) return;
    go('/');
    // The page is drawn in a later task, and before the next frame.
    requestAnimationFrame(() => focusSearch() || setTimeout(focusSearch));
  });
}
