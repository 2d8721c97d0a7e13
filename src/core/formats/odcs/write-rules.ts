// The columns and rules of a dataset in the keys of ODCS.
import { allColumns, type Column, type Contract, type Dataset } from '../../model/contract.js';
import { isMapping, type Mapping, valueAt } from '../../model/document.js';
import { inOneUnit } from '../../model/duration.js';
import { type Reference, resolveReference } from '../../model/reference.js';
import { isConstraint, type Rule } from '../../model/rule.js';
import type { Loss } from '../conversion.js';
import { writeDqRule } from '../fluid/write-dq-rule.js';
import { OWN_ENGINE } from '../own-names.js';
import { fits } from '../schema/conform.js';
import { open } from '../schema/shape.js';
import { CUSTOM_KEYS } from './schema/quality.js';
import { memberKeys, optionsFor, typedValues, unlessEmpty } from './write-constraint.js';
import { ruleHead, writeQuality } from './write-quality.js';
import { oneOrList, writeReference } from './write-reference.js';
import { type WrittenType, writeType } from './write-type.js';

/** What the rules add to a property, or to the object. */
interface Holder extends WrittenType {
  readonly keys: Mapping;
  readonly quality: unknown[];
  readonly relationships: unknown[];
}

export interface WrittenRules {
  /** A column with its type and its rules. `describe` adds the keys that promise nothing. */
  property(column: Column, describe: (column: Column) => Mapping): Mapping;
  /** The object's own `quality` and `relationships`. */
  readonly keys: Mapping;
  readonly slaProperties: readonly Mapping[];
  readonly losses: readonly Loss[];
}

/** Writes some of a dataset's rules. */
export function writeRules(contract: Contract, dataset: Dataset, rules: readonly Rule[]): WrittenRules {
  const holderOf = (type: WrittenType): Holder => ({ ...type, keys: {}, quality: [], relationships: [] });
  const object = holderOf({ logicalType: undefined, physicalType: undefined, options: {} });
  const holders = new Map(allColumns(dataset.columns).map((column) => [column, holderOf(writeType(column))]));
  const slaProperties: Mapping[] = [];
  const losses: Loss[] = [];
  const written = ({ at }: Pick<Rule, 'at'>): unknown => valueAt(contract.source.document, at);
  const vectors = new Set(
    allColumns(dataset.columns).filter((column) => valueAt(written(column), ['logicalType']) === 'vector'),
  );

  /** Whether a key of the property itself now states the rule. */
  function setKey({ demand, columns, severity, ownId }: Rule, holder: Holder): boolean {
    if (demand.is === 'type') return true;
    if (demand.is === 'primaryKey') {
      for (const [index, column] of columns.entries())
        Object.assign(holders.get(column)?.keys ?? {}, {
          primaryKey: true,
          primaryKeyPosition: columns.length > 1 ? index + 1 : undefined,
        });
      return true;
    }
    const [column] = columns;
    if (column === undefined || severity !== 'blocking' || ownId !== undefined) return false;
    const keys =
      demand.is === 'required' || demand.is === 'unique'
        ? { [demand.is]: true }
        : demand.is === 'enum' && demand.values.length > 0
          ? { enum: typedValues(demand.values, column.type).map((value) => ({ value })) }
          : undefined;
    const [target, stated] = keys
      ? [holder.keys, keys]
      : [holder.options, isConstraint(demand) ? optionsFor(demand, holder.logicalType) : undefined];
    const isFree =
      stated !== undefined &&
      (demand.is === 'required' || Object.keys(stated).every((key) => target[key] === undefined));
    if (isFree) Object.assign(target, stated);
    return isFree;
  }

  function addRelationship(rule: Rule, to: readonly Reference[], holder: Holder): void {
    const spell = (reference: Reference): string => {
      const found = reference.file === undefined ? resolveReference(contract.datasets, reference) : undefined;
      return (
        (found && writeReference({ steps: [found.dataset.name, ...found.column.label.split('.')] })) ?? reference.text
      );
    };
    const from = oneOrList(
      rule.columns.map(({ label }) => writeReference({ steps: [dataset.name, ...label.split('.')] })),
    );
    const start = holder === object ? (from ?? valueAt(written(rule), ['from'])) : undefined;
    holder.relationships.push({ id: rule.ownId, from: start, to: oneOrList(to.map(spell)) });
  }

  function addServiceLevel({
    demand,
    kind,
    columns: [column],
    ownId,
    description,
    severity,
    isServiceLevel,
  }: Rule): boolean {
    const span = demand.is === 'freshness' || demand.is === 'retention' ? inOneUnit(demand.within) : undefined;
    const element = `${dataset.name}.${column?.label}`;
    if (!span || !isServiceLevel || severity !== 'degrading' || dataset.name.includes('.') || element.includes(','))
      return false;
    const property = kind === 'frequency' || kind === 'retention' ? kind : 'latency';
    slaProperties.push({ id: ownId?.match(/^[\w-]+$/)?.[0], property, ...span, element, description });
    return true;
  }

  /** A rule that ODCS has no kind for, or that cannot run. It must not vanish, since it may decide the verdict. */
  function addCustom(rule: Rule, holder: Holder): void {
    const original = written(rule);
    const type = valueAt(original, ['type']);
    const isFluids =
      isMapping(original) &&
      (rule.at.at(-1) === 'implementation' || ['rules', 'validationRules'].includes(String(rule.at.at(-2))));
    const implementation = isFluids ? original : writeDqRule(rule);
    if (rule.kind === 'physicalType' || rule.kind === 'type') holder.keys.physicalType = rule.columns[0]?.typeName;
    else if (implementation) {
      holder.quality.push({ type: 'custom', engine: OWN_ENGINE, implementation });
      losses.push({
        kind: 'carried',
        subject: rule.id,
        message: 'ODCS has no such rule. It is a custom one, which only fluid runs.',
      });
    } else if (rule.kind === 'text') holder.quality.push({ ...ruleHead(rule), severity: undefined, type: 'text' });
    else if (type === 'custom' && fits(pick(original, 'engine', 'implementation'), open(CUSTOM_KEYS)))
      holder.quality.push({ ...ruleHead(rule), type, ...pick(original, 'engine', 'implementation') });
    else if (rule.severity !== 'informational') {
      const reason =
        rule.demand.is === 'unrunnable' ? rule.demand.reason : `A ${rule.kind} rule cannot be stated here.`;
      holder.quality.push({ ...ruleHead(rule), type: 'custom', engine: 'none', implementation: reason });
      losses.push({
        kind: 'approximated',
        subject: rule.id,
        message: `It is a custom rule that does not run. ${reason}`,
      });
    }
  }

  for (const rule of rules) {
    const [column, ...others] = rule.columns;
    const holder = (column && others.length === 0 && holders.get(column)) || object;
    const isOfVector = [...vectors].some(
      (vector) =>
        rule.columns[0] === vector.children[0] || (column === vector && rule.at.includes('logicalTypeOptions')),
    );
    if (isOfVector || setKey(rule, holder) || addServiceLevel(rule)) continue;
    const quality = writeQuality(rule);
    if (quality) holder.quality.push(quality);
    else if (rule.demand.is === 'relationship') addRelationship(rule, rule.demand.to, holder);
    else addCustom(rule, holder);
  }

  const listsOf = ({ quality, relationships }: Holder): Mapping => ({
    relationships: unlessEmpty(relationships),
    quality: unlessEmpty(quality),
  });

  function property(column: Column, describe: (column: Column) => Mapping): Mapping {
    const holder = holders.get(column) ?? object;
    const { logicalType, physicalType, options } = holder;
    const members = column.children.map((child) => ({ role: child.role, property: property(child, describe) }));
    return {
      name: column.name,
      physicalName: column.physicalName === column.name ? undefined : column.physicalName,
      logicalType,
      physicalType,
      ...describe(column),
      ...holder.keys,
      ...(vectors.has(column)
        ? pick(written(column), 'logicalType', 'logicalTypeOptions')
        : { logicalTypeOptions: unlessEmpty(options), ...memberKeys(members, logicalType) }),
      ...listsOf(holder),
    };
  }

  return { property, keys: listsOf(object), slaProperties, losses };
}

function pick(holder: unknown, ...keys: readonly string[]): Mapping {
  return Object.fromEntries(keys.map((key) => [key, valueAt(holder, [key])]));
}
