// A source for dbt 1.10.8 or later, with the tests that dbt itself brings.
import type { Column, Contract, Dataset } from '../../model/contract.js';
import type { Mapping } from '../../model/document.js';
import { hasVariable } from '../../model/variable.js';
import { unlessEmpty } from '../odcs/write-constraint.js';
import { exactNumber, printYaml } from '../yaml/print.js';
import type { Dialect } from './ddl/dialect.js';
import { DIALECTS } from './ddl/dialects.js';
import { valuesSql } from './ddl/literals.js';
import { type SqlColumn, sqlColumns, type Writing } from './ddl/sql-type.js';
import { datasetsOf, type Ledger } from './ledger.js';
import { nameGiver, physicalNames, plainName } from './names.js';
import { parentKey } from './parent-key.js';

const PLATFORMS: readonly (readonly [RegExp, Dialect])[] = [
  [/^postgres/i, DIALECTS.postgres],
  [/^snowflake/i, DIALECTS.snowflake],
  [/^(bigquery|gcp)/i, DIALECTS.bigquery],
  [/^(databricks|spark)/i, DIALECTS.spark],
];

export interface Table {
  readonly name: string;
  /** How dbt is asked for it, as in `source('shop', 'orders')`. */
  readonly reference: string;
  readonly identifier: string;
  readonly columns: ReadonlyMap<Column, SqlColumn>;
}

interface Source extends Writing {
  readonly contract: Contract;
  readonly tables: ReadonlyMap<Dataset, Table>;
}

/** Text that dbt's Jinja gives back as it is. dbt also calls what looks like `var(…)` in a test's arguments. */
export function unrendered(text: string): string {
  if (!/\{[{%#]|[}%#]\}|^\s*(env_var|ref|var|source|doc)\s*\(/.test(text)) return text;
  return `{{ ${JSON.stringify(text).replaceAll('{', '\\x7b').replaceAll('}', '\\x7d')} }}`;
}

export function writeDbt(contract: Contract, ledger: Ledger): string {
  const [server] = [...contract.servers, ...contract.datasets.flatMap(({ binding }) => binding ?? [])];
  const dialect = PLATFORMS.find(([types]) => types.test(server?.type ?? ''))?.[1] ?? DIALECTS.duckdb;
  const sourceName = plainName(contract.id);
  const tableName = nameGiver({ legal: plainName, ignoresCase: true });
  const tables = physicalNames(datasetsOf(contract), dialect.tableNames, ledger).map(([dataset, identifier]) => {
    const columns = new Map(sqlColumns(dataset.columns, { dialect, ledger }).map((each) => [each.column, each]));
    const name = tableName(dataset.name);
    return [dataset, { name, reference: `source('${sourceName}', '${name}')`, identifier, columns }] as const;
  });
  const source = { dialect, ledger, contract, tables: new Map(tables) };
  const schema = server?.address.schema ?? server?.address.dataset;
  ledger.keep(contract, 'id', 'description');
  const { description } = contract.product;
  return printYaml({
    version: 2,
    sources: [
      {
        name: sourceName,
        description: description && unrendered(description),
        schema: schema && !hasVariable(schema) ? unrendered(schema) : undefined,
        quoting: { identifier: true },
        tables: tables.map(([dataset, table]) => tableEntry(dataset, table, source)),
      },
    ],
  });
}

/** A table's description, columns and tests. */
export function tableEntry(dataset: Dataset, { name, identifier, columns }: Table, source: Source): Mapping {
  const { dialect, ledger } = source;
  const { key, uniqueKeys } = ledger.promisesOf(dataset);
  const written = (wanted: readonly Column[]): SqlColumn[] | undefined => {
    const found = wanted.flatMap((column) => columns.get(column) ?? []);
    return found.length === wanted.length && found.length > 0 ? found : undefined;
  };
  const tests = new Map<string, Mapping>();
  const testOnTable = (test: string, column_name: string, more?: Mapping): void => {
    tests.set(JSON.stringify([test, column_name, more]), { [test]: { arguments: { column_name, ...more } } });
  };
  for (const [wanted, holder, fact] of [
    [key, dataset, 'key'] as const,
    ...uniqueKeys.map((each) => [each, each, 'whole'] as const),
  ]) {
    const parts = written(wanted);
    if (parts === undefined) continue;
    if (parts.length > 1) testOnTable('unique', joined(parts, dialect));
    ledger.keep(holder, fact);
  }

  const entries = [...columns.values()].map((target) => {
    const own = columnTests(target, dataset, source);
    // Not every adapter escapes the quotes inside a name.
    const isQuotable = dialect.quote(target.name).length === target.name.length + 2;
    if (!isQuotable) for (const [test, more] of own) testOnTable(test, dialect.quote(target.name), more);
    ledger.keep(target.column, 'description');
    return {
      name: unrendered(target.name),
      quote: true,
      data_type: unrendered(target.sql),
      description: target.column.description && unrendered(target.column.description),
      data_tests: isQuotable
        ? unlessEmpty(own.map(([test, more]) => (more ? { [test]: { arguments: more } } : test)))
        : undefined,
    };
  });
  if (name === dataset.name) ledger.keep(dataset, 'name');
  ledger.keep(dataset, 'description');
  return {
    name,
    identifier: identifier === name ? undefined : unrendered(identifier),
    description: dataset.description && unrendered(dataset.description),
    meta: unlessEmpty({ primary_key: written(key)?.map((part) => unrendered(part.name)) }),
    data_tests: unlessEmpty([...tests.values()]),
    columns: unlessEmpty(entries),
  };
}

/** One text for several values, null if one is. Lengths keep `('a', 'bc')` apart from `('ab', 'c')`. */
function joined(parts: readonly SqlColumn[], { quote, types }: Dialect): string {
  const text = (sql: string): string => `cast(${sql} as ${types.text})`;
  const values = parts.map(({ name }) => text(quote(name)));
  return `(${values.map((value) => `${text(`length(${value})`)} || ':' || ${value}`).join(' || ')})`;
}

function columnTests(target: SqlColumn, dataset: Dataset, source: Source): [test: string, more?: Mapping][] {
  const { contract, dialect, ledger, tables } = source;
  const { column } = target;
  const { required, unique, values } = ledger.about(column);
  const { key, foreignKeys } = ledger.promisesOf(dataset);
  const tests = new Map<string, [string, Mapping?]>();
  const add = (...test: [string, Mapping?]): unknown => tests.set(JSON.stringify(test), test);
  if (required) add('not_null');
  if (unique || (key.length === 1 && key[0] === column)) add('unique');
  ledger.keep(column, 'required', 'unique');

  const literals = values && valuesSql(target, values, source);
  if (values && literals?.length) {
    add('accepted_values', acceptedValues(values, literals));
    ledger.keep(column, 'values');
  }
  for (const foreignKey of foreignKeys.filter(({ columns }) => columns.length === 1 && columns[0] === column)) {
    const to = parentKey(foreignKey, contract);
    const parent = to && tables.get(to.dataset);
    const field = to?.columns[0] && parent?.columns.get(to.columns[0]);
    if (!parent || !field) continue;
    add('relationships', {
      to: parent.reference,
      field: unrendered(dialect.quote(field.name)),
    });
    ledger.keep(foreignKey, 'whole');
  }
  return [...tests.values()];
}

/** dbt puts quotes around a value but escapes nothing, and reads a number as a double. Past that, it is given SQL. */
function acceptedValues(values: readonly string[], literals: readonly string[]): Mapping {
  if (values.every((value, index) => literals[index] === `'${value}'`)) return { values: values.map(unrendered) };
  const spelled = (sql: string): unknown => (String(Number(sql)) === sql && exactNumber(sql)) || unrendered(sql);
  return { values: literals.map(spelled), quote: false };
}
