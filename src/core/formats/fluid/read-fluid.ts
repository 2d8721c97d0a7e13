import { suggest } from '../../diagnostics/closest.js';
import { FluidError } from '../../diagnostics/errors.js';
import type { Column, Contract, Dataset } from '../../model/contract.js';
import { findByName } from '../../model/reference.js';
import { miswritten, notRun } from '../../model/rule.js';
import type { Server } from '../../model/server.js';
import type { Entry } from '../entry.js';
import { readSettings } from '../read-settings.js';
import {
  createRuleBook,
  type RuleBook,
  readSeverity,
  reportDuplicates,
  reportUnknownKeys,
  tagsOf,
} from '../rule-book.js';
import { readColumns } from './columns.js';
import { addDqRules } from './dq-rules.js';
import { addServiceLevels } from './service-levels.js';
import { CONTRACT_KEYS, DQ_KEYS, EXPOSE_KEYS } from './vocabulary.js';

const VERSIONS = /^0\.(5\.7|7\.[1-6])$/;

export function readFluid(root: Entry, env: string | undefined): Omit<Contract, 'warnings' | 'source'> | undefined {
  const version = root.get('fluidVersion').requiredText();
  if (!VERSIONS.test(version)) {
    root
      .get('fluidVersion')
      .report('unsupported-version', `FLUID ${version} is not supported. Versions 0.5.7 and 0.7.1 to 0.7.6 are.`);
    return undefined;
  }
  const exposes = root.get('exposes').items();
  reportDuplicates(exposes, 'exposeId');
  const overrides = environmentOverrides(root, env);
  return {
    id: root.get('id').requiredText(),
    // FLUID versions its exposes, not the product.
    version: exposes[0]?.get('version').text(),
    format: { name: 'fluid', version },
    datasets: exposes.map((expose) => readExpose(expose, overrides)),
    servers: [],
    rules: [],
  };
}

function environmentOverrides(root: Entry, env: string | undefined): Entry[] {
  if (env === undefined) return [];
  const known = root.get('environments').keys();
  if (!known.includes(env))
    throw new FluidError('unknown-name', `The contract has no environment "${env}". ${suggest(env, known)}`);
  return root.get('environments').get(env).get('exposes').items();
}

function readExpose(expose: Entry, overrides: readonly Entry[]): Dataset {
  const name = expose.get('exposeId').requiredText();
  const layers = [...overrides.filter((override) => override.get('exposeId').text() === name), expose];
  const contract = expose.get('contract');
  const book = createRuleBook(name);
  const columns = readColumns(expose, book);

  addPrimaryKey(expose, columns, book);
  for (const rule of contract.get('quality').items()) {
    const head = {
      id: rule.get('rule').text(),
      kind: 'expression',
      severity: readSeverity(rule),
      description: rule.get('description').prose(),
    };
    book.add(rule, head, (entry) => {
      const sql = entry.get('expression').sql();
      return sql ? { is: 'expression', sql } : miswritten('It has no expression.');
    });
  }
  addDqRules(contract.get('dq').get('rules'), columns, book);
  addServiceLevels(
    expose,
    layers.map((layer) => layer.get('qos')),
    columns,
    book,
  );
  if (contract.get('openapiRef').exists) {
    const severity = columns.length === 0 ? 'blocking' : 'informational';
    book.add(
      contract.get('openapiRef'),
      { kind: 'openapiRef', severity },
      notRun('Data is not checked against an OpenAPI document.'),
    );
  }
  if (contract.get('schemaSignature').exists) {
    book.add(
      contract.get('schemaSignature'),
      { kind: 'schemaSignature', severity: 'informational' },
      notRun('It signs the contract, not the data.'),
    );
  }
  reportUnknownKeys(expose, EXPOSE_KEYS, book);
  reportUnknownKeys(contract, CONTRACT_KEYS, book);
  reportUnknownKeys(contract.get('dq'), DQ_KEYS, book);

  const physicalName = expose.get('binding').get('location').get('table').prose() ?? name;
  const binding = readBinding(
    name,
    layers.map((layer) => layer.get('binding')),
  );
  return { name, physicalName, columns, rules: book.rules, binding, at: expose.at };
}

function addPrimaryKey(expose: Entry, columns: readonly Column[], book: RuleBook): void {
  const schema = expose.get('contract').get('schema').items();
  const isKey = (column: Entry): boolean => tagsOf(column).some((tag) => /^primary[-_]key$/.test(tag));
  const firstTagged = schema.find(isKey);
  if (firstTagged) {
    const tagged = columns.filter((_, index) => schema[index] && isKey(schema[index]));
    book.add(firstTagged.get('tags'), { kind: 'primaryKey', columns: tagged }, { is: 'primaryKey' });
    return;
  }
  const entity = expose
    .get('semantics')
    .get('entities')
    .items()
    .find((each) => each.get('type').text() === 'primary');
  if (entity === undefined) return;
  const expression = entity.get('expr').text() ?? entity.get('name').requiredText();
  const column = findByName(columns, expression);
  if (column) book.add(entity, { kind: 'primaryKey', columns: [column] }, { is: 'primaryKey' });
  else {
    const sql = `count(DISTINCT (${expression}\n)) = count(*)`;
    book.add(entity, { kind: 'primaryKey' }, { is: 'expression', sql });
  }
}

/** `layers` holds the environment's binding before the expose's own; the first to state a key wins. */
function readBinding(name: string, layers: readonly Entry[]): Server | undefined {
  const unsetVariables: string[] = [];
  const [first, ...rest] = layers.filter((layer) => layer.exists).map((layer) => layer.deferringUnset(unsetVariables));
  if (first === undefined) return undefined;
  const stated = (pick: (binding: Entry) => Entry): Entry =>
    [first, ...rest].map(pick).find((entry) => entry.exists) ?? pick(first);
  const settings = readSettings((key) =>
    stated((binding) => (key === 'format' ? binding : binding.get('properties')).get(key)),
  );
  return {
    name,
    type: stated((binding) => binding.get('platform')).text() ?? 'unstated',
    path: stated((binding) => binding.get('location').get('path')).text(),
    searchesWorkingFolder: true,
    settings: settings.format === 'other' ? { ...settings, format: undefined } : settings,
    unsetVariables,
    at: first.at,
  };
}
