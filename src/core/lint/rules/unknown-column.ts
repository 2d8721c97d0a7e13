import { closest } from '../../diagnostics/closest.js';
import { allColumns, type Contract, type Dataset } from '../../model/contract.js';
import type { Rule } from '../../model/rule.js';
import { type Hit, type LintRule, outputsOf, unresolved } from '../rule.js';
import { unknownNamesIn } from '../sql-names.js';

const doubtful = (hit: Hit): Hit => ({ ...hit, severity: 'warning' });

export const unknownColumn = {
  id: 'unknown-column',
  severity: 'error',
  summary:
    'Rules, gates, policies, bindings, lineage and semantic elements name columns that exist. It is a warning in a service level, in `cursor_field`, and within longer SQL.',
  *check({ datasets, rules, product }: Contract): Iterable<Hit> {
    const qualified = rules.length > 0 ? datasets.flatMap(qualifiedNames) : [];
    yield* rules.flatMap((rule) => ofRule(rule, qualified));
    for (const dataset of datasets) {
      const known = namesOf(dataset);
      yield* dataset.rules.flatMap((rule) => ofRule(rule, known));
      // An expose that is described by an OpenAPI document alone has no columns to hold a name against.
      if (known.length > 0)
        yield* [...unresolved('column', dataset.terms.columnMentions, known), ...ofSql(dataset, known)];
    }
    for (const { acquisition, outputs } of product.builds) {
      const known = acquisition ? outputsOf({ outputs }, datasets).flatMap(namesOf) : [];
      if (acquisition === undefined || known.length === 0) continue;
      yield* unresolved(
        'column',
        [...acquisition.gates.flatMap(({ columns }) => columns), ...acquisition.partitions],
        known,
      );
      // The source may have a cursor that does not land.
      yield* unresolved('column', [acquisition.cursor], known).map(doubtful);
    }
    if (product.lineageColumns.length > 0)
      yield* unresolved('column', product.lineageColumns, datasets.flatMap(namesOf));
  },
} satisfies LintRule;

function namesOf({ columns }: Dataset): string[] {
  return allColumns(columns).flatMap(({ label, physicalName }) => [label, physicalName]);
}

function qualifiedNames(dataset: Dataset): string[] {
  return dataset.columns.map(({ name }) => `${dataset.name}.${name}`);
}

function ofRule({ demand, isServiceLevel }: Rule, known: readonly string[]): Hit[] {
  if (demand.is !== 'unrunnable' || demand.unknownColumn === undefined) return [];
  const { value, at } = demand.unknownColumn;
  const meant = closest(value, known);
  return [
    {
      at,
      message: `No column is called "${value}".`,
      suggest: meant === value ? undefined : meant,
      severity: isServiceLevel ? 'warning' : undefined,
    },
  ];
}

/** SQL that is one name can only mean a column. */
function ofSql({ rules, terms: { semantics } }: Dataset, known: readonly string[]): Hit[] {
  const sql = [
    ...[...semantics.entities, ...semantics.measures, ...semantics.dimensions].flatMap(
      ({ expression }) => expression ?? [],
    ),
    ...rules.flatMap(({ demand, at }) => (demand.is === 'expression' ? [{ value: demand.sql, at }] : [])),
  ];
  const whole = new Map(sql.map(({ value, at }) => [at, value]));
  return unknownNamesIn(sql, known).flatMap((name) =>
    unresolved('column', [name], known).map((hit) => (whole.get(name.at) === name.value ? hit : doubtful(hit))),
  );
}
