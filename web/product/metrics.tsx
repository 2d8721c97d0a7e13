import { useContext } from 'preact/hooks';
import type { ViewMetric } from '../../src/core/model/runtime-view.js';
import { Empty, ForOperators } from '../parts/loaded.js';
import { Table } from '../parts/table.js';
import { Viewer } from '../shell/viewer.js';
import { Section } from './section.js';

export function Metrics({ metrics }: { readonly metrics: readonly ViewMetric[] }) {
  const { isOperator } = useContext(Viewer);
  return (
    <Section id="metrics">
      {metrics.length > 0 && (
        <Table
          label="Metrics that the contract defines"
          rows={metrics}
          columns={[
            { name: 'Metric', kind: 'long', cell: ({ name }) => <strong>{name}</strong> },
            { name: 'Definition', kind: 'long', cell: ({ expression }) => <code>{expression}</code> },
            { name: 'Dataset', kind: 'long', cell: ({ asset }) => asset },
            { name: 'Description', kind: 'prose', cell: ({ description }) => description },
          ]}
        />
      )}
      {isOperator ? (
        metrics.length === 0 && <Empty>The contract defines no metrics.</Empty>
      ) : (
        <ForOperators what="Metrics of data that you may not read are" />
      )}
    </Section>
  );
}
