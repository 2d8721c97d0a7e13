// A semantic model of the Open Semantic Interchange, in which a metric is one SQL expression over datasets' fields.
import type { Column } from '../../../model/contract.js';
import type { Mapping } from '../../../model/document.js';
import type { Dimension, Meaning } from '../../../model/semantic-model.js';
import { type Sql, verbatim } from '../../../sql/sql.js';
import { unlessEmpty } from '../../odcs/write-constraint.js';
import { printYaml } from '../../yaml/print.js';
import { isInstant } from '../held-type.js';
import { isPlainName, nameGiver, plainName, provenance } from '../names.js';
import { identifier } from './identifiers.js';
import { descriptionOf, type Outline, otherNames, placeOf } from './outline.js';
import {
  type Aggregate,
  aggregated,
  aggregatesOf,
  bareColumn,
  type Figure,
  fill,
  filteredValue,
  flattened,
  partsIn,
  print,
  type Table,
} from './parts.js';
import { keysOf, relationshipsOf, tellOfTimes } from './relationships.js';
import { atGrain } from './tables.js';

const VERSION = '0.2.0.dev0';
const SPELLING = { fractional: (value: string) => `CAST(${value} AS DOUBLE PRECISION)` };
const TYPES: Partial<Record<Column['type']['kind'], string>> = {
  string: 'String',
  uuid: 'String',
  integer: 'Integer',
  boolean: 'Boolean',
  date: 'Date',
  time: 'Time',
};

const expression = (whole: Sql): Mapping => ({
  dialects: [{ dialect: 'ANSI_SQL', expression: print(whole, SPELLING) }],
});
const stored = ({ physicalName }: Column): Sql => verbatim(identifier(physicalName));

function about(meaning: Meaning | undefined, guidance: readonly string[] = []): Mapping {
  return {
    description: meaning?.description,
    ai_context: unlessEmpty({
      instructions: guidance.join('\n') || undefined,
      synonyms: unlessEmpty(otherNames(meaning)),
    }),
  };
}

function typeOf(column: Column, { ledger }: Outline): string | undefined {
  const promises = ledger.about(column);
  const { type } = promises;
  if (type.kind === 'timestamp') return isInstant(column, promises) ? 'DateTimeTz' : 'DateTime';
  return type.kind === 'number' && type.digits ? 'Decimal' : TYPES[type.kind];
}

export function writeOsi(outline: Outline): string {
  const { contract, ledger, tables, joins, tell, renamed } = outline;
  const figures = outline.figures(({ measure, value, conditions }) => {
    if (measure.nonAdditive) return 'OSI has no non-additive metric, and a plain aggregate would give other numbers.';
    const steps = partsIn([value, ...conditions], 'reach').flatMap(({ route }) => route);
    const isPlain = steps.every(
      (step) => !joins.some((each) => each !== step && each.from === step.from && each.to === step.to),
    );
    return isPlain ? undefined : 'It needs one of several joins between two datasets, and OSI cannot say which.';
  });
  const aggregates = new Set(figures.flatMap(aggregatesOf));
  const names = new Map<Table | Dimension | Aggregate, string>();
  const datasetName = nameGiver({ ignoresCase: true });

  /** Each column is a field of its own name, which is how keys and metrics name it. */
  function fieldsOf(table: Table): Mapping[] {
    const { columns, meanings } = table.offer;
    const give = nameGiver({ ignoresCase: true, reserved: columns.map(({ physicalName }) => physicalName) });
    const fields = new Map<string, Mapping>();
    for (const column of columns) {
      const [name, datatype] = [column.physicalName, typeOf(column, outline)];
      ledger.keep(column, 'physicalName', 'description', ...(datatype ? (['type'] as const) : []));
      fields.set(name, { name, expression: expression(stored(column)), datatype, ...about(meanings.get(column)) });
    }
    for (const [dimension, value] of table.dimensions) {
      const column = bareColumn(value);
      const name =
        column?.physicalName === dimension.name ? dimension.name : renamed(table, dimension.name, give(dimension.name));
      names.set(dimension, name);
      fields.set(name, {
        name,
        expression: expression(fill(value, 'column', stored)),
        datatype: column && typeOf(column, outline),
        ...about({ ...dimension, description: dimension.description ?? column?.description }),
        dimension: { is_time: dimension.type === 'time' },
      });
    }
    // `COUNT(1)` would not tell whose rows it counts.
    for (const each of aggregates) {
      if (each.table !== table || partsIn([filteredValue(each)], 'column').length > 0) continue;
      if (partsIn([each.value], 'reach').length > 0 || each.measure.aggregation === undefined) continue;
      const name = give(`${each.name}_value`);
      names.set(each, name);
      fields.set(name, { name, expression: expression(each.value) });
    }
    return [...fields.values()];
  }

  function datasetEntry(table: Table): Mapping {
    const { dataset, meanings, guidance } = table.offer;
    const { primary, unique } = keysOf(table, outline);
    names.set(table, renamed(table, dataset.name, datasetName(dataset.name)));
    ledger.keep(dataset, 'name', 'physicalName');
    const path = [...placeOf(dataset, contract).qualifiers, dataset.physicalName];
    return {
      name: names.get(table),
      source: path.map((each) => (isPlainName(each) ? each : identifier(each))).join('.'),
      primary_key: primary && spelled(primary),
      unique_keys: unlessEmpty(unique.map(spelled)),
      ...about({ ...meanings.get(dataset), description: descriptionOf(table) }, guidance),
      fields: fieldsOf(table),
    };
  }

  const field = (table: Table, name = ''): Sql => verbatim(`${identifier(names.get(table) ?? '')}.${identifier(name)}`);
  function overFields(figure: Figure): Sql {
    if (figure.is === 'formula') return fill(flattened(figure), 'figure', overFields);
    const value = names.has(figure) ? field(figure.table, names.get(figure)) : figure.value;
    const whole = aggregated(figure.measure, filteredValue({ ...figure, value }));
    const own = fill(whole, 'column', (column) => field(figure.table, column.physicalName));
    return fill(own, 'reach', ({ table, dimension }) => atGrain(dimension, field(table, names.get(dimension))));
  }

  const metricName = nameGiver({ ignoresCase: true });
  function metricEntry(figure: Figure): Mapping {
    if (new Set(aggregatesOf(figure).map(({ table }) => table)).size > 1)
      tell(
        'approximated',
        figure.table,
        figure.name,
        'It spans datasets, and OSI does not say that each is aggregated before they are joined.',
      );
    const name = renamed(figure.table, figure.name, metricName(figure.name));
    return { name, expression: expression(overFields(figure)), ...about(figure) };
  }

  const datasets = tables.map(datasetEntry);
  const relationshipName = nameGiver({ ignoresCase: true });
  const relationships = relationshipsOf(outline).map(({ from, entity, columns, to, keys }) => ({
    name: relationshipName(`${names.get(from)}_to_${entity.name}`),
    from: names.get(from),
    to: names.get(to),
    from_columns: spelled(columns),
    to_columns: spelled(keys),
  }));
  tellOfTimes(outline);
  ledger.keep(contract, 'description');
  const model = {
    name: plainName(contract.id),
    description: contract.product.description,
    datasets,
    relationships: unlessEmpty(relationships),
    metrics: unlessEmpty(figures.filter(({ role }) => role !== 'part').map(metricEntry)),
  };
  return `# ${provenance(contract, ledger)}\n${printYaml({ version: VERSION, semantic_model: [model] })}`;
}

const spelled = (columns: readonly Column[]): string[] => columns.map(({ physicalName }) => physicalName);
