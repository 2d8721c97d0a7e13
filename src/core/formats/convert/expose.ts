// An ODCS object as a FLUID expose, with what is left over for `extensions.fluidContracts`.
import { allColumns, type Column, type Contract, type Dataset } from '../../model/contract.js';
import { canonicalText, type Mapping } from '../../model/document.js';
import { inIso, parseDuration } from '../../model/duration.js';
import { type Rule, toleratesNone } from '../../model/rule.js';
import { listed } from '../../model/wording.js';
import type { Loss } from '../conversion.js';
import { EXPOSE_KINDS, qos, SENSITIVITIES } from '../fluid/schema/expose.js';
import { columnType } from '../fluid/schema/values.js';
import { fluidTypeName } from '../fluid/type-name.js';
import { writeValidationRule } from '../fluid/validation-rules.js';
import { writeDqRule } from '../fluid/write-dq-rule.js';
import { unlessEmpty } from '../odcs/write-constraint.js';
import { writeRules } from '../odcs/write-rules.js';
import { fits } from '../schema/conform.js';
import { parseTypeName } from '../type-names.js';

interface WrittenExpose {
  readonly expose: Mapping;
  readonly odcs: Mapping | undefined;
  readonly slaProperties: readonly Mapping[];
  readonly losses: readonly Loss[];
}

export function tagsFrom(tags: readonly string[] = []): string[] | undefined {
  const spelled = tags.map((tag) => tag.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, ''));
  return unlessEmpty([...new Set(spelled)].filter(Boolean));
}

export function writeExpose(contract: Contract, dataset: Dataset, head: Mapping, binding: Mapping): WrittenExpose {
  const stated = new Map(
    dataset.columns.map((column) => [column, { required: false, isKey: false, validationRules: [] as Mapping[] }]),
  );
  const dqRules: Mapping[] = [];
  const quality: Mapping[] = [];

  /** Whether a key of FLUID now states the rule. */
  function place(rule: Rule): boolean {
    const { demand, severity, columns } = rule;
    const holders = columns.flatMap((column) => stated.get(column) ?? []);
    const [holder] = holders;
    if (demand.is === 'type') return true;
    if (holders.length < columns.length) return false;
    if (demand.is === 'required' || demand.is === 'primaryKey') {
      for (const each of holders) each[demand.is === 'required' ? 'required' : 'isKey'] = true;
      return true;
    }
    const isPlain = demand.is === 'metric' && demand.metric.of === 'invalid' && toleratesNone(demand) && demand.metric;
    const validations = (isPlain ? isPlain.constraints : [demand]).map(writeValidationRule);
    if (holder && severity === 'blocking' && !validations.includes(undefined)) {
      holder.validationRules.push(...validations.map((each) => ({ ...each, message: rule.description })));
      return true;
    }
    if (demand.is === 'expression' && !holder && severity !== 'experimental') {
      const word = { blocking: 'error', degrading: 'warning', informational: 'info' }[severity];
      return quality.push({ rule: rule.id, expression: demand.sql, severity: word, description: rule.description }) > 0;
    }
    const dqRule = writeDqRule(rule);
    return dqRule !== undefined && dqRules.push(dqRule) > 0;
  }

  const left = dataset.rules.filter((rule) => !place(rule));
  const ruled = new Set(left.flatMap(({ columns }) => columns));
  const refined = dataset.columns.filter((column) => ruled.has(column) || !isPlainlyTyped(column));
  const rest = writeRules(contract, dataset, left);
  const odcs = {
    properties: unlessEmpty(refined.map((column) => rest.property(column, describeNested))),
    ...rest.keys,
  };
  const needsPart = unlessEmpty(odcs) !== undefined || dataset.name !== head.exposeId;

  const expose = {
    ...head,
    kind: EXPOSE_KINDS.split(' ').find((kind) => kind === dataset.kind) ?? 'table',
    description: dataset.description,
    tags: tagsFrom(dataset.tags),
    binding,
    contract: {
      schema: [...stated].map(([column, { required, isKey, validationRules }]) => ({
        name: column.physicalName,
        type: typeOf(column),
        required: required || undefined,
        description: column.description,
        sensitivity: sensitivityOf(column),
        tags: unlessEmpty([
          ...(isKey ? ['primary-key'] : []),
          ...(tagsFrom([...(column.tags ?? []), ...(column.deprecation ? ['deprecated'] : [])]) ?? []).filter(
            (tag) => tag !== 'primary-key',
          ),
        ]),
        labels: unlessEmpty({ deprecatedSince: column.deprecation?.since }),
        validationRules: unlessEmpty(validationRules),
      })),
      dq: unlessEmpty({ rules: unlessEmpty(dqRules) }),
      quality: unlessEmpty(quality),
    },
    qos: unlessEmpty(
      qosOf(
        contract,
        dataset,
        dqRules.some(({ type }) => type === 'freshness'),
      ),
    ),
  };
  const carried = [
    ...refined.filter((column) => !isPlainlyTyped(column)).map(({ name }) => `the type or name of ${name}`),
    ...left.filter(({ severity }) => severity !== 'informational').map(({ id }) => id),
  ];
  const message = `FLUID has no key for ${listed(carried, 20)}. Under extensions.fluidContracts, only fluid enforces them.`;
  return {
    expose,
    odcs: needsPart ? { name: dataset.name, ...odcs } : undefined,
    slaProperties: rest.slaProperties,
    losses: [
      ...(carried.length > 0 ? [{ kind: 'carried', subject: dataset.name, message } as const] : []),
      ...rest.losses,
    ],
  };
}

/** The contract's own name for the type, where FLUID has it and means the same by it. */
function typeOf(column: Column): string {
  const shape = fits(column.typeName, columnType) ? parseTypeName(column.typeName ?? '', 'unbounded') : undefined;
  const isSame = shape && !shape.members?.length && !shape.values && fluidTypeName(shape) === fluidTypeName(column);
  return (isSame && column.typeName) || fluidTypeName(column);
}

/** Whether a FLUID type and one name say all that there is to say of a column's type. */
function isPlainlyTyped(column: Column): boolean {
  const { type, storedAs, children, name, physicalName } = column;
  const isSame = canonicalText(parseTypeName(fluidTypeName(column), 'unbounded')?.type) === canonicalText(type);
  return isSame && storedAs === undefined && children.length === 0 && name === physicalName;
}

/** The expose describes its own columns, but not those nested in them. */
function describeNested({ label, name, role, description, classification, tags }: Column): Mapping {
  return role === 'field' && label === name ? {} : { description, classification, tags: unlessEmpty(tags) };
}

function sensitivityOf(column: Column): string | undefined {
  const known = SENSITIVITIES.split(' ').find((word) => word === column.classification?.toLowerCase());
  if (!column.sensitive) return known;
  if (known && /^(pii|phi|confidential|restricted)$/.test(known)) return known;
  return allColumns([column]).some(({ tags }) => tags?.includes('pii')) ? 'pii' : 'confidential';
}

/** Beside a freshness rule, `freshnessSLO` would be judged on that rule's column, so it is then left out. */
function qosOf({ product }: Contract, dataset: Dataset, hasClock: boolean): Mapping {
  const levels = product.serviceLevels.filter((level) => (level.dataset ?? dataset.name) === dataset.name);
  const entries = levels.map(({ name, value }): [string, string | undefined] => {
    const duration = parseDuration(value);
    if (name === 'latency') return ['freshnessSLO', duration && !hasClock ? inIso(duration) : undefined];
    return [name, duration ? inIso(duration) : value.replace(/\s*(percent|%)$/, '%')];
  });
  return Object.fromEntries(entries.filter(([key, value]) => value !== undefined && fits({ [key]: value }, qos)));
}
