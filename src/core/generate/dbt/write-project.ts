// A project for dbt-duckdb, as the texts of its files.
import type { Loss } from '../../formats/conversion.js';
import { type Table, tableEntry, unrendered } from '../../formats/export/dbt.js';
import { DIALECTS } from '../../formats/export/ddl/dialects.js';
import { type SqlColumn, sqlColumns } from '../../formats/export/ddl/sql-type.js';
import { exporter, type Ledger } from '../../formats/export/ledger.js';
import { nameGiver, plainName } from '../../formats/export/names.js';
import { unlessEmpty } from '../../formats/odcs/write-constraint.js';
import { printYaml } from '../../formats/yaml/print.js';
import type { Contract, Dataset } from '../../model/contract.js';
import { isMapping, type Mapping } from '../../model/document.js';
import { groupBy } from '../../model/group-by.js';
import { listed } from '../../model/wording.js';
import { asTemplate, HEADLINE } from './jinja.js';
import { modelSql, type Surroundings } from './model-sql.js';
import { type Model, type Outline, type Source, sourcesOf } from './outline.js';
import { readerOf } from './places.js';
import { ruleTests } from './rule-tests.js';
import { type Database, databasesOf, IGNORED, profile, projectSettings, SCHEMA_MACRO } from './settings.js';

type Node = Model | Source;

const dialect = DIALECTS.duckdb;
/** A name is also a file's, and dbt adds to it. */
const NAMING = { legal: plainName, ignoresCase: true, mostBytes: 100 };

const datasetOf = (node: Node): Dataset | undefined => (node.is === 'source' ? node.dataset : node.expose?.dataset);

/** The dataset whose rules become the node's tests. */
const testedOf = (node: Node): Dataset | undefined =>
  node.is === 'source' && !node.isTested ? undefined : datasetOf(node);

/** It must not be that of one of dbt's own packages. */
const projectName = ({ id }: Contract): string => plainName(id).replace(/^(?=dbt(_duckdb)?$|.$)/, 'product_');

function tablesOf(nodes: readonly Node[], ledger: Ledger): Map<Node, Table> {
  const [modelName, sourceName] = [nameGiver(NAMING), nameGiver(NAMING)];
  const exposesFirst = nodes.toSorted((a, b) => Number(!datasetOf(a)) - Number(!datasetOf(b)));
  return new Map(
    exposesFirst.map((node) => {
      const name = node.is === 'model' ? modelName(node.name) : sourceName(node.dataset.name);
      const reference = node.is === 'model' ? `ref('${name}')` : `source('${plainName(node.product)}', '${name}')`;
      const columns = sqlColumns(datasetOf(node)?.columns ?? [], { dialect, ledger });
      return [
        node,
        { name, reference, identifier: name, columns: new Map(columns.map((each) => [each.column, each])) },
      ];
    }),
  );
}

/** Whether a cast to it keeps every value that the contract allows. */
function isHeldInFull({ column, holds }: SqlColumn, ledger: Ledger): boolean {
  const { type } = ledger.about(column);
  if (type.kind === 'number') return holds === 'exact' || type.floatBits !== undefined;
  return type.kind !== 'any' && holds !== 'nested' && holds !== 'array';
}

function modelConfig({ expose }: Model, databases: ReadonlyMap<string, Database>): Mapping {
  const place = expose?.place;
  if (place?.is !== 'table') return {};
  return {
    database: databases.get(place.path)?.name,
    schema: unrendered(place.schema),
    alias: unrendered(place.table),
  };
}

/** A source is one product's, whose tables may lie in several databases. So each is given by its location. */
function sourceMeta({ place }: Source, typed: readonly SqlColumn[], databases: ReadonlyMap<string, Database>): Mapping {
  const parts = place.is === 'table' ? [databases.get(place.path)?.name ?? '', place.schema, place.table] : [];
  const location = place.is === 'files' ? readerOf(place, typed) : `(from ${parts.map(dialect.quote).join('.')})`;
  // dbt-duckdb formats a location. Of its three ways, this is the one to which braces mean nothing.
  return { external_location: unrendered(location.replaceAll('$', '$$$$')), formatter: 'template' };
}

function filesOf(contract: Contract, outline: Outline, ledger: Ledger): Map<string, string> {
  const sources = sourcesOf(outline);
  const tables = tablesOf([...outline.models, ...sources], ledger);
  const databases = databasesOf(outline);
  const tested = new Map(
    [...tables].flatMap(([node, table]) => [testedOf(node) ?? []].flat().map((each) => [each, table] as const)),
  );
  const around: Surroundings = {
    variables: outline.variables,
    referenceTo: (node) => tables.get(node)?.reference ?? '',
    columnsOf(node) {
      const all = [...(tables.get(node)?.columns.values() ?? [])];
      return { all, typed: all.filter((each) => isHeldInFull(each, ledger)) };
    },
    isRequired: ({ column }) => ledger.about(column).required ?? false,
  };
  const files = new Map<string, string>();
  const addSql = (path: string, text: string): unknown => files.set(path, `{# ${HEADLINE} #}\n${text}`);
  const addYaml = (path: string, document: Mapping): unknown =>
    files.set(path, `# ${HEADLINE}\n${printYaml(document)}`);

  function entryOf(node: Node, table: Table): Mapping {
    const dataset = testedOf(node);
    const { meta, ...entry } = dataset
      ? tableEntry(dataset, table, { dialect, ledger, contract, tables: tested })
      : { meta: undefined };
    const config =
      node.is === 'model'
        ? { ...modelConfig(node, databases), meta }
        : { meta: { ...(isMapping(meta) && meta), ...sourceMeta(node, around.columnsOf(node).typed, databases) } };
    if (dataset) ledger.keep(dataset, 'physicalName', 'binding', 'kind');
    const rounded = around.columnsOf(node).typed.filter(({ holds }) => holds === 'exact');
    if (dataset && rounded.length > 0)
      ledger.assume(
        dataset,
        `A cast rounds what has too many decimals for ${listed(rounded.map(({ name }) => name))}, where a run refuses it.`,
      );
    return { name: table.name, config: unlessEmpty(config), ...entry };
  }
  const entriesOf = (nodes: readonly Node[]): Mapping[] =>
    nodes.flatMap((node) => [tables.get(node) ?? []].flat().map((table) => entryOf(node, table)));

  const name = projectName(contract);
  ledger.keep(contract, 'id', 'builds', 'inputs');
  addYaml('dbt_project.yml', projectSettings(name));
  addYaml('profiles.yml', profile(name, databases));
  files.set('.gitignore', `# ${HEADLINE}\n${IGNORED}`);
  addSql('macros/generate_schema_name.sql', SCHEMA_MACRO);
  const products = [...groupBy(sources, ({ product }) => plainName(product))];
  addYaml('models/schema.yml', {
    sources: unlessEmpty(products.map(([product, own]) => ({ name: product, tables: entriesOf(own) }))),
    models: entriesOf(outline.models),
  });
  for (const model of outline.models) addSql(`models/${tables.get(model)?.name}.sql`, modelSql(model, around));

  const testName = nameGiver({ ...NAMING, reserved: [...tables.values()].map((table) => table.name) });
  for (const [dataset, { name: table, reference, columns }] of tested) {
    for (const { name: rule, isBlocking, around: sql } of ruleTests({ dialect, ledger, dataset, columns })) {
      const config = isBlocking ? '' : "{{ config(severity='warn') }}\n";
      const query = sql.map((each) => asTemplate(each)).join(`{{ ${reference} }}`);
      addSql(`tests/${testName(`${table}__${rule.replace(`${dataset.name}.`, '')}`)}.sql`, `${config}${query}\n`);
    }
  }
  return files;
}

/** The files by their paths in the project, and what they do not say of the datasets that are in it. */
export function writeProject(
  contract: Contract,
  outline: Outline,
): { files: Map<string, string>; losses: readonly Loss[] } {
  const datasets = [...outline.models, ...sourcesOf(outline)].flatMap((node) => testedOf(node) ?? []);
  let files = new Map<string, string>();
  const { losses } = exporter('physical', (chosen, ledger) => {
    files = filesOf(chosen, outline, ledger);
    return '';
  })({ ...contract, datasets });
  return { files, losses };
}
