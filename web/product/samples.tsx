import { useContext } from 'preact/hooks';
import type { Tests } from '../../src/core/model/http-api.js';
import type { Sample } from '../../src/core/model/results.js';
import type { Live } from '../live/use-live.js';
import { Empty, ForOperators, Loaded } from '../parts/loaded.js';
import { Table } from '../parts/table.js';
import { Quiet } from '../parts/values.js';
import { Viewer } from '../shell/viewer.js';
import { ruleAnchor } from './anchors.js';
import { Section } from './section.js';

const placeOf = ({ file, row, key, line }: Sample): string =>
  [file, row === null ? key : `row ${row}`, line !== undefined && `line ${line}`].filter(Boolean).join(', ');

function SampleTable({ tests }: Pick<Tests, 'tests'>) {
  const rows = tests.flatMap((test) => test.samples.map((sample) => ({ test, sample })));
  if (rows.length === 0) {
    if (tests.some(({ status }) => status === 'failed')) return <Empty>The rules that failed left no samples.</Empty>;
    const isJudged = tests.some(({ status }) => status === 'passed');
    return (
      <Empty>{isJudged ? 'No rule failed when it was last judged.' : 'Unknown, since no rule has been judged.'}</Empty>
    );
  }
  return (
    <Table
      label="Rows that broke a rule"
      rows={rows}
      columns={[
        {
          name: 'Rule',
          kind: 'long',
          cell: ({ test }) => <a href={`#${ruleAnchor(test.asset, test.id)}`}>{test.id}</a>,
        },
        { name: 'Where', kind: 'long', cell: ({ sample }) => placeOf(sample) },
        { name: 'Column', kind: 'long', cell: ({ sample }) => <code>{sample.column}</code> },
        {
          name: 'Value',
          kind: 'long',
          cell: ({ sample: { column, value } }) =>
            value === null ? column && <Quiet>null</Quiet> : <code class="culprit">{value}</code>,
        },
        { name: 'Problem', kind: 'prose', cell: ({ sample }) => sample.message },
      ]}
    />
  );
}

export function Samples({ live }: { readonly live: Live<Tests> }) {
  const { isOperator } = useContext(Viewer);
  return (
    <Section id="samples" note={isOperator && 'Sensitive values are masked'}>
      {isOperator ? (
        <Loaded live={live}>{({ tests }) => <SampleTable tests={tests} />}</Loaded>
      ) : (
        <ForOperators what="Failing samples are" />
      )}
    </Section>
  );
}
