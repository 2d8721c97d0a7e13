// A view as JSON. All but its time and age is written once, however often it is asked for.
import { remember } from '../../core/model/remember.js';
import type { RuntimeView } from '../../core/model/runtime-view.js';
import { ageText } from '../../core/status/view/data.js';
import { find, type Look } from './look.js';

export interface ViewText {
  readonly text: string;
  /** The same object for as long as only the time and the age differ. */
  readonly steady: { readonly text: string };
}

const partsOf = remember((view: RuntimeView) => {
  const { view_schema_version, served_at: _, freshness, ...rest } = view;
  const { age: __, ...current } = freshness.current;
  // It stops inside `freshness.current`, which is put last so that the age can follow.
  const body = JSON.stringify({ ...rest, freshness: { expectation: freshness.expectation, current } }).slice(1, -3);
  return {
    head: `{"view_schema_version":${JSON.stringify(view_schema_version)},"served_at":"`,
    body,
    newest: current.observed_at === null ? undefined : Date.parse(current.observed_at),
    steady: { text: body },
  };
});

export function viewText(ref: string, look: Look): ViewText {
  const { head, body, newest, steady } = partsOf(find(ref, look).view);
  const age = newest === undefined ? 'null' : `"${ageText(look.now.getTime() - newest)}"`;
  return { text: `${head}${look.now.toISOString()}",${body},"age":${age}}}}`, steady };
}
