import { type FindingKind, SHAPE_FINDINGS } from '../core/diagnostics/finding.js';
import { LINT_RULES } from '../core/lint/lint.js';

/** Every code that `validate` and `registry check` can give, with its usual severity and what it stands for. */
export const FINDING_KINDS: ReadonlyMap<string, FindingKind> = new Map<string, FindingKind>([
  ...Object.entries(SHAPE_FINDINGS),
  ...LINT_RULES.map((rule) => [rule.id, rule] as const),
]);
