import type { Stated } from '../../model/document.js';
import { type Hit, type LintRule, type TreeRule, unresolved } from '../rule.js';

/** SQL ignores case. */
function lacking(holder: string, mentions: readonly Stated[], known: readonly string[]): Hit[] {
  const folded = new Set(known.map((name) => name.toLowerCase()));
  const unknown = mentions.filter(({ value }) => !folded.has(value.toLowerCase()));
  return known.length === 0 ? [] : unresolved(`column of ${holder}`, unknown, known);
}

export const unknownLinkColumn: LintRule = {
  id: 'unknown-link-column',
  severity: 'error',
  summary: 'What a lookup, a join or a rule takes from a link is among the `columns` of that link.',
  check: ({ links = [] }) =>
    links.flatMap(({ name, columns = [], query, mentions = [] }) =>
      query === undefined ? lacking(`the link ${name}`, mentions, columns) : [],
    ),
};

export const unknownInputColumn: TreeRule = {
  id: 'unknown-input-column',
  severity: 'warning',
  summary:
    "What a lookup, a join or a rule takes from a table is declared by that table's contract, if it is among those validated.",
  *check({ listings, suppliersOf }) {
    for (const listing of listings) {
      for (const input of listing.inputs.filter(({ mentions }) => mentions?.length)) {
        const known = suppliersOf(input).flatMap(({ datasets }) =>
          datasets.flatMap(({ columns }) => columns.map(({ physicalName }) => physicalName)),
        );
        for (const hit of lacking(input.product.value, input.mentions ?? [], known)) yield { ...hit, listing };
      }
    }
  },
};
