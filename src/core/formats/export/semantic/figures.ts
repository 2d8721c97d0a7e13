// Metrics and measures as aggregates and formulas, with each filter moved down to the aggregates beneath it.
import type { SemanticMeasure, SemanticMetric } from '../../../model/semantic-model.js';
import { divisor, translate } from '../../../semantics/expression.js';
import { findNamed } from '../../../semantics/reading.js';
import { type Sql, sql } from '../../../sql/sql.js';
import { quoted } from '../../../sql/tokens.js';
import type { Ledger } from '../ledger.js';
import {
  aggregatesOf,
  counts,
  type Figure,
  fill,
  flattened,
  gap,
  type Head,
  type Join,
  partsIn,
  type Table,
} from './parts.js';
import { type Call, splitAggregates } from './split-aggregates.js';
import { attempt, columnIn, dimensionIn, dimensionNamed, overRows, unusable } from './tables.js';

/** A metric that names another twice doubles in size with each level. */
const MOST_PARTS = 1000;

type Element = SemanticMetric | SemanticMeasure;
type Found = { readonly table: Table; readonly element: Element };

const isMetric = (element: Element): element is SemanticMetric => 'type' in element;
const filterOf = (element: Element): string | undefined => (isMetric(element) ? element.filter : undefined);

/** A measure is given as the metric that only repeats it, where there is one. */
function elementsOf({ offer: { semantics } }: Table): Element[] {
  const isRepeated = ({ name }: SemanticMeasure): boolean =>
    semantics.metrics.some(
      (each) => each.type === 'simple' && each.name === name && each.measure === name && !each.filter,
    );
  return [...semantics.metrics, ...semantics.measures.filter((each) => !isRepeated(each))];
}

/** Whether an aggregate of no rows is 0 inside a ratio or a derived metric. */
export function startsAtZero(figure: Figure): boolean {
  return (
    figure.is === 'aggregate' &&
    (counts(figure) || (figure.measure.aggregation === 'sum' && !figure.measure.nonAdditive))
  );
}

/** Those that the contract names. What cannot be worked out is reported. */
export function figuresOf(tables: readonly Table[], joins: readonly Join[], ledger: Ledger): Figure[] {
  const elements = new Map(tables.map((table) => [table, elementsOf(table)]));
  const made = new Map<string, { figure: Figure; size: number }>();
  let size = 0;

  function find(name: string, { table, element: asker }: Found): Found | undefined {
    // A metric may be made of the measure whose name it has.
    const own = findNamed(
      (elements.get(table) ?? []).filter((each) => each !== asker),
      name,
    );
    if (own) return { table, element: own };
    const dot = name.lastIndexOf('.');
    const all = tables.flatMap((each) => {
      const isNamed = dot > 0 && each.offer.dataset.name === name.slice(0, dot);
      const element = findNamed(elements.get(each) ?? [], isNamed ? name.slice(dot + 1) : name);
      return element ? [{ table: each, element }] : [];
    });
    const declared = all.filter(({ element }) => isMetric(element));
    const [first, second] = declared.length > 0 ? declared : all;
    if (second) throw unusable(`It needs "${name}", which several datasets have.`);
    return first;
  }

  function condition({ table: owner, element }: Found, table: Table): Sql {
    const label = `The filter of "${element.name}"`;
    return overRows(table.offer, filterOf(element) ?? '', label, (name) => {
      const dimension = dimensionNamed(table, name, joins);
      if (dimension === undefined && (columnIn(owner.offer, name) ?? dimensionIn(owner, name)))
        throw unusable(`${label} names "${name}", which ${table.offer.dataset.name} lacks.`);
      return dimension;
    });
  }

  function figureOf(found: Found, above: readonly Found[]): Figure {
    const { table, element } = found;
    if (above.some((each) => each.element === element)) throw unusable(`"${element.name}" is made of itself.`);
    const filtering = above.filter((each) => filterOf(each.element) !== undefined);
    const key = JSON.stringify([element.at, isMetric(element), filtering.map((each) => each.element.at)]);
    const known = made.get(key);
    const before = size;
    size += known?.size ?? 1;
    if (size > MOST_PARTS) throw unusable(`It has more than ${MOST_PARTS} parts.`);
    if (known) return known.figure;
    const { name, description, businessName, synonyms } = element;
    const head: Head = filtering[0]
      ? { table, role: 'part', name: `${filtering[0].element.name}_${name}` }
      : { table, role: isMetric(element) ? 'metric' : 'measure', name, description, businessName, synonyms };
    const figure = define(head, found, [...above, found]);
    made.set(key, { figure, size: size - before });
    return figure;
  }

  function define(head: Head, found: Found, path: readonly Found[]): Figure {
    const { table, element } = found;
    if (!isMetric(element)) return ofMeasure(head, element, found, path);
    const need = (name: string): Figure => figureOf(find(name, found) ?? lacking(name), path);
    if (element.type === 'simple') {
      const measure = findNamed(table.offer.semantics.measures, element.measure) ?? lacking(element.measure);
      return ofMeasure({ ...head, description: head.description ?? measure.description }, measure, found, path);
    }
    if (element.type === 'ratio') {
      const ratio = [need(element.numerator), need(element.denominator)] as const;
      const use = using(ratio, startsAtZero);
      return { ...head, is: 'formula', sql: sql`(${use(ratio[0])} / ${divisor(use(ratio[1]))})`, ratio };
    }
    for (const name of element.inputs) if (!find(name, found)) lacking(name);
    return formula(head, element.expression, (name) => find(name, found) && need(name), startsAtZero);
  }

  function ofMeasure(head: Head, measure: SemanticMeasure, found: Found, path: readonly Found[]): Figure {
    const { table } = head;
    function dimension(name: string): Sql | undefined {
      const named = dimensionNamed(table, name, joins);
      if (named || measure.aggregation || !findNamed(table.offer.semantics.measures, name)) return named;
      throw unusable(`It aggregates the measure "${name}", which is an aggregate already.`);
    }
    const read = (source: string): Sql => overRows(table.offer, source, `The measure "${measure.name}"`, dimension);
    if (measure.aggregation !== undefined) {
      const conditions = path.flatMap((each) => (filterOf(each.element) === undefined ? [] : condition(each, table)));
      return { ...head, is: 'aggregate', measure, value: read(measure.expression), conditions };
    }
    const isValue = (name: string): boolean => Boolean(columnIn(table.offer, name) ?? dimensionIn(table, name));
    const other = (name: string): Element | undefined => findNamed(elements.get(table) ?? [], name);
    const split = splitAggregates(measure.expression, (name) => (isValue(name) ? 'value' : other(name) && 'measure'));
    const aggregate = (own: Head, { filter, ...call }: Call): Figure => ({
      ...own,
      is: 'aggregate',
      measure: { ...measure, ...call, name: own.name },
      value: read(call.expression),
      conditions: filter === undefined ? [] : [read(filter)],
    });
    const parts = new Map<string, Figure>();
    for (const [key, call] of split.calls) {
      if (split.formula === quoted(key)) return aggregate(head, call);
      parts.set(key, aggregate({ table, role: 'part', name: `${head.name}_part_${parts.size + 1}` }, call));
    }
    function input(name: string): Figure | undefined {
      if (isValue(name)) throw unusable(`It uses "${name}" outside of an aggregate.`);
      const element = other(name);
      return parts.get(name) ?? (element && figureOf({ ...found, element }, path));
    }
    const isSpelledOut = (each: Figure): boolean => [...parts.values()].includes(each);
    return formula(head, split.formula, input, (each) =>
      isSpelledOut(each) ? each.is === 'aggregate' && counts(each) : startsAtZero(each),
    );
  }

  return [...elements].flatMap(([table, all]) =>
    all.flatMap((element) => {
      size = 0;
      return attempt(table.offer, element.name, ledger, () => figureOf({ table, element }, []));
    }),
  );
}

function lacking(name: string): never {
  throw unusable(`It needs "${name}", which is not in the export.`);
}

/** A formula has no row for a group that its dataset lacks, so beside another dataset's it is written out. */
function using(inputs: readonly Figure[], isZeroed: (input: Figure) => boolean): (input: Figure) => Sql {
  const isOfOneTable = new Set(inputs.flatMap(aggregatesOf).map(({ table }) => table)).size === 1;
  return (figure) => {
    if (isZeroed(figure)) return sql`COALESCE(${gap({ figure })}, 0)`;
    return isOfOneTable ? gap({ figure }) : flattened(figure);
  };
}

function formula(
  head: Head,
  source: string,
  input: (name: string) => Figure | undefined,
  isZeroed: (input: Figure) => boolean,
): Figure {
  const resolve = (name: string): Sql | undefined => {
    const figure = input(name);
    return figure && gap({ figure });
  };
  const written = translate(source, { resolve }, 'It').sql;
  const inputs = partsIn([written], 'figure');
  if (inputs.length === 0) throw unusable('It is made of no aggregate.');
  return { ...head, is: 'formula', sql: fill(written, 'figure', using(inputs, isZeroed)) };
}
