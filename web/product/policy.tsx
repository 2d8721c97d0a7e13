import { useContext } from 'preact/hooks';
import type { Accesses, Policies } from '../../src/core/model/http-api.js';
import type { Live } from '../live/use-live.js';
import { Badge } from '../parts/badge.js';
import { Empty, ForOperators, Loaded } from '../parts/loaded.js';
import { Table } from '../parts/table.js';
import { Count, Quiet, When } from '../parts/values.js';
import { addressOf } from '../shell/place.js';
import { Viewer } from '../shell/viewer.js';
import { Governance } from './governance.js';
import { Permissions } from './permissions.js';
import { Section } from './section.js';

function AgentCalls({ accesses }: Accesses) {
  if (accesses.length === 0) return <Empty>No call is in the audit of the last 7 days.</Empty>;
  const named = (name: string | null) => name ?? <Quiet>not named</Quiet>;
  return (
    <Table
      label="Recent calls of agents"
      rows={accesses}
      columns={[
        { name: 'When', cell: ({ timestamp_utc }) => <When at={timestamp_utc} /> },
        { name: 'Decision', cell: ({ payload }) => <Badge word={payload.decision} /> },
        {
          name: 'Call',
          kind: 'long',
          cell: ({ payload }) => [payload.tool, payload.exposeId].filter(Boolean).join(' of '),
        },
        { name: 'Principal', kind: 'long', cell: ({ payload }) => named(payload.principal) },
        { name: 'Model', kind: 'long', cell: ({ payload }) => named(payload.modelId) },
        { name: 'Use case', kind: 'long', cell: ({ payload }) => named(payload.useCase) },
        { name: 'Rows', kind: 'figure', cell: ({ payload }) => <Count of={payload.rows} /> },
        { name: 'Reason', kind: 'long', cell: ({ payload }) => payload.reason },
      ]}
    />
  );
}

interface Props {
  readonly product: string;
  readonly live: Live<Policies>;
  readonly accesses: Live<Accesses>;
}

export function Policy({ product, live, accesses }: Props) {
  const { isOperator } = useContext(Viewer);
  return (
    <Section id="policy" note={<a href={addressOf('/access', { product })}>Try it for one agent</a>}>
      <Loaded live={live}>
        {(policies) => (
          <>
            <Governance policies={policies} />
            <Permissions policies={policies} />
          </>
        )}
      </Loaded>
      {isOperator ? (
        <>
          <h3 class="part">Recent calls of agents</h3>
          <Loaded live={accesses}>{(calls) => <AgentCalls {...calls} />}</Loaded>
        </>
      ) : (
        <ForOperators what="Others’ grants, denials and the calls of agents are" />
      )}
    </Section>
  );
}
