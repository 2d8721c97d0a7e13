import { useLayoutEffect } from 'preact/hooks';
import { useStore } from '../live/store.js';
import { decoded, place } from '../shell/place.js';

/** An id may hold no white space. Two datasets may each have a rule of one name. */
export const ruleAnchor = (asset: string | null | undefined, rule: string): string =>
  `rule:${asset ?? ''}:${rule}`.replace(/[^\w.:-]/g, (sign) => `~${sign.charCodeAt(0).toString(16)}~`);

export const useAnchor = (): string => decoded(useStore(place).hash.slice(1));

/** A browser looks for an anchor before there is any. This goes there once all that stands above it has its height. */
export function useScrollToAnchor(isComplete: boolean): void {
  const anchor = useAnchor();
  useLayoutEffect(() => {
    const target = isComplete && anchor ? document.getElementById(anchor) : null;
    target?.scrollIntoView();
    if (!target?.contains(document.activeElement)) target?.focus({ preventScroll: true });
  }, [isComplete, anchor]);
}
