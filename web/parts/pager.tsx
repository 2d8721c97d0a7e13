import { go, hereWith, place } from '../shell/place.js';
import { number } from './format.js';

/** The page that this key of the query names, from 1. */
export function pageIn(key: string): number {
  const page = Number(place.get().searchParams.get(key));
  return Number.isInteger(page) && page > 1 ? Math.min(page, 1e6) : 1;
}

interface Props {
  readonly noun: string;
  readonly queryKey: string;
  readonly size: number;
  readonly total: number;
  readonly hash?: string;
}

/** A button at its end is marked rather than disabled, which would drop the focus. */
export function Pager({ noun, queryKey, size, total, hash = '' }: Props) {
  const [page, last] = [pageIn(queryKey), Math.max(1, Math.ceil(total / size))];
  if (page === 1 && last === 1) return null;
  const step = (name: string, to: number) => {
    const isThere = to >= 1 && to <= last;
    const address = hereWith({ [queryKey]: to > 1 ? String(to) : null }) + hash;
    return (
      <button type="button" aria-disabled={!isThere} onClick={() => isThere && go(address)}>
        {name}
      </button>
    );
  };
  const range = `${number((page - 1) * size + 1)}–${number(Math.min(total, page * size))} of ${number(total)} ${noun}`;
  return (
    <nav class="pager" aria-label={`Pages of ${noun}`}>
      <span class="quiet" aria-live="polite">
        {page > last ? `There is no page ${number(page)}.` : range}
      </span>
      {step('Previous', Math.min(page - 1, last))}
      {step('Next', page + 1)}
    </nav>
  );
}
