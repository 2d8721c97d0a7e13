import type { ProductSummary } from '../../src/core/model/http-api.js';
import { Badge } from '../parts/badge.js';
import { number } from '../parts/format.js';
import { Ago, Quiet } from '../parts/values.js';
import { productAddress } from '../shell/place.js';

function Rules({ tests: { passed, failed, unknown } }: Pick<ProductSummary, 'tests'>) {
  if (failed > 0) return <strong data-tone="bad">{number(failed)} failed</strong>;
  if (unknown > 0) return <Quiet>{number(unknown)} unknown</Quiet>;
  return passed > 0 ? `${number(passed)} passed` : <Quiet>None</Quiet>;
}

function Row({ product }: { readonly product: ProductSummary }) {
  const { ref, name, status, reason, purpose, domain, layer, owner, observed_at, freshness } = product;
  return (
    <tr>
      <td>
        <Badge word={status} />
      </td>
      <th scope="row">
        <span class="clamp">
          <a href={productAddress(ref)}>{name || ref}</a> {name && name !== ref && <code class="quiet">{ref}</code>}
        </span>
        {status === 'healthy' ? <span class="clamp quiet">{purpose}</span> : <span class="clamp">{reason}</span>}
        <span class="clamp quiet narrow-only">{[domain, layer, owner].filter(Boolean).join(' · ')}</span>
      </th>
      {[domain, layer, owner].map((value, index) => (
        <td key={index} class="wide-only brief" title={value ?? undefined}>
          {value ?? <Quiet>–</Quiet>}
        </td>
      ))}
      <td class="wide-only">
        <Rules tests={product.tests} />
      </td>
      <td class="wide-only">
        {observed_at ? <Ago at={observed_at} /> : <Quiet>Unknown</Quiet>}
        {freshness === 'stale' && <strong data-tone="warn"> · stale</strong>}
      </td>
    </tr>
  );
}

export function ProductList({ products }: { readonly products: readonly ProductSummary[] }) {
  return (
    <table class="products" aria-label="Products">
      <thead>
        <tr>
          {['Status', 'Product', 'Domain', 'Layer', 'Owner', 'Rules', 'Checked'].map((name, index) => (
            <th key={name} scope="col" class={index > 1 ? 'wide-only' : undefined}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {products.map((product) => (
          <Row key={product.ref} product={product} />
        ))}
      </tbody>
    </table>
  );
}
