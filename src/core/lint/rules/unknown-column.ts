import { allColumns, type Dataset } from '../../model/contract.js';
import type { Stated } from '../../model/document.js';
import type { Rule } from '../../model/rule.js';
import { type Hit, type LintRule, outputsOf, unresolved } from '../rule.js';

/** SQL that is one name, and so can only be a column. */
const BARE_NAME = /^(?!(?:true|false|null|current_\w+)$)[a-z_]\w*$/i;

export const unknownColumn: LintRule = {
  id: 'unknown-column',
  severity: 'error',
  summary:
    'Rules, gates, policies, bindings and semantic elements name columns that exist. In an ODCS service level, this is a warning.',
  *check({ datasets, rules, product }) {
    yield* rules.flatMap((rule) => ofRule(rule, datasets.flatMap(qualifiedNames)));
    for (const dataset of datasets) {
      const known = namesOf(dataset);
      yield* dataset.rules.flatMap((rule) => ofRule(rule, known));
      // An expose that is described by an OpenAPI document alone has no columns to hold a name against.
      if (known.length === 0) continue;
      const { entities, measures, dimensions } = dataset.terms.semantics;
      const folded = new Set(known.map((name) => name.toLowerCase()));
      const inSql = [...entities, ...measures, ...dimensions]
        .flatMap(({ expression }) => expression ?? [])
        .filter(({ value }) => BARE_NAME.test(value) && !folded.has(value.toLowerCase()));
      yield* unresolved('column', [...dataset.terms.columnMentions, ...inSql], known);
    }
    for (const build of product.builds) {
      const mentions: readonly Stated[] = build.acquisition?.columnMentions ?? [];
      const known = mentions.length === 0 ? [] : outputsOf(build, datasets).flatMap(namesOf);
      if (known.length > 0) yield* unresolved('column', mentions, known);
    }
  },
};

function namesOf({ columns }: Dataset): string[] {
  return allColumns(columns).flatMap(({ label, physicalName }) => [label, physicalName]);
}

function qualifiedNames(dataset: Dataset): string[] {
  return dataset.columns.map(({ name }) => `${dataset.name}.${name}`);
}

function ofRule({ demand, isServiceLevel }: Rule, known: readonly string[]): Hit[] {
  if (demand.is !== 'unrunnable' || demand.unknownColumn === undefined) return [];
  const others = known.filter((name) => name !== demand.unknownColumn?.value);
  return unresolved('column', [demand.unknownColumn], others).map((hit) => ({
    ...hit,
    severity: isServiceLevel ? 'warning' : undefined,
  }));
}
