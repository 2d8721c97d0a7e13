import { CONSUMER, type ColumnRule, NOBODY, reworded, wasAndIs } from '../rule.js';

export const columnNotes: ColumnRule = function* ({ before: { column: before }, after: { column: after } }) {
  const classes = { before: before.classification, after: after.classification };
  if (after.sensitive && !before.sensitive && after.role === 'field')
    yield {
      ...classes,
      kind: 'column_now_sensitive',
      description: 'is now sensitive, so its values may be withheld',
      breaks: CONSUMER,
    };
  else if (before.sensitive && !after.sensitive && after.role === 'field')
    yield {
      ...classes,
      kind: 'column_no_longer_sensitive',
      description: 'is no longer sensitive, so its values are shown',
      breaks: NOBODY,
    };
  else if (classes.before?.toLowerCase() !== classes.after?.toLowerCase())
    yield {
      ...classes,
      kind: 'classification_changed',
      description: `classification ${wasAndIs(classes.before, classes.after)}`,
    };
  if (after.deprecation && !before.deprecation)
    yield { kind: 'column_deprecated', description: 'is deprecated', after: after.deprecation.since, breaks: NOBODY };
  yield* reworded('description_changed', 'description', before.description, after.description);
};
