import type { Policies } from '../../src/core/model/http-api.js';
import type { ViewConstraints } from '../../src/core/model/runtime-view.js';
import { number, spaced } from '../parts/format.js';
import { Table } from '../parts/table.js';
import { Quiet, Tags } from '../parts/values.js';

function termsOf(asks: ViewConstraints): string[] {
  const only = (name: string, list: readonly string[] | null) =>
    list && `${name}: ${list.length > 0 ? `only ${list.join(', ')}` : 'none'}`;
  const not = (name: string, list: readonly string[]) => list.length > 0 && `${name}: not ${list.join(', ')}`;
  const tokens = (most: number | null, per: string) => most !== null && `At most ${number(most)} tokens a ${per}`;
  return [
    only('Readers', asks.readers),
    asks.authentication && `Authentication: ${asks.authentication}`,
    only('Models', asks.allowed_models),
    not('Models', asks.denied_models),
    only('Use cases', asks.allowed_use_cases),
    not('Use cases', asks.denied_use_cases),
    tokens(asks.max_tokens_per_request, 'request'),
    tokens(asks.max_tokens_per_day, 'day'),
    asks.can_store !== null && `May ${asks.can_store ? '' : 'not '}store it`,
    asks.can_reason !== null && `May ${asks.can_reason ? '' : 'not '}reason over it`,
    asks.purpose && `Purpose: ${asks.purpose}`,
  ].filter((term) => typeof term === 'string');
}

export function Permissions({ policies: { assets, agent_permissions } }: { readonly policies: Policies }) {
  const { grants, denials = [], constraints } = agent_permissions;
  const asked = (asset: string) =>
    constraints ? (
      <Tags of={constraints.filter((each) => each.asset === asset).flatMap(termsOf)} />
    ) : (
      <Quiet>For operators</Quiet>
    );
  return (
    <>
      {assets.length > 0 && (
        <>
          <h3 class="part">What the gateway serves</h3>
          <Table
            label="What the gateway serves"
            rows={assets}
            columns={[
              { name: 'Asset', kind: 'long', cell: ({ asset }) => asset },
              { name: 'Served', cell: ({ is_served }) => (is_served ? 'Yes' : 'No') },
              {
                name: 'Constraints',
                kind: 'prose',
                cell: ({ asset, is_served, reason }) => (is_served ? asked(asset) : <Quiet>{reason}</Quiet>),
              },
            ]}
          />
        </>
      )}
      {grants.length > 0 && (
        <>
          <h3 class="part">Grants</h3>
          <Table
            label="Grants"
            rows={grants}
            columns={[
              { name: 'Principal', kind: 'long', cell: ({ principal }) => <code>{principal}</code> },
              { name: 'Highest risk', cell: ({ max_risk_tier }) => spaced(max_risk_tier) },
              {
                name: 'May now',
                kind: 'long',
                cell: ({ allowed_actions }) => <Tags of={allowed_actions} none="Nothing" />,
              },
              {
                name: 'With a person’s word',
                kind: 'prose',
                cell: (grant) => <Tags of={grant.approval_required_actions ?? []} none="Nothing more" />,
              },
            ]}
          />
        </>
      )}
      {denials.length > 0 && (
        <>
          <h3 class="part">Denials</h3>
          <Table
            label="Denials"
            rows={denials}
            columns={[
              { name: 'Principal', kind: 'long', cell: ({ principal }) => <code>{principal}</code> },
              {
                name: 'May not',
                kind: 'prose',
                cell: ({ actions }) => (actions ? <Tags of={actions} /> : 'Do anything'),
              },
            ]}
          />
        </>
      )}
    </>
  );
}
