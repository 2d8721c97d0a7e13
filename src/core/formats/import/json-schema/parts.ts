// A schema as the plain schemas that all must hold, with `$ref`, `allOf` and the choice of null worked out.
import { formatPosition } from '../../../diagnostics/position.js';
import { type ContractSource, isMapping, type Mapping } from '../../../model/document.js';
import { Entry } from '../../entry.js';
import { type Ledger, tooLarge, unreadableAt } from '../ledger.js';
import type { Resolver } from './references.js';

const MAX_INDIRECTION = 200;
/** Following a schema takes about as long as reading this many columns of another format. */
const SCHEMA_WEIGHT = 4;

export interface Part {
  readonly schema: Entry;
  /** The schemas that were entered on the way here, by which recursion is seen. */
  readonly trail: readonly unknown[];
}

export interface Gathered {
  readonly parts: readonly Part[];
  readonly isNullable: boolean;
}

export interface Reading {
  readonly source: ContractSource;
  readonly resolve: Resolver;
  readonly ledger: Ledger;
  /** Up to draft 7, what stands beside a `$ref` counts for nothing. */
  readonly refStandsAlone: boolean;
}

/** The values of `const`, else of `enum`. */
export function listedIn(schema: Entry): Entry[] | undefined {
  if (schema.get('const').value !== undefined) return [schema.get('const')];
  return schema.get('enum').isList ? schema.get('enum').items() : undefined;
}

/** `type: null` is a slip that YAML invites. */
export function typesIn(schema: Entry): string[] | undefined {
  const type = schema.get('type');
  if (type.value === undefined) return undefined;
  return (type.isList ? type.items() : [type]).map((each) => (each.exists ? (each.text() ?? '') : 'null'));
}

export function gatherAll(places: readonly Part[], subject: string, reading: Reading): Gathered {
  return allOf(places.map((place) => gather(place, subject, reading)));
}

function allOf(all: readonly Gathered[]): Gathered {
  return { parts: all.flatMap(({ parts }) => parts), isNullable: all.every(({ isNullable }) => isNullable) };
}

function gather({ schema, trail: outer }: Part, subject: string, reading: Reading): Gathered {
  const { ledger, source } = reading;
  ledger.spend(SCHEMA_WEIGHT);
  if (outer.length > MAX_INDIRECTION)
    throw tooLarge(formatPosition(source.locate(schema.at)), `lies more than ${MAX_INDIRECTION} schemas deep`);
  const trail = [...outer, schema.value];
  const standIn = (keywords: Mapping): Part => ({ schema: new Entry(keywords, schema.at), trail });
  if (schema.isFlag) return { parts: schema.flag() ? [] : [standIn({ enum: [] })], isNullable: true };
  if (!isMapping(schema.value)) throw unreadableAt(source, schema, 'A schema is an object, true or false.');
  if (outer.includes(schema.value)) {
    ledger.approximate(subject, 'Its schema holds itself. From here down only the type is checked.');
    return { parts: [standIn({ type: schema.value.type })], isNullable: admitsNull(schema) };
  }
  const inner = (entry: Entry): Gathered => gather({ schema: entry, trail }, subject, reading);

  const reference = schema.get('$ref');
  const target = reference.exists ? reading.resolve(reference) : undefined;
  if (reference.exists && !target)
    ledger.drop(subject, `${reference.text()} is in another file, which is never fetched.`);
  const referred = target ? [inner(target)] : [];
  const isNullable = schema.get('nullable').flag() === true;
  if (reference.exists && reading.refStandsAlone) {
    const { description, title, $comment } = schema.value;
    for (const key of schema.keys().filter((each) => !/^(\$|description$|title$|definitions$|nullable$)/.test(each)))
      ledger.list('dropped', subject, 'This draft ignores what stands beside $ref', key);
    const whole = allOf([{ parts: [standIn({ description, title, $comment })], isNullable: true }, ...referred]);
    return { ...whole, isNullable: whole.isNullable || isNullable };
  }

  const choices = ['anyOf', 'oneOf']
    .filter((key) => schema.get(key).isList)
    .map((key): Gathered => {
      const branches = schema.get(key).items().map(inner);
      const present = branches.filter((branch) => !isNullOnly(branch));
      const parts = present.length === 1 ? (present[0]?.parts ?? []) : [standIn(common(present, key, subject, ledger))];
      return { parts, isNullable: branches.some((branch) => branch.isNullable) };
    });
  const own = { parts: [{ schema, trail }], isNullable: admitsNull(schema) };
  const whole = allOf([own, ...referred, ...schema.get('allOf').items().map(inner), ...choices]);
  return { ...whole, isNullable: whole.isNullable || isNullable };
}

export function forbidsOnlyNull(schema: Entry): boolean {
  return schema.get('not').keys().length === 1 && typesIn(schema.get('not'))?.join() === 'null';
}

function admitsNull(schema: Entry): boolean {
  const isListed = listedIn(schema)?.some((value) => !value.exists) ?? true;
  return (
    schema.get('nullable').flag() ||
    ((typesIn(schema)?.includes('null') ?? true) && isListed && !forbidsOnlyNull(schema))
  );
}

function isNullOnly({ parts }: Gathered): boolean {
  return parts.some(
    ({ schema }) => typesIn(schema)?.join() === 'null' || listedIn(schema)?.every((value) => !value.exists),
  );
}

/** What can be said of a value that meets one of several schemas: its listed values, or its type. */
function common(branches: readonly Gathered[], key: string, subject: string, ledger: Ledger): Mapping {
  const each = <T>(read: (schema: Entry) => T[] | undefined): T[] | undefined => {
    const found = branches.map(({ parts }) => parts.map(({ schema }) => read(schema)).find(Boolean));
    return found.includes(undefined) ? undefined : found.flatMap((list) => list ?? []);
  };
  const [values, type] = [each(listedIn), each(typesIn)];
  const saysMore = branches.some(({ parts }) =>
    parts.some(({ schema }) =>
      schema
        .keys()
        .some(
          (keyword) => !/^(type|title|description|\$ref)$/.test(keyword) && !(values && /^(const|enum)$/.test(keyword)),
        ),
    ),
  );
  if (saysMore || (!values && !type))
    ledger.approximate(
      subject,
      `Of the ${branches.length} choices in ${key}, only shared types and listed values are checked.`,
    );
  return { type: type?.length ? type : undefined, enum: values?.map(({ value }) => value) };
}
