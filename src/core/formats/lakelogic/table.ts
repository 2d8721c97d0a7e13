// A LakeLogic contract's one dataset, and which of its rules are judged while it is loaded.
import type { Column, Dataset } from '../../model/contract.js';
import { parseDuration } from '../../model/duration.js';
import { columnsWrittenBy, type Pipeline } from '../../model/pipeline.js';
import { findByName } from '../../model/reference.js';
import { type Demand, miswritten, notRun, type Rule } from '../../model/rule.js';
import { plainTerms } from '../../model/terms.js';
import { wordsOf } from '../../sql/words.js';
import type { Entry } from '../entry.js';
import { createRuleBook, type RuleBook } from '../rule-book.js';
import { availabilityOf, leftToStatus } from '../service-targets.js';
import type { Inheriting } from './document.js';
import { readFields, strategyOf, versioningOf } from './fields.js';
import { bindingOf } from './places.js';
import { addDatasetRule, addRowRule, addSqlRule, NO_DUPLICATES, rowCountWithin } from './rules.js';
import { softDeleteOf } from './soft-delete.js';
import { quoted } from './sql-text.js';
import { isPost, readTransformations } from './transformations.js';

export type Phases = Pick<Pipeline, 'before' | 'after' | 'rulesBefore' | 'rulesAfter'>;

/** LakeLogic holds rows to a key only where it merges, or finds deleted rows, by it. Elsewhere a repeated key is a fault of the dataset. */
function addKey(contract: Inheriting, columns: readonly Column[], book: RuleBook): void {
  const { root } = contract;
  const versioning = versioningOf(contract);
  const entry = root.first('primary_key', ...(versioning ? ['natural_key'] : []));
  const names = versioning ? [...versioning.key, versioning.from] : entry.texts();
  if (entry.texts().length === 0) return;
  const unknown = entry.allStated().find(({ value }) => !findByName(columns, value));
  const isMerged = ['merge', 'scd2', ...(softDeleteOf(contract) ? ['overwrite'] : [])].includes(strategyOf(contract));
  const blocks = isMerged || root.dig('quality', 'fail_pipeline_on_dataset_error').flag();
  const head = { kind: 'primaryKey', columns: names.flatMap((name) => findByName(columns, name) ?? []) };
  const demand: Demand = isMerged ? { is: 'primaryKey' } : NO_DUPLICATES;
  book.add(
    entry,
    { ...head, severity: blocks ? 'blocking' : 'degrading' },
    unknown ? miswritten(`The model has no field "${unknown.value}".`, unknown) : demand,
  );
}

function addServiceLevels(levels: Entry, columns: readonly Column[], book: RuleBook): void {
  const head = (kind: string) => ({ kind, severity: 'degrading', isServiceLevel: true }) as const;
  const thresholdOf = (level: Entry): string => (level.isMapping ? level.get('threshold') : level).text() ?? '';
  const [freshness, availability, rows] = [
    levels.get('freshness'),
    levels.get('availability'),
    levels.get('row_count'),
  ];
  if (freshness.exists) {
    const within = parseDuration(thresholdOf(freshness));
    const field = freshness.isMapping ? freshness.get('field').stated() : undefined;
    const column = field && findByName(columns, field.value);
    if (within === undefined)
      book.add(freshness, head('freshness'), miswritten(`"${thresholdOf(freshness)}" is no span such as 24h.`));
    else if (column) book.add(freshness, { ...head('freshness'), columns: [column] }, { is: 'freshness', within });
    else
      book.add(
        freshness,
        { ...head('freshness'), severity: 'informational', loadedWithin: within },
        notRun('It names no field of the model, so status judges it by the time of the last load.'),
      );
  }
  if (availability.exists) {
    const target = availabilityOf(thresholdOf(availability).replace(/(?<=\d)$/, '%'));
    book.add(availability, { ...head('availability'), severity: 'informational', target }, leftToStatus(target));
  }
  if (rows.exists)
    book.add(rows, head('row_count'), rowCountWithin(rows.get('min_rows').count(), rows.get('max_rows').count()));
}

/** Whether a predicate that a load has judged must be true of the table too, so that a check can judge it again. */
function holdsOfTable(
  sql: string,
  isAfter: boolean,
  columns: readonly Column[],
  { before, after }: Pick<Phases, 'before' | 'after'>,
): boolean {
  const words = wordsOf(sql);
  const isNamed = (name: string): boolean => words.has(name.toLowerCase());
  const isLost = (name: string): boolean => isNamed(name) && !findByName(columns, name);
  const dropped = after.flatMap(({ operation }) => (operation.is === 'drop' ? operation.columns : []));
  const made = [...before, ...after].flatMap((step) => columnsWrittenBy(step) ?? []);
  if (!columns.some(({ name }) => isNamed(name)) || [...made, ...dropped].some(isLost)) return false;
  return isAfter || after.every((step) => columnsWrittenBy(step)?.some(isNamed) === false);
}

export function readTable(contract: Inheriting): { readonly dataset: Dataset; readonly phases: Phases } {
  const { root, id, version } = contract;
  const book = createRuleBook(id);
  const columns = readFields(contract, book);
  addKey(contract, columns, book);
  const steps = readTransformations(contract);
  const phaseOf = new Map<Rule, 'before' | 'after'>();
  function inPhase(rule: Entry, add: () => void): void {
    const earlier = book.rules.length;
    add();
    for (const added of book.rules.slice(earlier))
      if (['expression', 'relationship'].includes(added.demand.is))
        phaseOf.set(added, isPost(rule, 'pre') ? 'after' : 'before');
  }
  for (const rule of root
    .dig('model', 'fields')
    .items()
    .flatMap((field) => field.get('rules').items()))
    inPhase(rule, () => addSqlRule(rule, book));
  for (const rule of root.dig('quality', 'row_rules').items())
    inPhase(rule, () => addRowRule(contract, rule, columns, book));
  for (const rule of root.dig('quality', 'dataset_rules').items()) addDatasetRule(contract, rule, columns, book);
  addServiceLevels(root.get('service_levels'), columns, book);

  const readBy = ({ demand, columns: own }: Rule): string =>
    demand.is === 'expression' ? demand.sql : own.map(({ name }) => quoted(name)).join(' ');
  const ofTable = (rule: Rule): Rule =>
    !phaseOf.has(rule) || holdsOfTable(readBy(rule), phaseOf.get(rule) === 'after', columns, steps)
      ? rule
      : {
          ...rule,
          severity: 'informational',
          demand: notRun('A load judges it, on values that the table does not keep.'),
        };
  const judged = (phase: string): Rule[] => book.rules.filter((rule) => phaseOf.get(rule) === phase);
  const info = root.asWritten().get('info');
  return {
    dataset: {
      ...{ name: id, physicalName: id, id, version, kind: 'table', columns },
      description: info.get('description').prose(),
      rules: book.rules.map(ofTable),
      binding: bindingOf(contract),
      terms: plainTerms(['model']),
      at: ['model'],
    },
    phases: { ...steps, rulesBefore: judged('before'), rulesAfter: judged('after') },
  };
}
