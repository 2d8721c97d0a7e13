import type { LintRule } from '../rule.js';

export const openapiReference: LintRule = {
  id: 'openapi-reference',
  severity: 'error',
  summary: 'An `openapiRef` with `file:` leads to an OpenAPI document. A URL is not fetched, which is an `info`.',
  *check(_, { openapi }) {
    for (const [{ terms }, sought] of openapi) {
      const at = terms.openapi?.at ?? [];
      if ('problem' in sought) yield { at, message: sought.problem };
      if ('isRemote' in sought)
        yield { at, message: 'This document is not fetched, so it is not checked.', severity: 'info' };
    }
  },
};
