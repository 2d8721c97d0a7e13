// The search and the facets, which the catalog and the lineage share.
import type { ProductPage } from '../../src/core/model/http-api.js';
import type { Status } from '../../src/core/model/status.js';
import { capitalised } from '../parts/format.js';
import { go, hereWith, place, type Query } from '../shell/place.js';

/** The most urgent first. */
export const STATUSES = ['blocked', 'degraded', 'unknown', 'deprecated', 'healthy', 'retired'] satisfies Status[];

const KEYS = ['q', 'status', 'domain', 'layer', 'owner', 'tag'];

export const chosen = (key: string): string[] => place.get().searchParams.getAll(key).filter(Boolean);

/** What the address seeks, in the keys that the API takes. */
export const sought = (): Query => Object.fromEntries(KEYS.map((key) => [key, chosen(key)]));

export const isFiltered = (): boolean => KEYS.some((key) => chosen(key).length > 0);

export const seek = (changes: Query, how?: 'replace'): void => go(hereWith({ ...changes, page: null }), how);

type Facets = ProductPage['facets'];

function FacetMenu({ facet, values }: { readonly facet: keyof Facets; readonly values: Facets['domain'] }) {
  const current = chosen(facet).join(', ');
  const listed = values.find(({ value }) => value.toLowerCase() === current.toLowerCase());
  return (
    <select
      aria-label={capitalised(facet)}
      class={current && 'chosen'}
      value={listed?.value ?? current}
      onChange={({ currentTarget }) => seek({ [facet]: currentTarget.value })}
    >
      <option value="">Any {facet}</option>
      {current && !listed && <option value={current}>{current}</option>}
      {values.map(({ value, count }) => (
        <option key={value} value={value}>
          {value} ({count})
        </option>
      ))}
    </select>
  );
}

interface Props {
  readonly facets: Facets | undefined;
  readonly menus: readonly (keyof Facets)[];
}

export function Filters({ facets, menus }: Props) {
  const [words = ''] = chosen('q');
  return (
    <search class="filters">
      <span class="search">
        <input
          type="search"
          aria-label="Search products"
          aria-keyshortcuts="/"
          placeholder="Search names, columns, metrics, tags"
          maxLength={500}
          value={words}
          onInput={({ currentTarget }) => seek({ q: currentTarget.value }, words ? 'replace' : undefined)}
        />
        <kbd>/</kbd>
      </span>
      {menus.map((facet) => (
        <FacetMenu key={facet} facet={facet} values={facets?.[facet] ?? []} />
      ))}
      {chosen('tag').map((tag) => (
        <span key={tag} class="tag">
          Tag: {tag}
        </span>
      ))}
      {isFiltered() && <a href={place.get().pathname}>Clear filters</a>}
    </search>
  );
}
