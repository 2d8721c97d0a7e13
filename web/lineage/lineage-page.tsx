import type { Lineage, ProductPage } from '../../src/core/model/http-api.js';
import { chosen, Filters, STATUSES, sought } from '../catalog/filters.js';
import { NothingFound } from '../catalog/nothing-found.js';
import { routeOf } from '../live/ask.js';
import { useStore } from '../live/store.js';
import { useLive } from '../live/use-live.js';
import { Badge } from '../parts/badge.js';
import { counted } from '../parts/format.js';
import { Loaded } from '../parts/loaded.js';
import { ProductLink } from '../parts/values.js';
import { addressOf, go, hereWith, place } from '../shell/place.js';
import { useTitle } from '../shell/title.js';
import { LineageGraph } from './graph.js';

const MOST = 200;

function Focus({ product }: { readonly product: string }) {
  return (
    <div class="filters">
      <span>
        Around <ProductLink to={product} />
      </span>
      <select
        aria-label="Direction"
        value={chosen('direction')[0] ?? ''}
        onChange={({ currentTarget }) => go(hereWith({ direction: currentTarget.value }))}
      >
        <option value="">Both ways</option>
        <option value="up">What it reads</option>
        <option value="down">What reads it</option>
      </select>
      <a href="/lineage">Show all products</a>
    </div>
  );
}

export function LineagePage() {
  useStore(place);
  useTitle('Lineage');
  const [focus] = chosen('focus');
  const isZoomedOut = chosen('zoom').includes('out');
  const route = focus
    ? addressOf(routeOf(focus, 'lineage'), { direction: chosen('direction'), limit: String(MOST) })
    : addressOf('/lineage', { ...sought(), limit: String(MOST) });
  const live = useLive<Lineage>(route, { hasStatus: true });
  const found = useLive<ProductPage>(focus ? null : addressOf('/products', { ...sought(), limit: '1' }));
  return (
    <>
      <div class="heading">
        <h1>Lineage</h1>
        <p class="quiet" role="status">
          {live.value && `${counted(live.value.nodes.length, 'product')}. Data flows from left to right.`}
        </p>
      </div>
      {focus ? (
        <Focus product={focus} />
      ) : (
        <Filters facets={found.value?.facets} menus={['status', 'domain', 'layer', 'owner']} />
      )}
      <Loaded live={live}>
        {(lineage) =>
          lineage.nodes.length === 0 ? (
            <NothingFound />
          ) : (
            <div class="card whole-graph">
              <div class="legend">
                <ul class="row" aria-label="Legend">
                  {STATUSES.map((status) => (
                    <li key={status}>
                      <Badge word={status} />
                    </li>
                  ))}
                </ul>
                <label class="check">
                  <input
                    type="checkbox"
                    checked={isZoomedOut}
                    onChange={() => go(hereWith({ zoom: isZoomedOut ? null : 'out' }), 'replace')}
                  />
                  Zoom out
                </label>
              </div>
              {lineage.is_cut && (
                <p class="withheld">
                  {lineage.nodes.length >= MOST
                    ? `The graph is cut at ${MOST} products, ${focus ? 'the nearest' : 'the troubled'} first. Narrow it to see the others.`
                    : 'The graph is cut: it shows what matches, and only its direct neighbours.'}
                </p>
              )}
              <LineageGraph lineage={lineage} focus={focus} isZoomedOut={isZoomedOut} />
            </div>
          )
        }
      </Loaded>
    </>
  );
}
