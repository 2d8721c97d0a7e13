import { useState } from 'preact/hooks';
import type { TestDetail } from '../../src/core/model/http-api.js';
import { Badge } from '../parts/badge.js';
import { counted } from '../parts/format.js';
import { Empty } from '../parts/loaded.js';
import { Table } from '../parts/table.js';
import { Quiet, RunId, When } from '../parts/values.js';
import { ruleAnchor } from './anchors.js';
import { foundIn, HistoryChart } from './history-chart.js';

export const failuresOf = ({ history }: TestDetail): number =>
  history.filter(({ status }) => status === 'failed').length;

/** The chart's figures, for a keyboard, a finger or a screen reader. */
function Outcomes({ test }: { readonly test: TestDetail }) {
  if (test.history.length === 0) return <Empty>No check or load has judged it yet.</Empty>;
  return (
    <Table
      label={`History of ${test.id}`}
      rows={test.history.toReversed()}
      columns={[
        { name: 'When', cell: ({ at }) => <When at={at} /> },
        { name: 'By', cell: ({ run_id }) => (run_id === null ? 'Check' : ['Load ', <RunId key="id" of={run_id} />]) },
        { name: 'Outcome', cell: ({ status }) => <Badge word={status} /> },
        { name: 'Found', kind: 'long', cell: (outcome) => foundIn(outcome) || <Quiet>unknown</Quiet> },
      ]}
    />
  );
}

export function Rule({ test, isLinked }: { readonly test: TestDetail; readonly isLinked: boolean }) {
  const { id, asset, status, severity, reason, description, expected, history } = test;
  const [isOpen, setOpen] = useState(false);
  const earlier = status === 'passed' && failuresOf(test) > 0 && `Failed ${counted(failuresOf(test), 'time')} before.`;
  const words = [reason ?? (expected && `Must be ${expected}.`), description, earlier].filter(Boolean).join(' ');
  return (
    <details
      class={isLinked ? 'fold rule linked' : 'fold rule'}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary id={ruleAnchor(asset, id)}>
        <span class="about">
          <span class="row">
            <Badge word={status} />
            <code>{id}</code>
            <span class="quiet small">
              {asset && !id.startsWith(`${asset}.`) ? `${severity}, of ${asset}` : severity}
            </span>
          </span>
          {words && <span class={status === 'failed' ? undefined : 'quiet'}>{words}</span>}
        </span>
        <HistoryChart history={history} />
      </summary>
      {isOpen && <Outcomes test={test} />}
    </details>
  );
}
