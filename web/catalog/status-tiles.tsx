import type { ProductPage } from '../../src/core/model/http-api.js';
import { Mark, toneOf } from '../parts/badge.js';
import { capitalised, number } from '../parts/format.js';
import { chosen, STATUSES, seek } from './filters.js';

export function StatusTiles({ counts }: { readonly counts: ProductPage['facets']['status'] | undefined }) {
  const pressed = chosen('status');
  return (
    <fieldset class="tiles" aria-label="Filter by status">
      {STATUSES.map((status) => {
        const count = counts && (counts.find(({ value }) => value === status)?.count ?? 0);
        const isPressed = pressed.includes(status);
        const others = pressed.filter((other) => other !== status);
        return (
          <button
            key={status}
            type="button"
            class="tile"
            data-tone={count ? toneOf(status) : 'off'}
            aria-pressed={isPressed}
            onClick={() => seek({ status: isPressed ? others : [...others, status] })}
          >
            <b>{count === undefined ? '–' : number(count)}</b>{' '}
            <span>
              <Mark tone={toneOf(status)} />
              {capitalised(status)}
            </span>
          </button>
        );
      })}
    </fieldset>
  );
}
