import type { ViewIncident } from '../../src/core/model/runtime-view.js';
import { Badge } from '../parts/badge.js';
import { span } from '../parts/format.js';
import { Empty, ForOperators } from '../parts/loaded.js';
import { Table } from '../parts/table.js';
import { When } from '../parts/values.js';
import { Section } from './section.js';

function Course({ incident: { changes, untold } }: { readonly incident: ViewIncident }) {
  return (
    <ol class="course">
      {changes.map(({ at, status, reason }) => (
        <li key={at + status}>
          <When at={at} /> <Badge word={status} /> {reason}
        </li>
      ))}
      {untold.length > 0 && <li data-tone="warn">Not yet told: {untold.join(', ')}</li>}
    </ol>
  );
}

function IncidentTable({ incidents }: { readonly incidents: readonly ViewIncident[] }) {
  if (incidents.length === 0) return <Empty>No incident is recorded.</Empty>;
  return (
    <Table
      label="Incidents, newest first"
      rows={incidents}
      keyOf={({ id }) => id}
      columns={[
        { name: 'Number', cell: ({ id }) => <span title={id}>{id.split('/').at(-1)}</span> },
        {
          name: 'State',
          cell: ({ opened_at, closed_at }) =>
            closed_at === null ? (
              <strong>Open</strong>
            ) : (
              `Closed after ${span((Date.parse(closed_at) - Date.parse(opened_at)) / 1000)}`
            ),
        },
        { name: 'What happened', kind: 'prose', cell: (incident) => <Course incident={incident} /> },
      ]}
    />
  );
}

export function Incidents({ incidents }: { readonly incidents: readonly ViewIncident[] | undefined }) {
  return (
    <Section id="incidents">
      {incidents ? <IncidentTable incidents={incidents} /> : <ForOperators what="Incidents are" />}
    </Section>
  );
}
