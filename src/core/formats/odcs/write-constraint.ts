// Which key of a property states a constraint, where its logical type has one.
import type { ColumnType } from '../../model/column-type.js';
import { formatDecimal } from '../../model/decimal.js';
import type { Mapping } from '../../model/document.js';
import type { Bound, Constraint } from '../../model/rule.js';
import { exactNumber } from '../yaml/print.js';

const BOUND_KEYS = new Map([
  ['>=', 'minimum'],
  ['>', 'exclusiveMinimum'],
  ['<=', 'maximum'],
  ['<', 'exclusiveMaximum'],
]);

const SIZE_KEYS = {
  characters: ['string', 'minLength', 'maxLength'],
  items: ['array', 'minItems', 'maxItems'],
  properties: ['object', 'minProperties', 'maxProperties'],
} as const;

/** The `logicalTypeOptions` that say it; undefined where the type has none that do. */
export function optionsFor(constraint: Constraint, logicalType: string | undefined): Mapping | undefined {
  const on = (types: readonly string[], options: Mapping): Mapping | undefined =>
    types.includes(logicalType ?? '') ? options : undefined;
  switch (constraint.is) {
    case 'range':
      return boundOptions(constraint.bounds, logicalType ?? '');
    case 'size': {
      const [type, least, most] = SIZE_KEYS[constraint.of];
      const { comparison, limit } = constraint;
      return on([type], {
        ...(comparison !== '<=' && { [least]: limit }),
        ...(comparison !== '>=' && { [most]: limit }),
      });
    }
    case 'pattern':
      return on(['string'], { pattern: constraint.pattern });
    case 'format':
      return on(['string'], { format: constraint.format });
    case 'multipleOf':
      return on(['integer', 'number'], { multipleOf: exactNumber(formatDecimal(constraint.step)) });
    case 'zone':
      return on(['timestamp', 'time'], { timezone: constraint.present });
    case 'uniqueItems':
      return on(['array'], { uniqueItems: true });
    case 'enum':
    case 'unitLength':
      return undefined;
  }
}

function boundOptions(bounds: readonly Bound[], logicalType: string): Mapping | undefined {
  const isNumeric = logicalType === 'integer' || logicalType === 'number';
  if (!isNumeric && !['date', 'time', 'timestamp'].includes(logicalType)) return undefined;
  const options = new Map(
    bounds.map(({ comparison, limit }) => [BOUND_KEYS.get(comparison), isNumeric ? exactNumber(limit) : limit]),
  );
  const isWhole =
    options.size === bounds.length && !options.has(undefined) && ![...options.values()].includes(undefined);
  return isWhole ? Object.fromEntries(options) : undefined;
}

/** Listed values as the column's type spells them, each once. */
export function typedValues(values: readonly string[], { kind }: ColumnType): unknown[] {
  return [...new Set(values)].map((value) => {
    if (kind === 'boolean' && /^(true|false)$/.test(value)) return value === 'true';
    const number = kind === 'integer' || kind === 'number' ? exactNumber(value) : undefined;
    return number?.spelling === value ? number : value;
  });
}

/** Undefined in place of an empty list or mapping, so that its key is left out. */
export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return Object.values(value ?? {}).some((member) => member !== undefined) ? value : undefined;
}

/** The keys of a property that hold its nested columns, each already written. */
export function memberKeys(
  members: readonly { readonly role: string; readonly property: Mapping }[],
  logicalType: string | undefined,
): Mapping {
  const unnamed = (role: string): Mapping | undefined => {
    const found = members.find((member) => member.role === role);
    return found && { ...found.property, name: undefined };
  };
  return {
    properties: unlessEmpty(members.filter(({ role }) => role === 'field').map(({ property }) => property)),
    items: unnamed('item'),
    map: logicalType === 'map' ? { key: unnamed('key') ?? {}, value: unnamed('value') ?? {} } : undefined,
  };
}
