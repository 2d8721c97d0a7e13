// A semantic view of Snowflake, over the tables that the `snowflake` target creates.
import { FluidError } from '../../../diagnostics/errors.js';
import type { Column } from '../../../model/contract.js';
import type { Dimension, Meaning } from '../../../model/semantic-model.js';
import { call, type Sql, verbatim } from '../../../sql/sql.js';
import { DIALECTS } from '../ddl/dialects.js';
import { nameGiver, physicalNames, plainName, provenance } from '../names.js';
import { descriptionOf, type Outline, otherNames, placeOf } from './outline.js';
import {
  aggregated,
  bareColumn,
  type Figure,
  fill,
  filteredValue,
  inputsOf,
  partsIn,
  print,
  type Table,
} from './parts.js';
import { keysOf, type Relationship, relationshipsOf, tellOfTimes } from './relationships.js';
import { atGrain, dimensionIn } from './tables.js';

const { quote, literal, tableNames, columnNames } = DIALECTS.snowflake;
const SPELLING = { quoteText: literal, fractional: (value: string) => `CAST(${value} AS DOUBLE)` };

const list = (items: readonly string[]): string => `(${items.join(', ')})`;
const clause = (word: string, items: readonly string[]): string[] =>
  items.length > 0 ? [`  ${word} (\n    ${items.join(',\n    ')}\n  )`] : [];

function about(meaning: Meaning): string {
  const synonyms = otherNames(meaning).map(literal);
  const comment = meaning.description ? ` COMMENT = ${literal(meaning.description)}` : '';
  return (synonyms.length > 0 ? ` WITH SYNONYMS = ${list(synonyms)}` : '') + comment;
}

/** Snowflake allows no table to refer to itself, by however long a way. */
function withoutCircles(all: readonly Relationship[], { tell }: Outline): Relationship[] {
  const kept: Relationship[] = [];
  for (const each of all) {
    const reached = new Set([each.to]);
    for (const table of reached) for (const { from, to } of kept) if (from === table) reached.add(to);
    const say = (kind: 'dropped' | 'approximated', message: string): void =>
      tell(kind, each.from, each.entity.name, message);
    if (reached.has(each.from)) say('dropped', 'Its join closes a circle, which a semantic view does not allow.');
    else {
      if (kept.some(({ from, to }) => from === each.from && to === each.to))
        say(
          'approximated',
          `It is a second way to ${each.to.offer.dataset.name}, so metrics need USING to choose one.`,
        );
      kept.push(each);
    }
  }
  return kept;
}

type Element = Table | Column | Dimension | Figure;

function namesOf({ tables, ledger, renamed }: Outline, figures: readonly Figure[]): Map<Element, string> {
  const names = new Map<Element, string>();
  const [alias, ofView] = [nameGiver(tableNames), nameGiver(tableNames)];
  const named = (figure: Figure, given: string): unknown =>
    names.set(figure, figure.role === 'part' ? given : renamed(figure.table, figure.name, given));
  for (const table of tables) {
    const { dataset, columns } = table.offer;
    names.set(table, renamed(table, dataset.name, alias(dataset.name)));
    for (const [column, name] of physicalNames(columns, columnNames, ledger)) names.set(column, name);
    const aggregates = figures.filter((each) => each.is === 'aggregate').filter((each) => each.table === table);
    const readers = [...table.dimensions, ...aggregates.map((each) => [each, filteredValue(each)] as const)].map(
      ([element, value]) => ({ element, columns: partsIn([value], 'column') }),
    );
    const give = nameGiver(columnNames);
    /** In other expressions, a column's name would come to mean the dimension or metric that bears it too. */
    function unshadowing(element: Dimension | Figure, same?: Column): string {
      const read = readers.flatMap((each) => (each.element === element ? [] : each.columns));
      for (;;) {
        const name = give(element.name);
        if (!read.some((column) => column !== same && names.get(column) === name)) return name;
      }
    }
    for (const [dimension, value] of table.dimensions)
      names.set(dimension, renamed(table, dimension.name, unshadowing(dimension, bareColumn(value))));
    for (const figure of aggregates) named(figure, unshadowing(figure));
  }
  for (const figure of figures) if (figure.is === 'formula') named(figure, ofView(figure.name));
  return names;
}

export function writeSemanticView(outline: Outline): string {
  const { contract, ledger, tables, tell } = outline;
  const relationships = withoutCircles(relationshipsOf(outline), outline);
  const figures = outline.figures(({ table, measure: { nonAdditive }, value, conditions }) => {
    if (nonAdditive && !dimensionIn(table, nonAdditive.dimension))
      return `It needs the dimension "${nonAdditive.dimension}", which is not in the export.`;
    const steps = partsIn([value, ...conditions], 'reach').flatMap(({ route }) => route);
    const isPlain = steps.every((step) => {
      const ways = relationships.filter(({ from, to }) => from === step.from && to === step.to);
      return ways.length === 1 && ways[0]?.entity === step.entity;
    });
    return isPlain ? undefined : 'It needs a join that the view lacks, or cannot tell from another.';
  });
  const names = namesOf(outline, figures);
  const nameOf = (element: Element): string => quote(names.get(element) ?? '');
  const within = (table: Table, element: Element): string => `${nameOf(table)}.${nameOf(element)}`;
  const metricName = (figure: Figure): string =>
    figure.is === 'formula' ? nameOf(figure) : within(figure.table, figure);
  function spell(table: Table, whole: Sql): string {
    const rows = fill(whole, 'column', (column) => verbatim(within(table, column)));
    const joined = fill(rows, 'reach', (each) => atGrain(each.dimension, verbatim(within(each.table, each.dimension))));
    return print(
      fill(joined, 'figure', (each) => verbatim(metricName(each))),
      SPELLING,
    );
  }

  const sources = new Map(
    physicalNames(
      tables.map(({ offer }) => offer.dataset),
      tableNames,
      ledger,
    ),
  );
  function tableEntry(table: Table): string {
    const { dataset, meanings } = table.offer;
    const { type, qualifiers } = placeOf(dataset, contract);
    const path = [
      ...(/^snowflake/i.test(type) ? qualifiers : []).map((each) => nameGiver(tableNames)(each)),
      sources.get(dataset) ?? '',
    ];
    const { primary, unique } = keysOf(table, outline);
    ledger.keep(dataset, 'name');
    return [
      `${nameOf(table)} AS ${path.map(quote).join('.')}`,
      primary ? ` PRIMARY KEY ${list(primary.map(nameOf))}` : '',
      ...unique.map((columns) => ` UNIQUE ${list(columns.map(nameOf))}`),
      about({ ...meanings.get(dataset), description: descriptionOf(table) }),
    ].join('');
  }

  function metricEntry(figure: Figure): string {
    const { table } = figure;
    const head = `${figure.role === 'part' ? 'PRIVATE ' : ''}${metricName(figure)}`;
    if (figure.is === 'formula') return `${head} AS ${spell(table, figure.sql)}${about(figure)}`;
    const { aggregation, nonAdditive } = figure.measure;
    const say = (message: string): void => tell('approximated', table, figure.name, message);
    if (aggregation === undefined) say('Its aggregate is copied as written, and may not be one that Snowflake has.');
    if (nonAdditive && figure.conditions.length > 0)
      say(`Snowflake finds the ${nonAdditive.choice} of ${nonAdditive.dimension} before its filter, not after.`);
    const edge = nonAdditive && dimensionIn(table, nonAdditive.dimension);
    // The rows that sort last are the ones that count.
    const order = edge
      ? ` NON ADDITIVE BY (${within(table, edge)} ${nonAdditive.choice === 'max' ? 'ASC' : 'DESC'} NULLS FIRST)`
      : '';
    // The mean of a NUMBER is rounded to six more decimals than it has.
    const value = aggregation === 'avg' ? call('fractional', filteredValue(figure)) : filteredValue(figure);
    return `${head}${order} AS ${spell(table, aggregated(figure.measure, value))}${about(figure)}`;
  }

  const relationshipName = nameGiver(tableNames);
  const relationshipEntry = ({ from, entity, columns, to, keys }: Relationship): string =>
    `${quote(relationshipName(`${from.offer.dataset.name}_to_${entity.name}`))} AS ${nameOf(from)} ${list(columns.map(nameOf))} REFERENCES ${nameOf(to)} ${list(keys.map(nameOf))}`;
  const dimensions = tables.flatMap((table) =>
    [...table.dimensions].map(([each, value]) => `${within(table, each)} AS ${spell(table, value)}${about(each)}`),
  );
  if (dimensions.length + figures.length === 0)
    throw new FluidError(
      'usage',
      `No dimension or metric of ${contract.id} can be exported. Run fluid validate on it.`,
    );
  tellOfTimes(outline);
  ledger.keep(contract, 'description');
  const { description } = contract.product;
  const lines = [
    `-- ${provenance(contract, ledger)}`,
    `CREATE SEMANTIC VIEW ${quote(nameGiver(tableNames)(plainName(`${contract.id}_semantics`)))}`,
    ...clause('TABLES', tables.map(tableEntry)),
    ...clause('RELATIONSHIPS', relationships.map(relationshipEntry)),
    ...clause('DIMENSIONS', dimensions),
    ...clause('METRICS', inputsFirst(figures).map(metricEntry)),
    ...(description ? [`  COMMENT = ${literal(description)}`] : []),
  ];
  return `${lines.join('\n')};\n`;
}

function inputsFirst(figures: readonly Figure[]): Figure[] {
  const ordered = new Set<Figure>(figures.filter(({ is }) => is === 'aggregate'));
  function add(figure: Figure): void {
    if (ordered.has(figure)) return;
    inputsOf(figure).forEach(add);
    ordered.add(figure);
  }
  figures.forEach(add);
  return [...ordered];
}
