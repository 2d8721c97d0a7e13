// The entities and dimensions of MetricFlow's semantic models, under names that it accepts.
import type { Mapping } from '../../../model/document.js';
import { type Dimension, type Entity, GRAINS, type Grain, type Meaning } from '../../../model/semantic-model.js';
import { join, type Sql, sql, verbatim } from '../../../sql/sql.js';
import { unlessEmpty } from '../../odcs/write-constraint.js';
import { unrendered } from '../dbt.js';
import { DIALECTS } from '../ddl/dialects.js';
import { type Naming, nameGiver, plainName } from '../names.js';
import { identifier, RESERVED } from './identifiers.js';
import { type Outline, otherNames } from './outline.js';
import { fill, print, type Table } from './parts.js';
import { grainOf } from './tables.js';

const UNITS = ['nanosecond', 'microsecond', 'millisecond', 'second', ...GRAINS];
/** MetricFlow puts no quotes around its own names. */
const TAKEN = [...RESERVED, ...UNITS, 'metric_time', 'mf_internal_uuid'];

/** A name that MetricFlow does not allow ends in the noun. */
export const naming = (noun: string): Naming => ({
  legal(wanted) {
    const name = plainName(wanted).toLowerCase().split('_').filter(Boolean).join('_');
    if (!/^[a-z]/.test(name)) return name === '' ? noun : `${noun}_${name}`;
    return name.length < 2 || TAKEN.includes(name) ? `${name}_${noun}` : name;
  },
});

/** MetricFlow indents its SQL line by line, even between quotes. */
function quoteText(text: string): string {
  const literal = DIALECTS.duckdb.literal(text);
  const unbroken = literal.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, (mark) => `' || CHR(${mark.charCodeAt(0)}) || '`);
  return unbroken === literal ? literal : `(${unbroken})`;
}

/** No name for a floating type is known to all warehouses. */
export const SPELLING = { quoteText, fractional: (value: string) => `${value} * 1e0` };

export const expr = (whole: Sql): string =>
  unrendered(
    print(
      fill(whole, 'column', ({ physicalName }) => verbatim(identifier(physicalName))),
      SPELLING,
    ),
  );

export function about(meaning: Meaning): Mapping {
  const synonyms = unlessEmpty(otherNames(meaning).map(unrendered));
  return {
    description: meaning.description && unrendered(meaning.description),
    config: synonyms && { meta: { synonyms } },
  };
}

export interface Model {
  readonly name: string;
  /** What the names of its own dimensions start with in a query. */
  readonly primary: string;
  readonly entities: Mapping[];
  readonly dimensions: Mapping[];
  readonly measures: Mapping[];
}

export interface Models {
  of(table: Table): Model;
  nameOf(element: Entity | Dimension): string;
  /** Gives out names that no entity or dimension has. */
  giver(noun: string): (wanted: string) => string;
  /** Adds a dimension that the contract does not have, and gives its name. */
  addDimension(table: Table, wanted: string, value: Sql, grain?: Grain): string;
}

/** One text for a key of several parts. Lengths keep `('a', 'bc')` apart from `('ab', 'c')`. */
function keyOf(parts: readonly Sql[]): Sql {
  const text = (value: Sql): Sql => sql`CAST(${value} AS VARCHAR)`;
  if (parts.length === 1) return join(parts);
  return join(
    parts.map((each) => sql`${text(sql`LENGTH(${text(each)})`)} || ':' || ${text(each)}`),
    ' || ',
  );
}

/** `reserved` are the names of measures and metrics, which no entity or dimension may share. */
export function modelsOf({ tables, joins, tell, renamed }: Outline, reserved: readonly string[]): Models {
  const give = nameGiver({ reserved });
  const given = new Map<string, string>();
  /** A name means one kind of thing in all models. Entities join by their names, so theirs are shared too. */
  function shared(noun: string, wanted: string, ...kind: readonly unknown[]): string {
    const key = JSON.stringify([noun, wanted, kind]);
    const name = given.get(key) ?? give(naming(noun).legal?.(wanted) ?? wanted);
    given.set(key, name);
    return name;
  }
  const nameOf = (element: Entity | Dimension): string =>
    'joinsTo' in element
      ? shared('key', element.name, element.joinsTo)
      : shared('dimension', element.name, element.type);
  for (const table of tables) for (const each of table.dimensions.keys()) renamed(table, each.name, nameOf(each));

  function entitiesOf(table: Table): Mapping[] {
    const primary = [...table.entities.keys()].find(({ type }) => type === 'primary');
    const entries = new Map<string, Mapping>();
    for (const [entity, parts] of table.entities) {
      const name = renamed(table, entity.name, nameOf(entity));
      if (entity.type === 'natural')
        tell(
          'approximated',
          table,
          entity.name,
          'It became unique, since a natural entity needs a window of validity.',
        );
      const type = entity === primary || entity.type === 'foreign' ? entity.type : 'unique';
      entries.set(name, { name, type, expr: expr(keyOf(parts)), ...about(entity) });
    }
    // Each of several references to one dataset needs an entity of its own name there.
    for (const { from, entity, key } of joins.filter(
      ({ to, entity }) => to === table && entity.name !== entity.joinsTo,
    )) {
      const name = nameOf(entity);
      if (from === table)
        tell('dropped', table, entity.name, 'Its join is to its own dataset, which MetricFlow cannot make.');
      else entries.set(name, { name, type: 'unique', expr: expr(keyOf(table.entities.get(key) ?? [])) });
    }
    return [...entries.values()];
  }

  const dimension = (name: string, value: Sql, grain: Grain | undefined): Mapping => ({
    name,
    type: grain ? 'time' : 'categorical',
    expr: expr(value),
    type_params: grain && { time_granularity: grain },
  });
  const modelName = nameGiver(naming('model'));
  const models = new Map<Table, Model>();
  function of(table: Table): Model {
    const known = models.get(table);
    if (known) return known;
    const wanted = table.offer.semantics.name;
    const primary = [...table.entities.keys()].find(({ type }) => type === 'primary');
    const model = {
      name: renamed(table, wanted, modelName(wanted)),
      entities: entitiesOf(table),
      primary: primary ? nameOf(primary) : shared('key', wanted, tables.indexOf(table)),
      dimensions: [...table.dimensions].map(([each, value]) => ({
        ...dimension(nameOf(each), value, grainOf(each)),
        ...about(each),
      })),
      measures: [],
    };
    models.set(table, model);
    return model;
  }
  tables.forEach(of);

  return {
    of,
    nameOf,
    giver: (noun) => nameGiver({ ...naming(noun), reserved: [...given.values()] }),
    addDimension(table, wanted, value, grain) {
      const name = shared('dimension', wanted, 'added');
      const { dimensions } = of(table);
      if (!dimensions.some((each) => each.name === name)) dimensions.push(dimension(name, value, grain));
      return name;
    },
  };
}
