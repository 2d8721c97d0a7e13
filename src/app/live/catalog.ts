// The list of products, and the graph between them.
import type { Lineage, ProductPage } from '../../core/model/http-api.js';
import { remember } from '../../core/model/remember.js';
import type { RuntimeView } from '../../core/model/runtime-view.js';
import { type Extent, graphAround } from '../../core/status/graph.js';
import { type Listed, listedAs, type Sought, sift } from '../../core/status/listing.js';
import { nameOf } from '../../core/status/view/view.js';
import { find, type Look, seek } from './look.js';

/** A view changes when its product's ref does, since its links hold that. */
const listings = remember((_: RuntimeView): { listed?: Listed } => ({}));

export function listProducts(look: Look, sought: Sought): Pick<ProductPage, 'products' | 'facets'> {
  const all = look.snapshot.all().flatMap((standing) => {
    const view = look.viewOf(standing);
    if (view === undefined) return [];
    const kept = listings(view);
    kept.listed ??= listedAs(nameOf(standing, look.snapshot), view);
    return [kept.listed];
  });
  return sift(all, sought);
}

const around = (refs: readonly string[], look: Look, extent: Extent): Lineage =>
  graphAround(refs, (ref) => seek(ref, look)?.view, extent);

export function lineageOf(ref: string, look: Look, extent: Extent): Lineage {
  return around([nameOf(find(ref, look).standing, look.snapshot)], look, extent);
}

/** Where there is no room for all, the products that are in trouble come first. */
export function lineageAmong(look: Look, sought: Omit<Sought, 'sort'>, extent: Extent): Lineage {
  const refs = listProducts(look, { ...sought, sort: 'status' }).products.map(({ ref }) => ref);
  return around(refs, look, extent);
}
