import { useContext } from 'preact/hooks';
import { useStore } from '../live/store.js';
import { ForOperators } from '../parts/loaded.js';
import { place } from '../shell/place.js';
import { useTitle } from '../shell/title.js';
import { Viewer } from '../shell/viewer.js';
import { Decision } from './decision.js';
import { type Question, questionIn, supposes } from './question.js';
import { QuestionForm } from './question-form.js';

function Answer({ asked }: { readonly asked: Question }) {
  const { isOperator } = useContext(Viewer);
  if (asked.product === '')
    return (
      <div class="card blank">
        <h2>Choose a product and describe the agent</h2>
        <p class="quiet">The answer is the one that the gateway would give now, with its reasons. No data is read.</p>
      </div>
    );
  if (supposes(asked) && !isOperator)
    return (
      <div class="card">
        <ForOperators what="This link asks as another caller, so its answer is" />
      </div>
    );
  // The key keeps the last question's answer from standing beside this one.
  return <Decision key={JSON.stringify(asked)} asked={asked} />;
}

export function AccessPage() {
  const asked = questionIn(useStore(place).searchParams);
  useTitle('Access');
  return (
    <>
      <div class="heading">
        <h1>May this agent read?</h1>
      </div>
      <div class="access">
        <QuestionForm asked={asked} />
        <section class="stack" aria-label="Answer" aria-live="polite">
          <Answer asked={asked} />
        </section>
      </div>
    </>
  );
}
