import { CONSUMER, type ColumnRule, PRODUCER } from '../rule.js';

export const nullability: ColumnRule = function* ({ before, after }) {
  const [was, is] = [before, after].map(({ promises }) => promises.required === true);
  if (was === is) return;
  const common = { before: was, after: is };
  yield is
    ? { ...common, kind: 'column_now_required', description: 'was optional, is required', breaks: PRODUCER }
    : { ...common, kind: 'column_now_optional', description: 'was required, may be null', breaks: CONSUMER };
};
