import { useContext } from 'preact/hooks';
import type {
  Accesses,
  Lineage,
  Policies,
  RejectedRows,
  Revisions,
  RunPage,
  Tests,
} from '../../src/core/model/http-api.js';
import type { RuntimeView } from '../../src/core/model/runtime-view.js';
import { routeOf } from '../live/ask.js';
import { isSettled, useLive } from '../live/use-live.js';
import { capitalised } from '../parts/format.js';
import { Loaded } from '../parts/loaded.js';
import { pageIn } from '../parts/pager.js';
import { addressOf } from '../shell/place.js';
import { useTitle } from '../shell/title.js';
import { Viewer } from '../shell/viewer.js';
import { useScrollToAnchor } from './anchors.js';
import { Incidents } from './incidents.js';
import { KeyFacts } from './key-facts.js';
import { Metrics } from './metrics.js';
import { Neighbours } from './neighbours.js';
import { Policy } from './policy.js';
import { Rejected } from './rejected.js';
import { RevisionList } from './revisions.js';
import { Rules } from './rules.js';
import { RUNS_A_PAGE, Runs } from './runs.js';
import { Samples } from './samples.js';
import { Schema } from './schema.js';
import { SectionLinks } from './section.js';
import { StatusBanner } from './status-banner.js';
import { ProductTitle } from './title.js';

function Sections({ product, view }: { readonly product: string; readonly view: RuntimeView }) {
  const { isOperator } = useContext(Viewer);
  const forOperators = (rest: string): string | null => (isOperator ? routeOf(product, rest) : null);
  const tests = useLive<Tests>(routeOf(product, 'tests'));
  const runs = useLive<RunPage>(
    routeOf(product, `runs?limit=${RUNS_A_PAGE}&offset=${(pageIn('runs') - 1) * RUNS_A_PAGE}`),
  );
  const policies = useLive<Policies>(routeOf(product, 'policies'));
  const lineage = useLive<Lineage>(routeOf(product, 'lineage?depth=2&limit=40'));
  // The server reads the DLQ's files for this, and only a run changes them.
  const lastRun = JSON.stringify(view.observability.run_history);
  const rejected = useLive<RejectedRows>(forOperators('rejected'), { lastsFor: 60_000, edition: lastRun });
  const revisions = useLive<Revisions>(forOperators('revisions'));
  const accesses = useLive<Accesses>(forOperators('accesses?limit=20'));
  useScrollToAnchor(
    [tests, runs, policies, lineage, ...(isOperator ? [rejected, revisions, accesses] : [])].every(isSettled),
  );
  return (
    <>
      <SectionLinks />
      <div class="beside">
        <Schema view={view} />
        <Rules live={tests} />
      </div>
      <Samples live={tests} />
      <Incidents incidents={view.observability.incidents} />
      <Runs live={runs} />
      <Rejected live={rejected} />
      <RevisionList product={product} view={view} live={revisions} />
      <Metrics metrics={view.semantics.metrics} />
      <Policy product={product} live={policies} accesses={accesses} />
      <Neighbours product={product} live={lineage} />
    </>
  );
}

export function ProductDetails({ product }: { readonly product: string }) {
  const live = useLive<RuntimeView>(routeOf(product, 'contract-view'), { hasStatus: true });
  const status = live.value?.status.current;
  useTitle(live.value?.product.name || product, status && status !== 'healthy' ? capitalised(status) : '');

  if (live.failure?.status === 404)
    return (
      <div class="card blank">
        <h1>No such product</h1>
        <p>{live.failure.detail}</p>
        <a href={addressOf('/', { q: product })}>Search the catalog</a>
      </div>
    );
  return (
    <Loaded live={live}>
      {(view) => (
        <>
          <ProductTitle product={product} view={view} />
          <StatusBanner view={view} />
          <KeyFacts view={view} />
          <Sections product={product} view={view} />
        </>
      )}
    </Loaded>
  );
}
