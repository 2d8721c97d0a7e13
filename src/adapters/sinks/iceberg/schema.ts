// The schema that a table needs for a change. A column keeps its id for as long as its files can be read as they are.
import type { LandedColumn } from '../../../core/model/commit.js';
import { matchNames } from '../../../core/model/names.js';
import type { Storage } from '../../../core/model/storage.js';
import type { Field, IcebergType } from './metadata.js';
import { promotes, storageOf, typeFor } from './types.js';

interface Fitting {
  /** Whether no held row stays, so that the change alone says what the columns are. */
  readonly replaces: boolean;
  newId(): number;
}

/** For each wanted name, the field that stands for it. */
export function fieldsNamed(names: readonly string[], fields: readonly Field[]): (Field | undefined)[] {
  const held = fields.map(({ name }) => name);
  return matchNames(names, held).map(([index = -1]) => fields[index]);
}

/** Undefined where the held type cannot become the wanted one. */
function fitType(held: IcebergType, wanted: Storage, column: string, fitting: Fitting): IcebergType | undefined {
  if (typeof held === 'string') {
    const type = typeFor(wanted, column, () => 0);
    const [from, to] = [storageOf(held, column), storageOf(type, column)];
    if (promotes(to, from) && (!fitting.replaces || promotes(from, to))) return held;
    return promotes(from, to) ? type : undefined;
  }
  if (held.type === 'struct' && wanted.kind === 'struct') {
    const fields = fitFields(held.fields, wanted.fields, fitting, column);
    return { ...held, fields };
  }
  if (held.type === 'list' && wanted.kind === 'list') {
    const element = fitType(held.element, wanted.item, column, fitting);
    return element && { ...held, element };
  }
  if (held.type !== 'map' || wanted.kind !== 'map') return undefined;
  const value = fitType(held.value, wanted.value, column, fitting);
  const key = fitType(held.key, wanted.key, column, fitting);
  return value && JSON.stringify(key) === JSON.stringify(held.key) ? { ...held, value } : undefined;
}

/** A field whose type cannot be promoted gets a new id, and so loses the values of its files. */
export function fitFields(
  held: readonly Field[],
  wanted: readonly LandedColumn[],
  fitting: Fitting,
  within?: string,
): Field[] {
  const matches = fieldsNamed(
    wanted.map(({ name }) => name),
    held,
  );
  const fitted = wanted.map(({ name, storage }, index): Field => {
    const match = matches[index];
    const column = within === undefined ? name : `${within}.${name}`;
    const type = match && fitType(match.type, storage, column, fitting);
    if (match && type) return { ...match, type };
    const id = fitting.newId();
    return { id, name: match?.name ?? name, required: false, type: typeFor(storage, column, fitting.newId) };
  });
  if (fitting.replaces) return fitted;
  return [
    ...held.map((field) => fitted[matches.indexOf(field)] ?? field),
    ...fitted.filter((_, index) => matches[index] === undefined),
  ];
}

/** The ids of these fields, and of all that is nested in them. */
export function idsIn(fields: readonly Pick<Field, 'id' | 'type'>[]): number[] {
  return fields.flatMap(({ id, type }) => {
    if (typeof type === 'string') return [id];
    if (type.type === 'struct') return [id, ...idsIn(type.fields)];
    if (type.type === 'list') return [id, ...idsIn([{ id: type['element-id'], type: type.element }])];
    const pair = [
      { id: type['key-id'], type: type.key },
      { id: type['value-id'], type: type.value },
    ];
    return [id, ...idsIn(pair)];
  });
}

/** The fields from a column down to the one of this id, through structs. Empty where there is none. */
export function wayTo(id: number, fields: readonly Field[]): Field[] {
  for (const field of fields) {
    if (field.id === id) return [field];
    const rest = typeof field.type === 'object' && field.type.type === 'struct' ? wayTo(id, field.type.fields) : [];
    if (rest.length > 0) return [field, ...rest];
  }
  return [];
}
