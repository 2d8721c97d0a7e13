import { suggest } from '../../diagnostics/closest.js';
import type { Column } from '../../model/contract.js';
import { decimal } from '../../model/decimal.js';
import { findColumn } from '../../model/reference.js';
import { type Constraint, type Demand, type Metric, miswritten, notRun, type Threshold } from '../../model/rule.js';
import type { Entry } from '../entry.js';
import { addDqRules } from '../fluid/dq-rules.js';
import { addValidationRule } from '../fluid/validation-rules.js';
import { OWN_ENGINE } from '../own-names.js';
import { type RuleBook, readSeverity, reportUnknownKeys, type Vocabulary } from '../rule-book.js';
import { unknownColumn } from '../unknown-column.js';
import { predicateIn } from './predicate-query.js';
import { OPERATORS, readThreshold } from './thresholds.js';

/** Where a rule is stated: on a column, or on the dataset that has these columns. */
interface Subject {
  readonly columns: readonly Column[];
  readonly column?: Column;
}

const ARGUMENTS = new Map([
  ['nullValues', []],
  ['missingValues', ['missingValues']],
  ['invalidValues', ['validValues', 'pattern']],
  ['duplicateValues', ['properties']],
  ['rowCount', []],
]);

/** The `rule` names of ODCS 3.0. */
const FORMER_NAMES = new Map([
  ['nullCheck', 'nullValues'],
  ['validValues', 'invalidValues'],
  ['duplicateCount', 'duplicateValues'],
]);

const RULE_KEYS: Vocabulary = {
  enforced: [...OPERATORS, 'type', 'metric', 'rule', 'arguments', 'unit', 'query', 'validValues', 'pattern'],
  descriptive: `id name description dimension method severity businessImpact tags customProperties
    authoritativeDefinitions schedule scheduler engine implementation`.split(/\s+/),
  misplaced: { keys: ['missingValues', 'properties'], home: 'arguments' },
};

const NONE: Threshold = { is: 'comparison', comparison: '=', limit: decimal(0n) };

/** Reads a list of ODCS quality rules, which FLUID 0.7.6 also has on its columns. */
export function addQualityRules(list: Entry, subject: Subject, book: RuleBook): void {
  for (const rule of list.oneOrMany()) {
    if (rule.get('engine').text() === OWN_ENGINE && rule.get('implementation').isMapping) {
      addFluidRule(rule.get('implementation'), subject, book);
      continue;
    }
    const named = rule.get('metric').text() ?? rule.get('rule').text();
    const operators = OPERATORS.filter((operator) => rule.get(operator).exists);
    const type = rule.get('type').text() ?? impliedType(rule, named !== undefined || operators.length > 0);
    const metric = FORMER_NAMES.get(named ?? '') ?? named;
    const { columns, unknown } = subjectColumns(rule, subject);
    const head = {
      id: rule.get('id').text(),
      ownName: rule.get('name').text(),
      kind: type === 'library' ? (metric ?? type) : type,
      columns,
      severity: type === 'text' ? ('informational' as const) : readSeverity(rule),
      description: rule.get('description').prose(),
    };

    if (type === 'text') book.add(rule, head, notRun('A text rule is written for people.'));
    else if (type === 'custom')
      book.add(rule, head, notRun(`It is written for another engine: ${rule.get('engine').text() ?? 'unnamed'}.`));
    else if (type !== 'sql' && type !== 'library')
      book.add(
        rule,
        head,
        miswritten(`"${type}" is not a type of rule. ${suggest(type, ['library', 'sql', 'text', 'custom'])}`),
      );
    else if (unknown !== undefined) book.add(rule, head, unknown);
    else if (
      operators.length === 0 &&
      !FORMER_NAMES.has(named ?? '') &&
      (type === 'sql' || ARGUMENTS.has(metric ?? ''))
    ) {
      book.add(rule, head, miswritten('It has no operator, such as mustBe: 0.'));
    } else {
      // ODCS 3.0 allows several operators on one rule, and none on its own checks.
      for (const operator of operators.length > 0 ? operators : [undefined]) {
        book.add(rule, head, (entry) => {
          const threshold = operator === undefined ? NONE : readThreshold(entry, operator);
          if (threshold === undefined) return undefined;
          return type === 'sql'
            ? queryDemand(entry, columns, threshold)
            : metricDemand(entry, metric, columns, threshold);
        });
      }
    }
    if (type === 'sql' || type === 'library') reportUnknownKeys(rule, RULE_KEYS, book, columns);
  }
}

function impliedType(rule: Entry, isMeasured: boolean): string {
  if (rule.get('query').exists) return 'sql';
  if (rule.get('engine').exists) return 'custom';
  const isProse = !isMeasured && rule.keys().every((key) => RULE_KEYS.descriptive.includes(key));
  return isProse ? 'text' : 'library';
}

function subjectColumns(rule: Entry, { columns, column }: Subject): { columns: Column[]; unknown?: Demand } {
  const names = rule.get('arguments').get('properties').oneOrMany();
  if (names.length === 0) return { columns: column ? [column] : [] };
  const found = names.map((name) => findColumn(columns, name.text()?.split('.') ?? []));
  const missing = names.find((_, index) => found[index] === undefined);
  if (missing === undefined) return { columns: found.flatMap((each) => each ?? []) };
  return { columns: [], unknown: unknownColumn(missing.text() ?? '', missing, columns) };
}

/** A FLUID rule that ODCS has no key for: a dq rule, which has an id, or a property's validation rule. */
function addFluidRule(implementation: Entry, { columns, column }: Subject, book: RuleBook): void {
  if (column && !implementation.get('id').exists) addValidationRule(implementation, column, book);
  else addDqRules(implementation, columns, book);
}

function queryDemand(rule: Entry, columns: readonly Column[], threshold: Threshold): Demand {
  const sql = rule.get('query').sql();
  if (!sql) return miswritten('A SQL rule needs a query.');
  const predicate = rule.get('mustBe').text() === '0' ? predicateIn(sql, columns.length > 0) : undefined;
  return predicate === undefined ? { is: 'query', sql, threshold } : { is: 'expression', sql: predicate };
}

function metricDemand(rule: Entry, name: string | undefined, columns: readonly Column[], threshold: Threshold): Demand {
  if (name === undefined) return miswritten('A library rule needs a metric.');
  const allowed: readonly string[] | undefined = ARGUMENTS.get(name);
  if (allowed === undefined)
    return notRun(`"${name}" is not a library metric. ${suggest(name, [...ARGUMENTS.keys()])}`);
  const surplus = rule
    .get('arguments')
    .keys()
    .find((key) => !allowed.includes(key));
  if (surplus !== undefined) return notRun(`${name} has no argument "${surplus}".`);
  if (name !== 'rowCount' && columns.length === 0) {
    return miswritten(
      `${name} belongs on a property${name === 'duplicateValues' ? ', or needs arguments.properties' : ''}.`,
    );
  }
  if (threshold.is === 'text')
    return miswritten(`${name} is a number, so it cannot be compared with "${threshold.text}".`);

  const metric = readMetric(rule, name);
  if (metric.of === 'invalid' && metric.constraints.length === 0) {
    return miswritten('invalidValues needs arguments.validValues or arguments.pattern.');
  }
  const unit = rule.get('unit').text() ?? 'rows';
  const isPercent = /^(percent(age)?s?|pct|%)$/i.test(unit);
  if (!isPercent && !/^(row|record|value|count)s?$/i.test(unit))
    return notRun(`A metric is counted in rows or percent, not in "${unit}".`);
  if (isPercent && metric.of === 'rows') return miswritten('rowCount cannot be a percentage.');
  return { is: 'metric', metric, unit: isPercent ? 'percent' : 'rows', threshold };
}

function readMetric(rule: Entry, name: string): Metric {
  const argument = (key: string): Entry => (rule.get(key).exists ? rule.get(key) : rule.get('arguments').get(key));
  if (name === 'missingValues') {
    const listed = rule.get('arguments').get('missingValues');
    return {
      of: 'missing',
      values: listed.exists ? listed.oneOrMany().map((value) => value.text() ?? null) : [null, ''],
    };
  }
  if (name === 'invalidValues') {
    const constraints: Constraint[] = [];
    const pattern = argument('pattern').text();
    if (argument('validValues').exists) constraints.push({ is: 'enum', values: argument('validValues').texts() });
    if (pattern !== undefined) constraints.push({ is: 'pattern', pattern });
    return { of: 'invalid', constraints };
  }
  if (name === 'rowCount') return { of: 'rows' };
  return { of: name === 'nullValues' ? 'nulls' : 'duplicates' };
}
