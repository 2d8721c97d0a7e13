import { suggest } from '../../diagnostics/closest.js';
import { allColumns, type Column } from '../../model/contract.js';
import { notRun } from '../../model/rule.js';
import type { Entry } from '../entry.js';
import { impliedMembers } from '../members.js';
import { type Properties, readProperties } from '../odcs/properties.js';
import { addQualityRules } from '../odcs/quality.js';
import { isTaggedSensitive, type RuleBook, reportDuplicates, reportUnknownKeys, tagsOf } from '../rule-book.js';
import { parseTypeName, type Shape } from '../type-names.js';
import { fluidTypeName } from './type-name.js';
import { addValidationRule } from './validation-rules.js';
import { COLUMN_KEYS } from './vocabulary.js';

const SENSITIVE = ['pii', 'phi', 'confidential', 'restricted'];

/** Types of FLUID that have no one spelling to hold a value to. */
const OPAQUE = /^\s*(interval|geography|geometry|geom|point|hll|bit)\b/i;

/**
 * The columns of an expose, one for each entry of its schema. Their own rules go into `book`.
 * `odcsProperties` may type some more closely; the rules stated there are left to the caller.
 */
export function readColumns(
  expose: Entry,
  odcsProperties: Entry,
  book: RuleBook,
  schema = expose.dig('contract', 'schema'),
): Omit<Properties, 'computed'> {
  const entries = schema.items();
  reportDuplicates(entries, 'name');
  const guarded = guardedColumns(expose.get('policy'));
  const written = entries.map((entry) => {
    const shape = readShape(entry.get('type'));
    return { entry, shape, plain: readColumn(entry, shape, guarded) };
  });
  const described = new Map(written.map(({ plain }) => [plain.name, plain]));
  const odcs = readProperties(odcsProperties, { datesHoldTimes: false, plainInt: 32, described });
  for (const { column, origin } of odcs.declarations) {
    if (odcs.columns.includes(column) && !described.has(column.physicalName))
      origin.report('invalid-value', `The expose has no column "${column.physicalName}".`);
  }

  const refined = new Map(odcs.columns.map((column) => [column.physicalName, column]));
  const columns = written.map(({ plain }) => refined.get(plain.name) ?? plain);
  for (const { entry, plain, shape } of written) {
    const column = refined.get(plain.name) ?? plain;
    if (column === plain) addTypeRules(entry.get('type'), column, shape, book);
    else if (fluidTypeName(column) !== fluidTypeName(plain))
      entry
        .get('type')
        .report(
          'invalid-value',
          `extensions.fluidContracts makes ${plain.name} of the type ${fluidTypeName(column)}. Change both, or remove it there.`,
        );
    if (entry.get('required').flag())
      book.add(entry.get('required'), { kind: 'required', columns: [column] }, { is: 'required' });
    for (const rule of entry.get('validationRules').items()) addValidationRule(rule, column, book);
    addQualityRules(entry.get('quality'), { columns, column }, book);
    reportUnknownKeys(entry, COLUMN_KEYS, book, [column]);
  }
  return { columns, declarations: odcs.declarations };
}

function readColumn(entry: Entry, shape: Shape | undefined, guarded: readonly string[]): Column {
  const name = entry.get('name').requiredText();
  const classification = entry.get('sensitivity').text();
  const isSensitive = SENSITIVE.includes(classification?.toLowerCase() ?? '');
  const self = { label: name, sensitive: isSensitive || isTaggedSensitive(entry) || guarded.includes(name) };
  const tags = tagsOf(entry);
  const since = entry.asWritten().dig('labels', 'deprecatedSince').text();
  return {
    label: name,
    sensitive: self.sensitive,
    name,
    physicalName: name,
    role: 'field',
    type: shape?.type ?? { kind: 'any' },
    typeName: entry.get('type').prose(),
    description: entry.get('description').prose(),
    tags,
    classification,
    deprecation: tags.includes('deprecated') || since !== undefined ? { since } : undefined,
    children: impliedMembers(shape, self, entry.at),
    at: entry.at,
  };
}

function guardedColumns(policy: Entry): string[] {
  const restrictions = policy.get('authz').get('columnRestrictions').items();
  return [
    ...policy
      .get('privacy')
      .get('masking')
      .items()
      .flatMap((mask) => mask.get('column').texts()),
    ...restrictions.flatMap((each) => (each.get('access').text() === 'allow' ? [] : each.get('columns').texts())),
  ];
}

export function readShape(type: Entry): Shape | undefined {
  const name = type.requiredText();
  const shape = parseTypeName(name, 'unbounded');
  if (shape === undefined && name !== '' && !OPAQUE.test(name)) {
    const common = [
      'string',
      'integer',
      'bigint',
      'decimal',
      'double',
      'boolean',
      'date',
      'time',
      'timestamp',
      'varchar',
    ];
    type.report('invalid-value', `"${name}" is not a column type. ${suggest(name, common)}`);
  }
  return shape;
}

export function addTypeRules(type: Entry, column: Column, shape: Shape | undefined, book: RuleBook): void {
  const columns = [column];
  if (shape === undefined)
    book.add(type, { kind: 'type', columns }, notRun(`Values cannot be held to the type "${type.text()}".`));
  for (const typed of allColumns(columns).filter((each) => each.type.kind !== 'any')) {
    book.add(type, { kind: 'type', columns: [typed] }, { is: 'type' });
  }
  if (shape?.values) book.add(type, { kind: 'enum', columns }, { is: 'enum', values: shape.values });
}
