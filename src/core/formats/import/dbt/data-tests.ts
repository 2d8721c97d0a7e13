// dbt's data tests as a table's rules.
import type { Entry } from '../../entry.js';
import { notNull } from '../sql/clauses.js';
import { among, apply, type Expression, numberOf } from '../sql/expression.js';
import type { TableRule } from '../table.js';
import { columnsIn, expressionIn, nameIn, type Subject, tableIn } from './fragments.js';
import { holdsTemplate } from './jinja.js';

/** `argument` reads the test's arguments, and `column` is what it tests. Undefined where they cannot be read. */
type TestReader = (
  argument: (key: string) => Entry,
  column: string | undefined,
  subject: Subject,
) => TableRule | undefined;

/** Each of these lets a test pass although some rows break it. */
const SOFTENERS = ['where', 'error_if', 'warn_if', 'fail_calc', 'condition', 'from_condition', 'to_condition'];
/** How `fluid export` tests that several columns are unique together. */
const JOINED_PART = /\|\| ':' \|\| cast\(("(?:[^"]|"")+"|`[^`]+`) as \w+\)(?= \|\| cast\(length\(|\)$)/g;

const check = (text: string, expression: Expression): TableRule => ({ is: 'check', text, expression });

const TESTS = new Map<string, TestReader>(
  Object.entries({
    not_null: (_, column) => (column === undefined ? undefined : notNull(column)),
    unique(argument, column, subject) {
      const parts = [...(argument('column_name').text() ?? '').matchAll(JOINED_PART)].map(([, part = '']) => part);
      const columns = column === undefined ? columnsIn(parts, subject) : [column];
      return columns && { is: 'unique', columns };
    },
    accepted_values(argument, name, subject) {
      if (name === undefined || !argument('values').isList) return undefined;
      const isSql = argument('quote').flag() === false;
      const values = argument('values')
        .texts()
        .map((value): Expression => (isSql ? expressionIn(value, subject) : { is: 'text', value }));
      return check(`accepted_values on ${name}`, among({ is: 'column', name }, values));
    },
    relationships(argument, column, subject) {
      const [table, field] = [tableIn(argument('to')), nameIn(argument('field').text() ?? '', subject)];
      return table && field && column ? { is: 'reference', columns: [column], table, to: [field] } : undefined;
    },
    'dbt_utils.unique_combination_of_columns'(argument, _, subject) {
      const columns = columnsIn(argument('combination_of_columns').texts(), subject);
      return columns && { is: 'unique', columns, countsNulls: true };
    },
    'dbt_utils.accepted_range'(argument, name, subject) {
      const equal = argument('inclusive').flag() === false ? '' : '=';
      const bounds = Object.entries({ min_value: '>', max_value: '<' }).flatMap(([key, side]) => {
        const limit = argument(key).text();
        if (limit === undefined || name === undefined) return [];
        // A date needs quotes of its own. Without them the warehouse would subtract.
        const value = /^\d{4}-\d\d-/.test(limit) ? numberOf(limit) : expressionIn(limit, subject);
        return [apply(side + equal, { is: 'column', name }, value)];
      });
      return bounds.length > 0 ? check(`accepted_range on ${name}`, apply('AND', ...bounds)) : undefined;
    },
    'dbt_utils.expression_is_true'(argument, name, subject) {
      const written = argument('expression').text();
      const text = name === undefined ? written : `"${name.replaceAll('"', '""')}" ${written}`;
      return written && text ? check(`expression_is_true (${text.trim()})`, expressionIn(text, subject)) : undefined;
    },
  } satisfies Record<string, TestReader>),
);

export function readTests(holder: Entry, subject: Subject): void {
  for (const entry of [...holder.get('tests').oneOrMany(), ...holder.get('data_tests').oneOrMany()]) {
    subject.ledger.spend(1);
    const named = entry.get('test_name').text();
    const kind = entry.text() ?? named ?? entry.keys()[0] ?? '';
    const body = named === undefined ? entry.get(kind) : entry;
    const outcome = readTest(
      kind,
      [body.get('arguments'), body.get('config'), body, entry.get('config'), entry],
      subject,
    );
    if (typeof outcome === 'string') subject.ledger.drop(subject.label, `The test ${kind} is dropped: ${outcome}.`);
    else subject.table.rules.push({ ...outcome, name: body.get('name').text() });
  }
}

/** The rule, or why there is none. A setting may stand in any of the `places`. */
function readTest(kind: string, places: readonly Entry[], subject: Subject): TableRule | string {
  const read = TESTS.get(kind);
  if (read === undefined) return 'we have no rule like it';
  let isComputed = false;
  const argument = (key: string): Entry => {
    const found = places.map((place) => place.get(key)).reduce((first, next) => (first.exists ? first : next));
    isComputed ||= key !== 'to' && holdsTemplate(found.value);
    return found;
  };
  if (argument('enabled').flag() === false) return 'it is disabled';
  const severity = argument('severity').text()?.toLowerCase() ?? 'error';
  if (severity !== 'error') return `its severity is ${severity}, and the contract's rule would block`;
  const softeners = SOFTENERS.filter((key) => argument(key).exists);
  if (softeners.length > 0) return `it has ${softeners.join(' and ')}, and the contract's rule would be stricter`;
  const named = argument('column_name').text();
  const rule = read(
    argument,
    subject.column ?? (named === undefined ? named : columnsIn([named], subject)?.[0]),
    subject,
  );
  if (isComputed) return 'its settings are computed by Jinja';
  return rule ?? 'its arguments are not plain columns and values';
}
