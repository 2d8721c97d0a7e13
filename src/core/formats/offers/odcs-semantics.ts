// The measures and dimensions of ODCS objects, and the entities that their keys and relationships amount to.
import { isTemporal } from '../../model/column-type.js';
import type { Column, Dataset } from '../../model/contract.js';
import { promisesOf } from '../../model/promises.js';
import { resolveReference } from '../../model/reference.js';
import type { Dimension, Entity, Meaning, SemanticMeasure, SemanticModel } from '../../model/semantic-model.js';
import { quoted, valuesNamedIn } from '../../sql/tokens.js';
import type { Entry } from '../entry.js';
import { isTaggedSensitive } from '../rule-book.js';

interface Link {
  readonly from: Dataset;
  readonly columns: readonly Column[];
  readonly to: Dataset;
  readonly keys: readonly Column[];
}

export function readMeaning(entry: Entry): Meaning {
  const synonyms = entry.get('synonyms').items();
  const prose = (...keys: readonly string[]): string | undefined =>
    keys.flatMap((key) => entry.get(key).prose() ?? []).join(' ') || undefined;
  return {
    description: prose('description', 'businessDefinition'),
    businessName: prose('businessName'),
    synonyms: synonyms.length > 0 ? synonyms.flatMap((each) => each.get('synonym').prose() ?? []) : undefined,
  };
}

const ofType = (object: Entry, semanticType: string): Entry[] =>
  object
    .get('properties')
    .items()
    .filter((property) => property.get('semanticType').text() === semanticType);

/** `transformLogic` may also tell how a stored column was made upstream. Only logic over the object's other columns is run. */
function logicOf(property: Entry, { columns }: Dataset): string | undefined {
  const logic = property.get('transformLogic').sql();
  const names = valuesNamedIn(logic ?? '');
  const read = columns.filter(({ name, physicalName }) =>
    [name, physicalName].some((each) => names.has(each.toLowerCase())),
  );
  return read.length > 0 && !read.some(({ name }) => name === property.get('name').text()) ? logic : undefined;
}

/** The names of the properties that no delivery holds. */
export function computedDimensions(object: Entry, dataset: Dataset): string[] {
  return ofType(object, 'dimension').flatMap((each) => (logicOf(each, dataset) ? each.get('name').texts() : []));
}

export function linksAmong(datasets: readonly Dataset[]): Link[] {
  return datasets.flatMap((from) =>
    from.rules.flatMap(({ demand, columns }) => {
      if (demand.is !== 'relationship' || !columns.every((column) => from.columns.includes(column))) return [];
      const ends = demand.to.map((each) => (each.file === undefined ? resolveReference(datasets, each) : undefined));
      const to = ends[0]?.dataset;
      const keys = ends.flatMap((end) => (end && to?.columns.includes(end.column) ? [end.column] : []));
      return to && keys.length === columns.length ? [{ from, columns, to, keys }] : [];
    }),
  );
}

function entitiesOf(dataset: Dataset, links: readonly Link[]): Entity[] {
  const spell = (columns: readonly Column[]): string => columns.map(({ name }) => name).join('_');
  const keyName = ({ to, keys }: Link): string =>
    spell(keys) === spell(promisesOf(to).key) ? to.name : `${to.name}_${spell(keys)}`;
  const entity = (name: string, type: Entity['type'], columns: readonly Column[], joinsTo = name): Entity => ({
    name,
    type,
    expressions: columns.map((column) => quoted(column.name)),
    joinsTo,
    isLocal: true,
    at: columns[0]?.at ?? dataset.at,
  });
  const { key } = promisesOf(dataset);
  const outward = links.filter(({ from }) => from === dataset);
  const all = [
    ...(key.length > 0 ? [entity(dataset.name, 'primary', key)] : []),
    ...links.filter(({ to }) => to === dataset).map((link) => entity(keyName(link), 'unique', link.keys)),
    ...outward.map((link) => {
      const isOneOfMany = link.to === dataset || outward.some((other) => other !== link && other.to === link.to);
      return entity(isOneOfMany ? spell(link.columns) : keyName(link), 'foreign', link.columns, keyName(link));
    }),
  ];
  return all.filter((each, index) => all.findIndex(({ name }) => name === each.name) === index);
}

export function readOdcsSemantics(object: Entry, dataset: Dataset, links: readonly Link[]): SemanticModel {
  const named = (property: Entry): Pick<Dimension, 'name' | 'classification' | 'at'> & Meaning => ({
    name: property.get('name').requiredText(),
    ...readMeaning(property),
    classification: isTaggedSensitive(property) ? 'pii' : property.get('classification').text(),
    at: property.at,
  });
  const dimensions = ofType(object, 'dimension').map((property): Dimension => {
    const head = named(property);
    const type = dataset.columns.find(({ name }) => name === head.name)?.type;
    const logic = logicOf(property, dataset);
    return {
      ...head,
      type: type && isTemporal(type) && type.kind !== 'time' ? 'time' : 'categorical',
      expression: logic ?? quoted(head.name),
      grain: type?.kind === 'date' ? 'day' : undefined,
    };
  });
  const times = dimensions.filter(({ type }) => type === 'time');
  const timeDimension = times.length === 1 ? times[0]?.name : undefined;
  const measures = ofType(object, 'measure').map(
    (property): SemanticMeasure => ({
      ...named(property),
      aggregation: undefined,
      expression: property.get('transformLogic').sql() ?? '',
      timeDimension,
    }),
  );
  return {
    dataset,
    name: dataset.name,
    description: dataset.description,
    defaultTimeDimension: timeDimension,
    entities: entitiesOf(dataset, links),
    dimensions,
    measures,
    metrics: measures.map(({ name, description, businessName, synonyms, at }) => ({
      ...{ name, description, businessName, synonyms, at },
      type: 'simple',
      measure: name,
    })),
  };
}
