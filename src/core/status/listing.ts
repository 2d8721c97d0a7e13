// The catalog: products in a line each, searched, filtered and counted.
import { groupBy } from '../model/group-by.js';
import type { Facet, ProductPage, ProductSummary } from '../model/http-api.js';
import type { RuntimeView } from '../model/runtime-view.js';
import type { Status } from '../model/status.js';

const FACETS: readonly Facet[] = ['status', 'domain', 'layer', 'owner'];
const BY_URGENCY: readonly Status[] = ['blocked', 'degraded', 'unknown', 'deprecated', 'healthy', 'retired'];

export interface Listed {
  readonly summary: ProductSummary;
  /** What a search looks through, in lower case. */
  readonly words: string;
}

/** A product must have one of the values of each filter, and all the words of `q`. */
export type Sought = { readonly [Key in Facet | 'tag']?: readonly string[] | undefined } & {
  readonly q?: string | undefined;
  readonly sort: 'id' | 'status';
};

const folded = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

/** It is made from a view, so that it holds nothing that the view's reader may not see. */
export function listedAs(ref: string, view: RuntimeView): Listed {
  const { product, status, tests, assets, schema, semantics } = view;
  const { id, name, version, purpose, layer, tags = [] } = product;
  const [domain, owner] = [product.domain.name, product.owner.name];
  const count = (outcome: 'passed' | 'failed' | 'unknown'): number =>
    (tests.summary.blocking[outcome] ?? 0) + (tests.summary.degrading[outcome] ?? 0);
  const parts = [
    ...assets.map((each) => each.id),
    ...[...schema.columns, ...semantics.metrics].map(({ name }) => name),
  ];
  return {
    words: folded([ref, name, purpose, domain, layer, owner, ...tags, ...parts].join('\n')),
    summary: {
      ...{ ref, id, name, version, purpose, domain, layer, owner, tags },
      status: status.current,
      reason: status.reason,
      freshness: view.freshness.current.status,
      observed_at: schema.observed_at,
      tests: { passed: count('passed'), failed: count('failed'), unknown: count('unknown') },
      links: view.links,
    },
  };
}

export function sift(all: readonly Listed[], sought: Sought): Pick<ProductPage, 'products' | 'facets'> {
  const wanted = folded(sought.q ?? '').split(/\s+/);
  function filterOf(key: Facet | 'tag'): (product: ProductSummary) => boolean {
    const values = sought[key]?.map((value) => value.toLowerCase());
    return (product) =>
      values === undefined ||
      (key === 'tag' ? product.tags : [product[key]]).some((own) => own !== null && values.includes(own.toLowerCase()));
  }
  const found = all
    .filter(({ words }) => wanted.every((word) => words.includes(word)))
    .map(({ summary }) => summary)
    .filter(filterOf('tag'));
  const passing = (facets: readonly Facet[]): ProductSummary[] =>
    facets.reduce((left, facet) => left.filter(filterOf(facet)), found);
  function countsOf(facet: Facet): ProductPage['facets'][Facet] {
    const values = passing(FACETS.filter((other) => other !== facet)).flatMap((product) => product[facet] ?? []);
    return [...groupBy(values, (value) => value.toLowerCase())]
      .sort(([one], [other]) => (one < other ? -1 : 1))
      .map(([, alike]) => ({ value: alike[0], count: alike.length }));
  }
  const rank = ({ status }: ProductSummary): number => (sought.sort === 'status' ? BY_URGENCY.indexOf(status) : 0);
  return {
    products: passing(FACETS).toSorted((a, b) => rank(a) - rank(b) || (a.ref < b.ref ? -1 : 1)),
    facets: {
      status: countsOf('status'),
      domain: countsOf('domain'),
      layer: countsOf('layer'),
      owner: countsOf('owner'),
    },
  };
}
