import { isFiltered } from './filters.js';

export function NothingFound() {
  return isFiltered() ? (
    <div class="card blank">
      <h2>No product matches</h2>
      <p class="quiet">Try fewer words, or clear the filters.</p>
    </div>
  ) : (
    <div class="card blank">
      <h2>No products to show yet</h2>
      <p class="quiet">A product appears here once its contract is committed and promoted in this environment.</p>
      <pre>{'fluid promote contracts/\nfluid check --record contracts/orders.yaml'}</pre>
      <p class="quiet">
        Or run <code>fluid demo</code> to look around with three made-up ones.
      </p>
    </div>
  );
}
