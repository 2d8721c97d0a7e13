import { useContext, useRef, useState } from 'preact/hooks';
import type { TestDetail, Tests } from '../../src/core/model/http-api.js';
import type { Live } from '../live/use-live.js';
import { counted, number, spaced } from '../parts/format.js';
import { Empty, ForOperators, Loaded } from '../parts/loaded.js';
import { Viewer } from '../shell/viewer.js';
import { ruleAnchor, useAnchor } from './anchors.js';
import { ChartKey } from './history-chart.js';
import { failuresOf, Rule } from './rule.js';
import { Section } from './section.js';

/** How many are shown unasked, unless more have failed. */
const FEW = 4;
const OUTCOMES: readonly TestDetail['status'][] = ['failed', 'errored', 'not_run', 'unknown', 'passed'];
const SEVERITIES: readonly TestDetail['severity'][] = ['blocking', 'degrading', 'informational', 'experimental'];

/** A rule that did not run and has no bearing on the status can wait behind those that have failed before. */
function urgencyOf(test: TestDetail): number {
  const isIdle = ['not_run', 'unknown'].includes(test.status) && SEVERITIES.indexOf(test.severity) > 1;
  if (test.status === 'passed') return failuresOf(test) > 0 ? 10 : 12;
  return isIdle ? 11 : OUTCOMES.indexOf(test.status);
}

const isMeasured = ({ history }: TestDetail): number => Number(history.some(({ actual }) => actual !== null));

const byUrgency = (a: TestDetail, b: TestDetail): number =>
  urgencyOf(a) - urgencyOf(b) ||
  isMeasured(b) - isMeasured(a) ||
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);

function tally(tests: readonly TestDetail[]): string {
  return OUTCOMES.flatMap((outcome) => {
    const count = tests.filter(({ status }) => status === outcome).length;
    return count > 0 ? `${number(count)} ${spaced(outcome)}` : [];
  }).join(', ');
}

/** An agent's list lacks the rules that it may not see, and the summary counts them all. */
function tallyOfAll({ summary }: Tests): string {
  return (['failed', 'unknown', 'passed'] as const)
    .flatMap((outcome) => {
      const count = SEVERITIES.reduce((sum, severity) => sum + (summary[severity][outcome] ?? 0), 0);
      return count > 0 ? `${number(count)} ${outcome}` : [];
    })
    .join(', ');
}

function RuleList({ tests }: Pick<Tests, 'tests'>) {
  const [showsAll, setShowsAll] = useState(false);
  const anchor = useAnchor();
  const anchorOf = ({ asset, id }: TestDetail): string => ruleAnchor(asset, id);
  // A rule that has been shown stays, so that a refresh takes nothing from under the reader.
  const kept = useRef(new Set<string>()).current;
  const sorted = tests.toSorted(byUrgency);
  for (const [index, test] of sorted.entries())
    if (index < FEW || urgencyOf(test) < 2 || anchorOf(test) === anchor) kept.add(anchorOf(test));
  const rest = sorted.filter((test) => !kept.has(anchorOf(test)));
  const shown = showsAll ? sorted : sorted.filter((test) => kept.has(anchorOf(test)));
  return (
    <>
      {shown.map((test) => (
        <Rule key={anchorOf(test)} test={test} isLinked={anchorOf(test) === anchor} />
      ))}
      <div class="card-foot">
        {rest.length > 0 && (
          <button type="button" class="link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? 'Show fewer rules' : `Show ${counted(rest.length, 'more rule')}`}
          </button>
        )}
        <ChartKey />
      </div>
    </>
  );
}

export function Rules({ live }: { readonly live: Live<Tests> }) {
  const { isOperator } = useContext(Viewer);
  return (
    <Section id="rules" note={live.value && (isOperator ? tally(live.value.tests) : tallyOfAll(live.value))}>
      <Loaded live={live}>
        {({ tests }) =>
          tests.length > 0 ? <RuleList tests={tests} /> : isOperator && <Empty>The contract has no rules.</Empty>
        }
      </Loaded>
      {!isOperator && <ForOperators what="Counts, and rules on data that you may not read, are" />}
    </Section>
  );
}
