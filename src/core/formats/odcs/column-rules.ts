import { closest } from '../../diagnostics/closest.js';
import { isTemporal } from '../../model/column-type.js';
import type { Column } from '../../model/contract.js';
import { type Comparison, type Demand, miswritten, notRun, type SizeUnit } from '../../model/rule.js';
import type { Entry } from '../entry.js';
import { type RuleBook, reportUnknownKeys } from '../rule-book.js';
import { type Declaration, isVector } from './properties.js';
import { PROPERTY_KEYS } from './vocabulary.js';

type OptionReader = (option: Entry, options: Entry, column: Column) => Demand | undefined;

const size =
  (of: SizeUnit, comparison: '=' | '<=' | '>='): OptionReader =>
  (option) => {
    const limit = option.count();
    return limit === undefined ? undefined : { is: 'size', of, comparison, limit };
  };

const range = (comparison: Comparison, option: Entry): Demand => ({
  is: 'range',
  bounds: [{ comparison, limit: option.requiredText() }],
});

/** In ODCS 3.0, `exclusiveMinimum: true` changes what `minimum` means. Later it is a bound itself. */
const inclusive =
  (comparison: '<' | '>', flag: string): OptionReader =>
  (option, options) =>
    range(options.get(flag).isFlag && options.get(flag).flag() ? comparison : `${comparison}=`, option);

const exclusive =
  (comparison: '<' | '>'): OptionReader =>
  (option) =>
    option.isFlag ? undefined : range(comparison, option);

/** Part of the column's type, or a description with nothing to enforce. */
const noRule: OptionReader = () => undefined;

const OPTIONS = new Map<string, OptionReader>(
  Object.entries({
    minimum: inclusive('>', 'exclusiveMinimum'),
    maximum: inclusive('<', 'exclusiveMaximum'),
    exclusiveMinimum: exclusive('>'),
    exclusiveMaximum: exclusive('<'),
    multipleOf(option) {
      const step = option.decimal();
      return step && (step.units > 0n ? { is: 'multipleOf', step } : miswritten('multipleOf must be above 0.'));
    },
    minLength: size('characters', '>='),
    maxLength: size('characters', '<='),
    minItems: size('items', '>='),
    maxItems: size('items', '<='),
    dimensions: size('items', '='),
    minProperties: size('properties', '>='),
    maxProperties: size('properties', '<='),
    pattern: (option) => ({ is: 'pattern', pattern: option.text() ?? '' }),
    format: (option, _, { type }) =>
      isTemporal(type) || type.kind === 'integer' || type.kind === 'number'
        ? undefined
        : { is: 'format', format: option.requiredText() },
    timezone: (option) => ({ is: 'zone', present: option.flag() ?? false }),
    uniqueItems: (option) => (option.flag() ? { is: 'uniqueItems' } : undefined),
    normalized(option, options) {
      const isCoarse = options.get('elementType').text()?.endsWith('float16');
      return option.flag() ? { is: 'unitLength', tolerance: isCoarse ? 0.01 : 0.001 } : undefined;
    },
    required: (option) =>
      option.isList ? undefined : miswritten('Here "required" lists the properties of an object.'),
    defaultTimezone: noRule,
    elementType: (option) =>
      option.text() === 'float16'
        ? {
            is: 'range',
            bounds: [
              { comparison: '>=', limit: '-65504' },
              { comparison: '<=', limit: '65504' },
            ],
          }
        : undefined,
    distanceMetric: noRule,
    embeddingModel: noRule,
    embeddingModelVersion: noRule,
  } satisfies Record<string, OptionReader>),
);

/** The rules that a property states by its own keys: its type, `required`, `unique`, `enum` and options. */
export function addColumnRules(declaration: Declaration, book: RuleBook): void {
  const { column, property, origin, values } = declaration;
  const columns = [column];
  if (column.type.kind !== 'any') book.add(origin, { kind: 'type', columns }, { is: 'type' });
  if (declaration.hasUnusablePhysicalType) {
    const entry = origin.get('physicalType');
    const severity = origin.get('logicalType').exists ? 'informational' : 'blocking';
    book.add(
      entry,
      { kind: 'physicalType', columns, severity },
      notRun(`Values cannot be held to the physical type "${entry.text()}".`),
    );
  }
  if (declaration.isRequiredByParent || property?.get('required').flag()) {
    book.add(origin, { kind: 'required', columns }, { is: 'required' });
  }
  if (values) book.add(origin, { kind: 'enum', columns }, { is: 'enum', values });
  if (property === undefined) return;

  if (property.get('unique').flag()) book.add(property.get('unique'), { kind: 'unique', columns }, { is: 'unique' });
  if (property.get('enum').exists) {
    book.add(property.get('enum'), { kind: 'enum', columns }, (list) => ({
      is: 'enum',
      values: list.items().flatMap((item) => (item.isMapping ? item.get('value') : item).text() ?? []),
    }));
  }
  addOptionRules(property, column, book);
  reportUnknownKeys(property, PROPERTY_KEYS, book, columns);
}

function addOptionRules(property: Entry, column: Column, book: RuleBook): void {
  const options = property.get('logicalTypeOptions');
  for (const key of options.keys().filter((option) => options.get(option).exists)) {
    const columns = key === 'elementType' && isVector(property) ? column.children : [column];
    book.add(options.get(key), { kind: key, columns }, (option) => {
      const read = OPTIONS.get(key);
      if (read) return read(option, options, column);
      const meant = closest(key, [...OPTIONS.keys()]);
      return notRun(`"${key}" is not an option of ODCS types.${meant ? ` Did you mean "${meant}"?` : ''}`);
    });
  }
}

export function addPrimaryKey(declarations: readonly Declaration[], book: RuleBook): void {
  const position = ({ origin }: Declaration): number => Number(origin.get('primaryKeyPosition').decimal()?.units ?? 0);
  const parts = declarations
    .filter(({ property }) => property?.get('primaryKey').flag())
    .sort((a, b) => position(a) - position(b));
  const [first] = parts;
  if (first === undefined) return;
  book.add(
    first.origin.get('primaryKey'),
    { kind: 'primaryKey', columns: parts.map(({ column }) => column) },
    { is: 'primaryKey' },
  );
}
