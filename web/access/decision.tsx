import { useLayoutEffect, useRef } from 'preact/hooks';
import type { AccessDecision, AssetDecision, Objection } from '../../src/core/model/http-api.js';
import { routeOf } from '../live/ask.js';
import { useLive } from '../live/use-live.js';
import { Badge, Mark, toneOf } from '../parts/badge.js';
import { spaced } from '../parts/format.js';
import { Loaded } from '../parts/loaded.js';
import { Table } from '../parts/table.js';
import { Fact, ProductLink, Quiet, Tags } from '../parts/values.js';
import { bodyOf, type Question } from './question.js';

const Reasons = ({ of }: { readonly of: readonly Objection[] }) => (
  <ul class="causes">
    {of.map(({ reason, message }) => (
      <li key={message}>
        {message} <code class="quiet">{reason}</code>
      </li>
    ))}
  </ul>
);

function Asset({ of: { asset, decision, columns, reasons, is_row_filtered } }: { readonly of: AssetDecision }) {
  return (
    <div class="card">
      <div class="card-head">
        <h3>{asset}</h3>
        <Badge word={decision === 'allow' ? 'allowed' : 'denied'} tone={toneOf(decision)} />
        {is_row_filtered && <Quiet>It sees only some of the rows.</Quiet>}
        {reasons.length > 0 && <Tags of={[...new Set(reasons.map(({ reason }) => reason))]} />}
      </div>
      {columns.length > 0 && (
        <Table
          label={`Columns of ${asset}`}
          rows={columns}
          columns={[
            { name: 'Column', kind: 'long', cell: ({ name }) => <code>{name}</code> },
            {
              name: 'Seen as',
              cell: ({ shown_as }) =>
                shown_as === 'clear' ? (
                  'clear'
                ) : (
                  <Badge word={shown_as} tone={shown_as === 'denied' ? 'bad' : 'warn'} />
                ),
            },
          ]}
        />
      )}
    </div>
  );
}

function Verdict({ product, answer }: { readonly product: string; readonly answer: AccessDecision }) {
  const { decision, action, risk_tier, reasons, status, caller, assets } = answer;
  const isAllowed = decision === 'allow';
  // On a phone it stands below the form.
  const banner = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void banner.current?.scrollIntoView({ block: 'nearest' }), []);
  return (
    <>
      <div ref={banner} class="banner" data-tone={toneOf(decision)} data-decision={decision}>
        <Mark tone={toneOf(decision)} />
        <div>
          <h2>{isAllowed ? 'Allowed' : 'Denied'}</h2>
          <p>
            The gateway would {isAllowed ? 'allow' : 'refuse'} <code>{action}</code> on <ProductLink to={product} />{' '}
            now.
          </p>
          {reasons.length > 0 && <Reasons of={reasons} />}
        </div>
      </div>
      <dl class="card facts">
        <Fact name="Product">
          <Badge word={status.current} />
        </Fact>
        <Fact name="Risk tier">{spaced(risk_tier)}</Fact>
        <Fact name="Model">{caller.model ?? <Quiet>Not named</Quiet>}</Fact>
        <Fact name="Use case">{caller.use_case ?? <Quiet>Not named</Quiet>}</Fact>
        <Fact name="Principals">
          <Tags of={caller.principals} />
        </Fact>
        <Fact name="Vouched for by">{caller.auth_kind === 'none' ? <Quiet>Nobody</Quiet> : caller.auth_kind}</Fact>
        <Fact name="Approved">
          <Tags of={caller.approved_actions} none="Nothing" />
        </Fact>
        <Fact name="Degraded data">{caller.accept_degraded ? 'Accepted' : <Quiet>Not accepted</Quiet>}</Fact>
      </dl>
      {assets.map((asset) => (
        <Asset key={asset.asset} of={asset} />
      ))}
    </>
  );
}

export function Decision({ asked }: { readonly asked: Question }) {
  const live = useLive<AccessDecision>(routeOf(asked.product, 'decide'), { body: bodyOf(asked), hasStatus: true });
  return <Loaded live={live}>{(answer) => <Verdict product={asked.product} answer={answer} />}</Loaded>;
}
