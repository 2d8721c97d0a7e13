import { CONSUMER, type ColumnRule, NOBODY, reworded, wasAndIs } from '../rule.js';
import { CLASSES } from './policy.js';

export const columnNotes: ColumnRule = function* ({ before: { column: before }, after: { column: after } }) {
  const classes = { before: before.classification, after: after.classification };
  const [was = -1, is = -1] = [classes.before, classes.after].map((word) => CLASSES.indexOf(word?.toLowerCase() ?? ''));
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
  else if (was >= 0 && is > was && after.sensitive)
    yield {
      ...classes,
      kind: 'classification_raised',
      description: `classification ${wasAndIs(classes.before, classes.after)}`,
      breaks: CONSUMER,
    };
  else if (classes.before?.toLowerCase() !== classes.after?.toLowerCase())
    yield {
      ...classes,
      kind: 'classification_changed',
      description: `classification ${wasAndIs(classes.before, classes.after)}`,
    };
  const days = { before: before.deprecation?.since, after: after.deprecation?.since };
  if (after.deprecation && !before.deprecation)
    yield {
      ...days,
      kind: 'column_deprecated',
      description: `is deprecated${days.after ? ` since ${days.after}` : ''}`,
      breaks: NOBODY,
    };
  else if (days.before !== undefined && days.after !== undefined && days.after < days.before)
    yield {
      ...days,
      kind: 'deprecation_backdated',
      description: `deprecatedSince ${wasAndIs(days.before, days.after)}, which shortens the notice`,
      breaks: CONSUMER,
    };
  yield* reworded('description_changed', 'description', before.description, after.description);
};
