import { useContext } from 'preact/hooks';
import type { RejectedRow, RejectedRows } from '../../src/core/model/http-api.js';
import type { Live } from '../live/use-live.js';
import { counted, number } from '../parts/format.js';
import { Empty, ForOperators, Loaded } from '../parts/loaded.js';
import { type Column, Table } from '../parts/table.js';
import { Quiet, RunId, When } from '../parts/values.js';
import { Viewer } from '../shell/viewer.js';
import { Section } from './section.js';

function valueColumn(name: string): Column<RejectedRow> {
  return {
    name,
    cell({ record, columns }) {
      const value = Object.hasOwn(record, name) ? record[name] : undefined;
      return (
        <code class={columns.includes(name) ? 'datum culprit' : 'datum'} title={value ?? undefined}>
          {value === null ? <Quiet>null</Quiet> : value}
        </code>
      );
    },
  };
}

function OfAsset({ asset, rows }: { readonly asset: string; readonly rows: readonly RejectedRow[] }) {
  const names = new Set(rows.flatMap(({ record }) => Object.keys(record)));
  return (
    <Table
      label={`Rejected rows of ${asset}`}
      rows={rows}
      keyOf={({ id }) => id}
      columns={[
        { name: 'When', cell: ({ timestamp }) => <When at={timestamp} /> },
        { name: 'Why', kind: 'prose', cell: ({ reason }) => reason },
        ...[...names].map(valueColumn),
        { name: 'Run', cell: ({ run_id }) => <RunId of={run_id} /> },
      ]}
    />
  );
}

function Waiting({ rows, total, warnings }: RejectedRows) {
  const assets = [...new Set(rows.map(({ asset }) => asset))];
  return (
    <>
      {warnings.map((warning) => (
        <p key={warning} class="fault">
          {warning}
        </p>
      ))}
      {total === 0 && warnings.length === 0 && <Empty>No rejected row waits for a replay.</Empty>}
      {assets.map((asset) => (
        <div key={asset}>
          {assets.length > 1 && <h3 class="part">{asset}</h3>}
          <OfAsset asset={asset} rows={rows.filter((row) => row.asset === asset)} />
        </div>
      ))}
    </>
  );
}

function noteOn({ rows, total }: RejectedRows): string {
  if (total === 0) return '';
  return `${counted(total, 'row')} in the DLQ${rows.length < total ? `, of which the newest ${number(rows.length)} are here` : ''}`;
}

export function Rejected({ live }: { readonly live: Live<RejectedRows> }) {
  const { isOperator } = useContext(Viewer);
  return (
    <Section id="rejected" note={live.value && noteOn(live.value)}>
      {isOperator ? (
        <Loaded live={live}>{(rejected) => <Waiting {...rejected} />}</Loaded>
      ) : (
        <ForOperators what="Rejected rows are" />
      )}
    </Section>
  );
}
