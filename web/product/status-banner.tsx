import type { RuntimeView } from '../../src/core/model/runtime-view.js';
import type { Cause, Status } from '../../src/core/model/status.js';
import { Mark, toneOf } from '../parts/badge.js';
import { capitalised, counted } from '../parts/format.js';
import { Ago, Outward, ProductLink } from '../parts/values.js';
import { productAddress } from '../shell/place.js';
import { ruleAnchor } from './anchors.js';

/** Causes past these are folded. */
const FEW = 4;

const GATEWAY: Readonly<Record<Status, string>> = {
  blocked: 'Agents are refused.',
  retired: 'Agents are refused.',
  degraded: 'Agents are refused, unless a person accepts the risk.',
  deprecated: 'Agents that may read it get a notice.',
  unknown: 'Agents that may read it get a notice.',
  healthy: '',
};

function Lead({
  cause: { rule, dataset, upstream, run },
  view,
}: {
  readonly cause: Cause;
  readonly view: RuntimeView;
}) {
  const named = view.tests.current.filter(({ id }) => id === rule);
  const test = named.find(({ asset }) => asset === dataset) ?? named[0];
  if (upstream) return <a href={productAddress(upstream)}>Go to {upstream}</a>;
  if (run) return <a href="#runs">See the runs</a>;
  return test ? <a href={`#${ruleAnchor(test.asset, test.id)}`}>See the rule</a> : null;
}

function Causes({ of, view }: { readonly of: readonly Cause[]; readonly view: RuntimeView }) {
  if (of.length === 0) return null;
  return (
    <ul class="causes">
      {of.map((cause) => (
        <li key={cause.message}>
          {cause.message} <Lead cause={cause} view={view} />
        </li>
      ))}
    </ul>
  );
}

export function StatusBanner({ view }: { readonly view: RuntimeView }) {
  const { current, reason, causes = [], replacement } = view.status;
  const first = causes.find(({ message }) => reason.startsWith(message));
  const others = causes.filter((cause) => cause !== first);
  const incident = view.observability.incidents?.find(({ closed_at }) => closed_at === null);
  const isTrouble = current === 'blocked' || current === 'degraded';
  return (
    <section class="banner" aria-label="Status" data-status={current} data-tone={toneOf(current)}>
      <Mark tone={toneOf(current)} />
      <div>
        <div role="status">
          <h2>{capitalised(current)}</h2>
          <p>
            {reason} {first && <Lead cause={first} view={view} />}
          </p>
        </div>
        <Causes of={others.slice(0, FEW)} view={view} />
        {others.length > FEW && (
          <details class="more">
            <summary>{counted(others.length - FEW, 'more cause')}</summary>
            <Causes of={others.slice(FEW)} view={view} />
          </details>
        )}
        {isTrouble && view.status.causes === undefined && (
          <p>Its causes are for operators, and for those who may read it.</p>
        )}
        {replacement && (
          <p>
            Use {replacement.includes('://') ? <Outward to={replacement} /> : <ProductLink to={replacement} />} instead.
          </p>
        )}
      </div>
      <p class="aside">
        {GATEWAY[current]}{' '}
        {isTrouble && incident && (
          <a href="#incidents">
            Incident opened <Ago at={incident.opened_at} />
          </a>
        )}
      </p>
    </section>
  );
}
