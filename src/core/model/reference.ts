import type { Column, Dataset } from './contract.js';

/** Names a column, in this contract or in another file. */
export interface Reference {
  /** As written, for messages. */
  readonly text: string;
  readonly file?: string | undefined;
  /** The dataset, then the column and its nested fields: each a name, a physical name or an id. */
  readonly steps: readonly string[];
}

const indexes = new WeakMap<readonly unknown[], Map<string | undefined, number>>();

/** A name comes before an id, and that before a physical name. Each list is indexed once, since a wide table has many rules. */
export function findByName<T extends Column | Dataset>(elements: readonly T[], name: string): T | undefined {
  let index = indexes.get(elements);
  if (index === undefined) {
    index = new Map();
    for (const key of ['name', 'id', 'physicalName'] as const) {
      for (const [place, { [key]: each }] of elements.entries()) if (!index.has(each)) index.set(each, place);
    }
    indexes.set(elements, index);
  }
  return elements[index.get(name) ?? -1];
}

/** The column at a dotted path. A name that itself holds dots wins over a nested reading. */
export function findColumn(columns: readonly Column[], steps: readonly string[]): Column | undefined {
  const whole = findByName(columns, steps.join('.'));
  const [first, ...rest] = steps;
  if (whole !== undefined || first === undefined) return whole;
  const parent = findByName(columns, first);
  return parent && findColumn(fieldsOf(parent), rest);
}

function fieldsOf(column: Column): Column[] {
  return column.children.flatMap((child) => (child.role === 'item' ? fieldsOf(child) : [child]));
}

export function resolveReference(
  datasets: readonly Dataset[],
  { steps: [name = '', ...path] }: Reference,
): { dataset: Dataset; column: Column } | undefined {
  const dataset = findByName(datasets, name);
  const column = dataset && findColumn(dataset.columns, path);
  return dataset && column && { dataset, column };
}

export const goesBy = (element: Column | Dataset, name: string): boolean =>
  [element.name, element.physicalName, element.id].includes(name);

/** Whether a name means the column, something nested in it, or something that holds it. */
export const isColumnCalled = (column: Column, name: string): boolean =>
  goesBy(column, name) || `${name}.`.startsWith(`${column.label}.`) || column.label.startsWith(`${name}.`);
