import { compilePattern } from '../model/pattern.js';
import type { Constraint, SizeUnit } from '../model/rule.js';
import { inline } from '../sql/layers.js';
import { and, call, FALSE, isNotNull, isNull, lambda, not, type Sql, search, sql, TRUE, verbatim } from '../sql/sql.js';
import type { Spot } from './reach.js';
import { followsFormat } from './string-formats.js';
import { Unrunnable } from './unrunnable.js';
import { membersOf, propertyCount } from './values/nested.js';
import { readValue } from './values/read-value.js';
import { asText, type Cell, type Value } from './values/value.js';

/** Whether a value is there and is not of the column's type. */
export function hasWrongType(spot: Spot): Sql {
  const { parsed } = spot.value();
  return parsed === spot.cell.sql ? FALSE : and(isNull(parsed), not(spot.isNull));
}

/** Whether a value of the right type breaks any of the constraints. */
export function breaks(spot: Spot, constraints: readonly Constraint[]): Sql {
  return and(isNotNull(spot.value().parsed), not(and(...constraints.map((constraint) => holds(spot, constraint)))));
}

function holds(spot: Spot, constraint: Constraint): Sql {
  const value = spot.value();
  switch (constraint.is) {
    case 'range': {
      const { compare, isThere } = ordered(spot, constraint.bounds[0]?.limit ?? '');
      return and(
        isThere,
        ...constraint.bounds.map(({ comparison, limit }) => (compare ?? misfit(spot, 'A bound'))(comparison, limit)),
      );
    }
    case 'multipleOf': {
      const { isMultipleOf, isThere } = ordered(spot, '0');
      return and(isThere, (isMultipleOf ?? misfit(spot, 'multipleOf'))(constraint.step));
    }
    case 'size':
      return sql`(${sizeOf(spot, constraint.of)} ${verbatim(constraint.comparison)} ${constraint.limit})`;
    case 'pattern':
      return search(textOf(spot, 'A pattern'), checkedPattern(constraint.pattern));
    case 'format':
      return followsFormat(textOf(spot, 'A format'), constraint.format, spot.context);
    case 'enum':
      return value.isOneOf(constraint.values);
    case 'zone': {
      const hasZone = value.hasZone ?? misfit(spot, 'timezone');
      return constraint.present ? hasZone : not(hasZone);
    }
    case 'uniqueItems': {
      const keys = call(
        'listFilter',
        mapItems(spot, 'uniqueItems', (item) => item.key),
        lambda(isNotNull),
      );
      return sql`(${call('listDistinctCount', keys)} = ${call('listLength', keys)})`;
    }
    case 'unitLength': {
      const squares = mapItems(
        spot,
        'normalized',
        (item) => sql`power(${item.approximate ?? misfit(spot, 'normalized')}, 2)`,
      );
      return sql`(abs(sqrt(coalesce(${call('listSum', squares)}, 0)) - 1) <= ${verbatim(String(constraint.tolerance))})`;
    }
  }
}

function misfit({ column }: Spot, what: string): never {
  throw new Unrunnable('errored', `${what} does not apply to ${column.label}, whose type is ${column.type.kind}.`);
}

/** A bound on text asks for text that spells a number or, if the limit is a date, a time. */
function ordered(spot: Spot, limit: string): Pick<Value, 'compare' | 'isMultipleOf'> & { isThere: Sql } {
  const isText = spot.column.type.kind === 'string' || spot.column.type.kind === 'any';
  const value = isText
    ? readValue(spot.cell, { kind: /^\d{4}-\d\d-/.test(limit) ? 'timestamp' : 'number' }, spot.context)
    : spot.value();
  return { ...value, isThere: isText ? isNotNull(value.parsed) : TRUE };
}

function textOf(spot: Spot, what: string): Sql {
  const { nested, parsed } = spot.value();
  if (nested) misfit(spot, what);
  return spot.column.type.kind === 'string' ? parsed : asText(spot.cell, spot.context.share).sql;
}

function container(spot: Spot, isArray: boolean, what: string): Cell {
  const { nested, parsed } = spot.value();
  return nested && isArray === (spot.column.type.kind === 'array')
    ? { sql: parsed, storage: nested }
    : misfit(spot, what);
}

function sizeOf(spot: Spot, unit: SizeUnit): Sql {
  switch (unit) {
    case 'characters':
      return sql`length(${textOf(spot, 'A length')})`;
    case 'items':
      return call('listLength', membersOf(container(spot, true, 'A count of items'), 'item').sql);
    case 'properties':
      return propertyCount(container(spot, false, 'A count of properties'));
  }
}

function mapItems(spot: Spot, what: string, select: (item: Value) => Sql): Sql {
  const { sql: items, storage } = membersOf(container(spot, true, what), 'item');
  const declared = spot.column.children[0]?.type ?? { kind: 'any' };
  const type = declared.kind === 'any' && storage.kind === 'json' ? ({ kind: 'json' } as const) : declared;
  return call(
    'listMap',
    items,
    lambda((item) => select(readValue({ sql: item, storage }, type, { ...spot.context, share: inline }))),
  );
}

function checkedPattern(pattern: string): string {
  try {
    compilePattern(pattern);
    return pattern;
  } catch (error) {
    throw new Unrunnable('errored', `The pattern is not ECMA-262. ${error instanceof Error ? error.message : ''}`);
  }
}
