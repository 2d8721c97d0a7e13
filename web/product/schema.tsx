import { useContext } from 'preact/hooks';
import type { RuntimeView, ViewAsset, ViewColumn } from '../../src/core/model/runtime-view.js';
import { Badge } from '../parts/badge.js';
import { counted } from '../parts/format.js';
import { Empty, ForOperators } from '../parts/loaded.js';
import { Table } from '../parts/table.js';
import { Quiet } from '../parts/values.js';
import { Viewer } from '../shell/viewer.js';
import { Section } from './section.js';

/** More datasets than this start folded, but for the first. */
const MOST_OPEN = 2;

function Notes({ column, view }: { readonly column: ViewColumn; readonly view: RuntimeView }) {
  const { name, asset, nullable, declared, observed } = column;
  const mask = view.governance.effective.masking?.find((each) => each.asset === asset && each.column === name);
  const isFailing = view.tests.current.some(
    (test) => test.status === 'failed' && test.asset === asset && test.columns?.includes(name),
  );
  return (
    <span class="tags">
      {!nullable && <Quiet>required</Quiet>}
      {mask && <span class="tag">{mask.shown_as}</span>}
      {declared === false && <span class="tag">not in the contract</span>}
      {observed === false && <Badge word="missing" />}
      {isFailing && <Badge word="failing" tone="bad" />}
    </span>
  );
}

function Dataset({
  asset,
  view,
  isOpen,
}: {
  readonly asset: ViewAsset;
  readonly view: RuntimeView;
  readonly isOpen: boolean;
}) {
  const columns = view.schema.columns.filter((column) => column.asset === asset.id);
  const size = [counted(columns.length, 'column'), typeof asset.rows === 'number' && counted(asset.rows, 'row')];
  return (
    <details class="fold" open={isOpen}>
      <summary>
        <strong>{asset.id}</strong>
        <Quiet>{size.filter(Boolean).join(' · ')}</Quiet>
        {view.tests.current.some((test) => test.status === 'failed' && test.asset === asset.id) && (
          <Badge word="failing" tone="bad" />
        )}
        {asset.status !== 'available' && <Badge word={asset.status} />}
        {asset.ref && asset.ref !== asset.id && <code class="quiet">{asset.ref}</code>}
      </summary>
      {columns.length === 0 ? (
        <Empty>No columns are known.</Empty>
      ) : (
        <Table
          label={`Columns of ${asset.id}`}
          rows={columns}
          columns={[
            { name: 'Column', kind: 'long', cell: ({ name }) => <code>{name}</code> },
            { name: 'Type', kind: 'long', cell: ({ type }) => <code class="quiet">{type}</code> },
            { name: 'Notes', cell: (column) => <Notes column={column} view={view} /> },
          ]}
        />
      )}
    </details>
  );
}

export function Schema({ view }: { readonly view: RuntimeView }) {
  const { isOperator } = useContext(Viewer);
  const { assets } = view;
  return (
    <Section id="schema" note={assets.length > 1 && counted(assets.length, 'dataset')}>
      {assets.map((asset, index) => (
        <Dataset key={asset.id} asset={asset} view={view} isOpen={index === 0 || assets.length <= MOST_OPEN} />
      ))}
      {isOperator ? (
        assets.length === 0 && <Empty>The contract has no datasets.</Empty>
      ) : (
        <ForOperators what="Datasets and columns that you may not read are" />
      )}
    </Section>
  );
}
