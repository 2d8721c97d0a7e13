// The rules that none of dbt's own tests can state, each as a query that gives a row if the rule is broken.
import { conditionsOf } from '../../formats/export/ddl/checks.js';
import type { SqlColumn, Writing } from '../../formats/export/ddl/sql-type.js';
import type { Column, Dataset } from '../../model/contract.js';
import { formatDecimal } from '../../model/decimal.js';
import { promisesOf } from '../../model/promises.js';
import { type Constraint, isConstraint, type MetricDemand, type Rule } from '../../model/rule.js';
import { staysInBrackets } from '../../sql/tokens.js';
import { wordsOf } from '../../sql/words.js';

export interface RuleTest {
  readonly name: string;
  readonly isBlocking: boolean;
  /** The SQL before and after the table. */
  readonly around: readonly [before: string, after: string];
}

interface Tested extends Writing {
  readonly dataset: Dataset;
  readonly columns: ReadonlyMap<Column, SqlColumn>;
}

type Query = RuleTest['around'];

const rowsWhere = (condition: string): Query => ['select *\nfrom ', `\nwhere ${condition}`];
const unless = (holds: string): Query => [
  `select *\nfrom (\n  select (${holds}) as holds\n  from `,
  '\n) as judged\nwhere holds is not true',
];
const breaking = (conditions: readonly string[]): string =>
  `not (${conditions.map((each) => `(${each})`).join(' and ')})`;

/** Undefined unless SQL can state all of the constraints. */
function breach(rule: Rule, constraints: readonly Constraint[], tested: Tested): string | undefined {
  const { dataset, columns, dialect, ledger } = tested;
  const target = rule.columns[0] && columns.get(rule.columns[0]);
  const rules = constraints.map((demand): Rule => ({ ...rule, severity: 'blocking', demand }));
  const { of, others } = promisesOf({ ...dataset, rules });
  if (target === undefined || others.length > 0) return undefined;
  const unstated = new Set<string>(Object.keys(of(target.column)));
  // Only this rule is asked for, and none of the limits of the column's type.
  const { type } = ledger.about(target.column);
  const conditions = conditionsOf({ ...target, fields: [] }, dialect.quote(target.name), {
    dialect,
    ledger: {
      ...ledger,
      about: (column) => ({ ...of(column), type: { ...type, ...{ width: undefined, maxLength: undefined } } }),
      keep(_, ...facts) {
        for (const fact of facts) unstated.delete(fact);
      },
      lose: () => {},
    },
  });
  return unstated.size === 0 && conditions.length > 0 ? breaking(conditions) : undefined;
}

const present = (names: readonly string[]): string => names.map((name) => `${name} is not null`).join(' and ');
const countWhere = (condition: string): string => `count(*) filter (where ${condition})`;
const repeats = (names: readonly string[]): string =>
  `${countWhere(present(names))} - count(distinct (${names.join(', ')})) filter (where ${present(names)})`;

/** What a metric counts, and what that is a share of. */
function countsOf(rule: Rule, { metric, unit }: MetricDemand, names: readonly string[], tested: Tested) {
  switch (metric.of) {
    case 'rows':
      return { found: 'count(*)', whole: 'count(*)' };
    case 'nulls':
      return { found: countWhere(`not (${present(names)})`), whole: 'count(*)' };
    case 'nullCells': {
      const all = names.length > 0 ? names : [...tested.columns.values()].map(({ name }) => tested.dialect.quote(name));
      const whole = `${all.length} * count(*)`;
      return { found: [whole, ...all.map((name) => `count(${name})`)].join(' - '), whole };
    }
    case 'duplicates':
      return { found: repeats(names), whole: unit === 'soundShare' ? countWhere(present(names)) : 'count(*)' };
    case 'invalid': {
      const condition = breach(rule, metric.constraints, tested);
      return condition === undefined ? undefined : { found: countWhere(condition), whole: 'count(*)' };
    }
    case 'missing':
      return undefined;
  }
}

/** A share is compared by multiplying, so that nothing is rounded. Of no rows, none is bad. */
function metricQuery(rule: Rule, demand: MetricDemand, names: readonly string[], tested: Tested): Query | undefined {
  const { threshold, unit } = demand;
  const counts = countsOf(rule, demand, names, tested);
  if (counts === undefined || threshold.is !== 'comparison') return undefined;
  const [found, whole] = [`(${counts.found})`, `greatest(${counts.whole}, 1)`];
  const limit = `${threshold.comparison} ${formatDecimal(threshold.limit)}`;
  const holds = {
    rows: `${found} ${limit}`,
    percent: `100 * ${found} ${limit} * ${whole}`,
    soundShare: `${whole} - ${found} ${limit} * ${whole}`,
  };
  return unless(holds[unit]);
}

function queryOf(rule: Rule, tested: Tested): Query | undefined {
  const { demand, columns } = rule;
  const names = columns.flatMap((column) => tested.columns.get(column)?.name ?? []).map(tested.dialect.quote);
  if (names.length < columns.length) return undefined;
  if (isConstraint(demand)) {
    const condition = breach(rule, [demand], tested);
    return condition === undefined ? undefined : rowsWhere(condition);
  }
  switch (demand.is) {
    case 'required':
      return rowsWhere(`not (${present(names)})`);
    case 'unique':
      return unless(`${repeats(names)} = 0`);
    case 'metric':
      return metricQuery(rule, demand, names, tested);
    case 'expression': {
      // A query names tables, and a placeholder names what only a check fills in.
      const isPlain = !wordsOf(demand.sql).has('select') && !/\{[a-z]+\}/.test(demand.sql);
      return isPlain && staysInBrackets(demand.sql) ? unless(`${demand.sql}\n  `) : undefined;
    }
    case 'freshness': {
      const kind = columns[0]?.type.kind;
      const { months, milliseconds } = demand.within;
      const earliest = `current_timestamp - to_months(${months}) - to_milliseconds(${milliseconds})`;
      if (kind === 'timestamp') return unless(`max(${names[0]}) >= ${earliest}`);
      return kind === 'date' ? unless(`max(${names[0]}) + interval 1 day > ${earliest}`) : undefined;
    }
    default:
      return undefined;
  }
}

/** For the bounds, lengths and patterns of each column, and for each other rule that can be stated. */
export function ruleTests(tested: Tested): RuleTest[] {
  const { dataset, columns, dialect, ledger } = tested;
  // `accepted_values` has the lists.
  const about: typeof ledger.about = (column) => {
    const { values: _, ...rest } = ledger.about(column);
    return columns.has(column) ? rest : ledger.about(column);
  };
  const ofColumns = [...columns.values()].flatMap((target): RuleTest[] => {
    const conditions = conditionsOf(target, dialect.quote(target.name), { dialect, ledger: { ...ledger, about } });
    return conditions.length > 0
      ? [{ name: target.name, isBlocking: true, around: rowsWhere(breaking(conditions)) }]
      : [];
  });
  const ofRules = ledger.promisesOf(dataset).others.flatMap((rule): RuleTest[] => {
    const around = queryOf(rule, tested);
    if (around === undefined) return [];
    if (rule.severity === 'blocking' || rule.severity === 'degrading') ledger.keep(rule, 'whole');
    else ledger.lose('approximated', rule, 'whole', 'became a test that warns');
    return [{ name: rule.id, isBlocking: rule.severity === 'blocking', around }];
  });
  return [...ofColumns, ...ofRules];
}
