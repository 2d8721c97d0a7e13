import type { Policies } from '../../src/core/model/http-api.js';
import { capitalised, counted, period } from '../parts/format.js';
import { Fact, ProductLink, Quiet, Tags } from '../parts/values.js';

export function Governance({ policies: { governance, agent_permissions } }: { readonly policies: Policies }) {
  const { classifications, inherited_classifications: inherited, access, masking, retention, audit } = governance;
  const filtered = governance.row_filtered_assets;
  const withheld = <Quiet>For operators</Quiet>;
  return (
    <dl class="facts">
      <Fact name="Classifications">
        <Tags of={classifications} none="None stated" />
        {inherited?.map(({ classification, from }) => (
          <small key={classification + from}>
            {classification} is inherited from <ProductLink to={from} />
          </small>
        ))}
      </Fact>
      <Fact name="Default access">
        {capitalised(access.default)}
        <small>Without a grant, a query is now {agent_permissions.default === 'allow' ? 'allowed' : 'denied'}</small>
        <small>{access.allowed_roles.length > 0 && `Roles: ${access.allowed_roles.join(', ')}`}</small>
      </Fact>
      <Fact name="Masking">
        {masking ? (
          <Tags of={masking.map(({ asset, column, shown_as }) => `${asset}.${column}: ${shown_as}`)} />
        ) : (
          withheld
        )}
      </Fact>
      <Fact name="Row filters">{filtered ? <Tags of={filtered} /> : withheld}</Fact>
      <Fact name="Retention">
        {retention?.data ? period(retention.data) : <Quiet>None stated</Quiet>}
        <small>
          {typeof retention?.by_agents_days === 'number' && `By agents: ${counted(retention.by_agents_days, 'day')}`}
        </small>
      </Fact>
      <Fact name="Audit">
        {audit.required ? 'Required' : <Quiet>Not required</Quiet>}
        <small>{audit.events.join(', ')}</small>
      </Fact>
    </dl>
  );
}
