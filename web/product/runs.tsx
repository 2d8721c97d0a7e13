import { useContext } from 'preact/hooks';
import type { RunPage, RunSummary } from '../../src/core/model/http-api.js';
import type { Live } from '../live/use-live.js';
import { Badge } from '../parts/badge.js';
import { counted, spaced, span } from '../parts/format.js';
import { Empty, ForOperators, Loaded } from '../parts/loaded.js';
import { Pager } from '../parts/pager.js';
import { Table } from '../parts/table.js';
import { Count, Quiet, RunId, When } from '../parts/values.js';
import { Viewer } from '../shell/viewer.js';
import { RunsChart } from './runs-chart.js';
import { Section } from './section.js';

export const RUNS_A_PAGE = 10;

function Notes({ run: { error, error_code, failed_rules, warnings } }: { readonly run: RunSummary }) {
  const broken = failed_rules?.length ? `Rows broke ${failed_rules.join(', ')}.` : null;
  return (
    <>
      {error ?? error_code} <Quiet>{[broken, ...(warnings ?? [])].filter(Boolean).join(' ')}</Quiet>
    </>
  );
}

function RunTable({ runs, hasCounts }: { readonly runs: readonly RunSummary[]; readonly hasCounts: boolean }) {
  return (
    <Table
      label="Runs, newest first"
      rows={runs}
      keyOf={({ run_id }) => run_id}
      columns={[
        { name: 'Started', cell: ({ started_at }) => <When at={started_at} /> },
        { name: 'State', cell: ({ state }) => <Badge word={state} /> },
        {
          name: 'Build',
          kind: 'long',
          cell: ({ build_id, kind }) => (kind === 'load' ? build_id : `${build_id} (${spaced(kind)})`),
        },
        { name: 'Run', cell: ({ run_id }) => <RunId of={run_id} /> },
        {
          name: 'Took',
          kind: 'figure',
          cell: ({ duration_seconds: took }) => (took === null ? <Quiet>unknown</Quiet> : span(took)),
        },
        hasCounts && { name: 'Read', kind: 'figure', cell: (run) => <Count of={run.records_read} /> },
        hasCounts && { name: 'Landed', kind: 'figure', cell: (run) => <Count of={run.records_landed} /> },
        hasCounts && { name: 'Rejected', kind: 'figure', cell: (run) => <Count of={run.records_rejected} /> },
        { name: 'Notes', kind: 'prose', cell: (run) => <Notes run={run} /> },
      ]}
    />
  );
}

export function Runs({ live }: { readonly live: Live<RunPage> }) {
  const { isOperator } = useContext(Viewer);
  return (
    <Section id="runs" note={live.value?.total ? counted(live.value.total, 'run') : null}>
      <Loaded live={live}>
        {({ runs, total }) => (
          <>
            {isOperator && total === 0 && (
              <Empty>
                No run is recorded. <code>fluid apply</code> runs a contract’s builds.
              </Empty>
            )}
            {isOperator && runs.length > 0 && <RunsChart runs={runs} />}
            {runs.length > 0 && <RunTable runs={runs} hasCounts={isOperator} />}
            <Pager noun="runs" queryKey="runs" size={RUNS_A_PAGE} total={total} hash="#runs" />
          </>
        )}
      </Loaded>
      {!isOperator && <ForOperators what="Counts of rows, and runs of products that you may not read, are" />}
    </Section>
  );
}
