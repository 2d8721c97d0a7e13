// A view as JSON. All but its time and age is written once, however often it is asked for.
import { remember } from '../../core/model/remember.js';
import type { RuntimeView } from '../../core/model/runtime-view.js';
import { freshnessIn } from '../../core/status/view/data.js';
import { find, type Look } from './look.js';

export interface ViewText {
  readonly text: string;
  /** The same object for as long as only the time and the age differ. */
  readonly steady: { readonly text: string };
}

const partsOf = remember((view: RuntimeView) => {
  const { view_schema_version, served_at: _, freshness, ...rest } = view;
  const body = JSON.stringify(rest).slice(1, -1);
  const { age: __, ...current } = freshness.current;
  return {
    head: `{"view_schema_version":${JSON.stringify(view_schema_version)},"served_at":"`,
    body,
    steady: { text: body + JSON.stringify(current) },
  };
});

export function viewText(ref: string, look: Look): ViewText {
  const { standing, view } = find(ref, look);
  const { head, body, steady } = partsOf(view);
  // An age that is null is unknown or hidden.
  const freshness = view.freshness.current.age === null ? view.freshness : freshnessIn(standing, look.now);
  return { text: `${head}${look.now.toISOString()}",${body},"freshness":${JSON.stringify(freshness)}}`, steady };
}
