import { useLayoutEffect } from 'preact/hooks';
import type { ProductPage } from '../../src/core/model/http-api.js';
import { useStore } from '../live/store.js';
import { useLive } from '../live/use-live.js';
import { counted } from '../parts/format.js';
import { Loaded } from '../parts/loaded.js';
import { Pager, pageIn } from '../parts/pager.js';
import { addressOf, place } from '../shell/place.js';
import { useTitle } from '../shell/title.js';
import { Filters, sought } from './filters.js';
import { NothingFound } from './nothing-found.js';
import { ProductList } from './product-list.js';
import { StatusTiles } from './status-tiles.js';

const SIZE = 50;

export function CatalogPage() {
  useStore(place);
  useTitle('Catalog');
  const number = pageIn('page');
  useLayoutEffect(() => void scrollTo(0, 0), [number]);
  const page = { sort: 'status', limit: String(SIZE), offset: String((number - 1) * SIZE) };
  const live = useLive<ProductPage>(addressOf('/products', { ...sought(), ...page }), { hasStatus: true });
  return (
    <>
      <div class="heading">
        <h1>Catalog</h1>
        <p class="quiet" role="status">
          {live.value && counted(live.value.total, 'product')}
        </p>
      </div>
      <StatusTiles counts={live.value?.facets.status} />
      <Filters facets={live.value?.facets} menus={['domain', 'layer', 'owner']} />
      <Loaded live={live}>
        {({ products, total }) =>
          total === 0 ? (
            <NothingFound />
          ) : (
            <div class="card">
              {products.length > 0 && <ProductList products={products} />}
              <Pager noun="products" queryKey="page" size={SIZE} total={total} />
            </div>
          )
        }
      </Loaded>
    </>
  );
}
