import type { Contract, Dataset } from '../../model/contract.js';
import { notRun } from '../../model/rule.js';
import type { Server } from '../../model/server.js';
import type { Entry } from '../entry.js';
import { readSettings } from '../read-settings.js';
import { createRuleBook, type RuleBook, reportDuplicates, reportUnknownKeys } from '../rule-book.js';
import { addColumnRules, addPrimaryKey } from './column-rules.js';
import { type Conventions, readProperties } from './properties.js';
import { addQualityRules } from './quality.js';
import { addRelationships } from './relationships.js';
import { addServiceLevels } from './service-levels.js';
import { CONTRACT_KEYS, OBJECT_KEYS } from './vocabulary.js';

const SERVERS_WITHOUT_INT_WIDTH = ['bigquery', 'snowflake', 'oracle'];

export function readOdcs(root: Entry): Omit<Contract, 'warnings' | 'source'> {
  const apiVersion = root.get('apiVersion').requiredText();
  if (apiVersion !== '' && !/^v?3\.[0-2](\.\d+)?$/.test(apiVersion)) {
    root
      .get('apiVersion')
      .report('unsupported-version', `ODCS ${apiVersion} is not supported. Versions 3.0 to 3.2 are.`);
  }
  const servers = root.get('servers').items().map(readServer);
  const conventions: Conventions = {
    datesHoldTimes: /^v?3\.0/.test(apiVersion),
    plainInt: servers.some(({ type }) => SERVERS_WITHOUT_INT_WIDTH.includes(type)) ? 'unbounded' : 32,
  };

  const objects = root.get('schema').items();
  reportDuplicates(objects, 'name');
  const books = new Map(objects.map((object) => readObject(object, conventions)));
  const productBook = createRuleBook('');
  addServiceLevels(root, books, productBook);
  reportUnknownKeys(root, CONTRACT_KEYS, productBook);

  return {
    id: root.get('id').requiredText(),
    version: root.get('version').text(),
    format: { name: 'odcs', version: apiVersion.replace(/^v/, '') },
    datasets: [...books.keys()],
    servers,
    rules: productBook.rules,
  };
}

function readObject(object: Entry, conventions: Conventions): [Dataset, RuleBook] {
  const name = object.get('name').requiredText();
  const book = createRuleBook(name);
  const { columns, declarations, computed } = readProperties(object.get('properties'), conventions);
  const dataset: Dataset = {
    name,
    physicalName: object.get('physicalName').text() ?? name,
    id: object.get('id').text(),
    columns,
    rules: book.rules,
    at: object.at,
  };

  for (const declaration of declarations) {
    addColumnRules(declaration, book);
    const { column, property } = declaration;
    if (property === undefined) continue;
    addQualityRules(property.get('quality'), { columns, column }, book);
    addRelationships(property.get('relationships'), { dataset, column }, book);
  }
  addPrimaryKey(declarations, book);
  addQualityRules(object.get('quality'), { columns }, book);
  addRelationships(object.get('relationships'), { dataset }, book);
  for (const measure of computed) {
    const severity = measure.get('quality').exists ? 'blocking' : 'informational';
    const id = `${name}.${measure.get('name').requiredText()}.measure`;
    book.add(
      measure,
      { id, kind: 'measure', severity },
      notRun('It is computed by a query, so a delivery does not hold it.'),
    );
  }
  if (object.get('logicalType').text() === 'blob') {
    book.add(object.get('logicalType'), { kind: 'blob' }, notRun('Unstructured files are not checked.'));
  }
  reportUnknownKeys(object, OBJECT_KEYS, book);
  return [dataset, book];
}

function readServer(written: Entry): Server {
  const unsetVariables: string[] = [];
  const server = written.deferringUnset(unsetVariables);
  const custom = server.get('customProperties').items();
  const setting = (key: string): Entry =>
    custom.find((entry) => entry.get('property').text() === key)?.get('value') ?? server.get(key);
  return {
    name: server.get('server').text() ?? server.get('id').text() ?? '',
    type: server.get('type').requiredText(),
    environment: server.get('environment').text(),
    path: server.get('path').text(),
    searchesWorkingFolder: false,
    settings: readSettings(setting),
    unsetVariables,
    at: server.at,
  };
}
