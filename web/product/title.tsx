import type { RuntimeView } from '../../src/core/model/runtime-view.js';
import { addressOf } from '../shell/place.js';

export function ProductTitle({ product, view }: { readonly product: string; readonly view: RuntimeView }) {
  const { name, version, domain, layer, tags = [], purpose } = view.product;
  const filters = [['domain', domain.name], ['layer', layer], ...tags.map((tag) => ['tag', tag] as const)] as const;
  return (
    <div class="product-title">
      <div class="heading">
        <h1>{name || product}</h1>
        <code class="quiet">{[name && name !== product && product, version].filter(Boolean).join(' · ')}</code>
        <span class="tags">
          {filters.map(
            ([key, value]) =>
              value && (
                <a key={key + value} class="tag" href={addressOf('/', { [key]: value })}>
                  {key === 'tag' ? `#${value}` : `${key}: ${value}`}
                </a>
              ),
          )}
        </span>
        <a class="button" href={addressOf('/access', { product })}>
          May an agent read it?
        </a>
      </div>
      {purpose && (
        <p class="quiet clamp" title={purpose}>
          {purpose}
        </p>
      )}
    </div>
  );
}
