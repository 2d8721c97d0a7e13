import { type JsonValue, paths } from 'jsonpath-rfc9535';
import { closest } from '../../diagnostics/closest.js';
import { withoutSpellings } from '../../model/document.js';
import type { LintRule } from '../rule.js';

export const grantMatchesNothing: LintRule = {
  id: 'grant-matches-nothing',
  severity: 'error',
  summary: "Each of a grant's `resources` is a JSONPath (RFC 9535) that selects an expose.",
  *check({ product, datasets, source }, { withinTime }) {
    const resources = product.grants.flatMap((grant) => grant.resources);
    if (resources.length === 0) return;
    const document = withoutSpellings(source.document) as JsonValue;
    for (const { value, at } of resources) {
      const selected = withinTime(() => select(document, value));
      if (selected === undefined) {
        yield { at, message: 'This JSONPath takes too long. Write a simpler one.' };
        return;
      }
      if (selected === 'malformed')
        yield { at, message: `This is not a JSONPath such as $.exposes[?(@.exposeId=='${datasets[0]?.id}')].` };
      else if (!selected.some((path) => path.startsWith("$['exposes']"))) {
        const name = /['"]([^'"]+)['"]/.exec(value)?.[1] ?? '';
        const meant = closest(
          name,
          datasets.flatMap(({ id }) => (id === name ? [] : (id ?? []))),
        );
        yield { at, message: 'This JSONPath selects no expose.', suggest: meant };
      }
    }
  },
};

function select(document: JsonValue, query: string): string[] | 'malformed' {
  try {
    return paths(document, query);
  } catch {
    return 'malformed';
  }
}
