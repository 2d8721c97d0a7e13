import { isTemporal } from '../../../model/column-type.js';
import { allColumns, type Column, type Dataset } from '../../../model/contract.js';
import type { Rule } from '../../../model/rule.js';
import type { Server } from '../../../model/server.js';
import type { Admission, Terms } from '../../../model/terms.js';
import type { Ledger } from '../ledger.js';
import { columnWords, demandWords, foreignKeyWords, labelOf, promiseWords, typeWords } from '../wording.js';
import { type Cell, escaped, heading, labelled, section, table } from './blocks.js';

export function datasetSection(dataset: Dataset, ledger: Ledger): string {
  const { name, physicalName, description, binding, terms } = dataset;
  const { key, uniqueKeys, foreignKeys, others } = ledger.promisesOf(dataset);
  ledger.keep(dataset, 'name', 'physicalName', 'description', 'tags', 'kind', 'version', 'key', 'state', 'signature');
  ledger.keep(dataset, 'openapi', 'contractId', 'guarantees', 'policy', 'semantics');
  ledger.lose('approximated', dataset, 'binding', 'is named, without its address and settings');
  for (const each of [...uniqueKeys, ...foreignKeys]) ledger.keep(each, 'whole');
  const rows = allColumns(dataset.columns).map((column) => columnRow(column, ledger));
  const blocks = [
    heading(2, `Dataset ${name}`),
    description && escaped(description),
    labelled({
      'Name in the data': physicalName !== name && physicalName,
      Kind: dataset.kind,
      Version: dataset.version,
      State: terms.state,
      Tags: dataset.tags,
      Binding: binding && serverWords(binding),
      'Primary key': key.map(labelOf),
      'Other keys': [
        ...uniqueKeys.map((each) => `unique ${columnWords(each)}`),
        ...foreignKeys.map(foreignKeyWords),
      ].join('; '),
      Compatibility: terms.guarantees.compatibility?.value,
      Evolution: terms.guarantees.evolution,
      'Notice before removal': terms.guarantees.noticePeriod,
      'Contract id': terms.contractId?.value,
      Signature: terms.signature?.value,
      OpenAPI: terms.openapi?.value,
    }),
    table(['Column', 'In the data', 'Type', 'Rules', 'Notes', 'Description'], rows),
    section(3, 'Other rules', ruleTable(others, ledger)),
    ...termSections(terms),
  ];
  return blocks.filter(Boolean).join('\n\n');
}

function columnRow(column: Column, ledger: Ledger): Cell[] {
  const { name, physicalName, storedAs, classification, deprecation, tags = [] } = column;
  const { type: _, ...promises } = ledger.about(column);
  const { type } = column;
  const worded = promiseWords(promises);
  ledger.keep(column, 'name', 'physicalName', 'description', 'tags', 'sensitive', 'classification', 'deprecation');
  ledger.keep(column, 'type', 'storedAs', 'type.maxLength', 'type.width', 'type.digits', 'type.floatBits');
  ledger.keep(column, 'type.format', 'type.defaultZone', 'type.fractionDigits', ...worded.map(([fact]) => fact));
  const { format, defaultZone } = isTemporal(type) ? type : { format: undefined, defaultZone: undefined };
  const joined = (...parts: readonly Cell[]): string => [...new Set(parts)].filter(Boolean).join(', ');
  return [
    labelOf(column),
    physicalName !== name && physicalName,
    joined(
      typeWords(type),
      format && `as ${format}`,
      defaultZone && `in ${defaultZone}`,
      storedAs && `stored as ${typeWords(storedAs)}`,
    ),
    worded.map(([, words]) => words).join('; '),
    joined(
      column.sensitive && 'sensitive',
      classification,
      deprecation && `deprecated${deprecation.since ? ` since ${deprecation.since}` : ''}`,
      ...tags,
    ),
    column.description,
  ];
}

export function ruleTable(rules: readonly Rule[], ledger: Ledger): string {
  for (const rule of rules) ledger.keep(rule, 'whole');
  return table(
    ['Rule', 'Severity', 'Columns', 'Demand', 'Description'],
    rules.map(({ id, severity, columns, demand, description }) => [
      id,
      severity,
      columns.map(labelOf).join(', '),
      demandWords(demand),
      description,
    ]),
  );
}

function termSections({ policy, semantics }: Terms): string[] {
  const { metrics, measures, dimensions, entities } = semantics;
  const elements = Object.entries({ metric: metrics, measure: measures, dimension: dimensions, entity: entities });
  const rows = elements.flatMap(([sort, list]) =>
    list.map(({ name, definition, description }) => [name.value, sort, definitionWords(definition), description]),
  );
  const rules = labelled({
    Classification: policy.classification,
    Authentication: policy.authentication,
    Permissions: policy.permissions.join('; '),
    Restrictions: policy.restrictions.join('; '),
    'Served to agents': policy.agents.isServed && 'yes',
    "Agents' models": admissionWords(policy.agents.models),
    "Agents' use cases": admissionWords(policy.agents.useCases),
    "Agents' limits": Object.entries(policy.agents.limits).map((limit) => limit.join(' ')),
  });
  return [
    section(3, 'Policy', rules),
    section(3, 'Metrics', table(['Name', 'Is a', 'Definition', 'Description'], rows)),
  ];
}

/** `{"agg":"sum","expr":"total"}` as `agg: sum, expr: total`. */
function definitionWords(definition: string): string {
  const tokens = definition.slice(1, -1).match(/"(?:[^"\\]|\\.)*"|[^"]/g) ?? [];
  const words = tokens.map((token) =>
    token.startsWith('"') ? String(JSON.parse(token)) : token.replace(/[:,]/, '$& '),
  );
  return words.join('');
}

export function admissionWords({ allowed, denied }: Admission): string {
  const names = (list: Admission['denied']): string => list.map(({ value }) => value).join(', ');
  return [
    allowed && (allowed.length > 0 ? `only ${names(allowed)}` : 'none'),
    denied.length > 0 && `never ${names(denied)}`,
  ]
    .filter(Boolean)
    .join('; ');
}

export function serverWords({ name, type, environment }: Server): string {
  return `${name} (${environment ? `${type}, ${environment}` : type})`;
}
