import type { LintRule } from '../rule.js';

export const missingCursor: LintRule = {
  id: 'missing-cursor',
  severity: 'error',
  summary: 'An incremental mode has a `cursor_field`, or a watermark that follows a log.',
  *check({ product }) {
    for (const { mode, cursor, followsLog } of product.builds.flatMap(({ acquisition }) => acquisition ?? [])) {
      if (mode?.value.startsWith('incremental_') && !cursor?.value && !followsLog)
        yield { at: mode.at, message: `${mode.value} needs a cursor_field, by which it tells new rows from old.` };
    }
  },
};
