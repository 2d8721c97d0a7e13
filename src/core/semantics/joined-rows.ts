// One dataset's rows beside the dimensions of others. No join adds a row, once each key is known to be unique.
import { FluidError } from '../diagnostics/errors.js';
import { keepsEquality, type View } from '../model/offer.js';
import { and, isNotNull, join, name, type Sql, sql } from '../sql/sql.js';
import type { Reached } from './dimensions.js';
import { type Reading, readPermitted, unlessRefused, withheld } from './reading.js';
import type { Route, Step } from './routes.js';
import { type Guard, probeOf, type Scope } from './scope.js';
import { hasOffset } from './zones.js';

export interface JoinedRows {
  /** A dimension's value, before any grain. */
  valueOf(dimension: Reached): Sql;
  /** What stands after FROM, once all values have been asked for. */
  relation(): Sql;
}

interface Joined {
  readonly step: Step;
  readonly alias: Sql;
  readonly on: Sql[];
  readonly values: Sql[];
}

function readKeys({ from, entity, to, key }: Step): [own: Reading, other: Reading][] {
  const label = `The join by "${entity.name}"`;
  return entity.expressions.map((expression, index) => {
    const own = readPermitted(from, { expression }, label, 'count');
    const other = readPermitted(to, { expression: key.expressions[index] ?? '' }, label, 'count');
    const [mask, otherMask] = [own, other].map(({ view, columns }) =>
      JSON.stringify(columns.map((column) => view.sights.get(column)).find(keepsEquality)),
    );
    if (mask !== otherMask) throw withheld(label);
    return [own, other];
  });
}

export function isJoinable(step: Step): boolean {
  return unlessRefused(() => readKeys(step).length > 0);
}

export function joinRows(base: View, scope: Scope): JoinedRows {
  const joins = new Map<string, Joined>();

  /** A joined dataset shows only values under names of ours, so a bare name in an expression is always the base's. */
  function valueAt(route: Route, reading: Reading): Sql {
    const joined = joinAlong(route);
    if (joined === undefined) return scope.use(reading);
    return sql`${joined.alias}.${name(`_v${joined.values.push(scope.use(reading))}`)}`;
  }

  function joinAlong(route: Route): Joined | undefined {
    const step = route.at(-1);
    if (step === undefined) return undefined;
    const id = JSON.stringify(route.map(({ entity, to }) => [entity.name, scope.tableOf(to)]));
    const known = joins.get(id);
    if (known) return known;
    const keys = readKeys(step);
    const own = keys.map(([reading]) => valueAt(route.slice(0, -1), reading));
    const joined: Joined = { step, alias: name(`_${joins.size + 1}`), on: [], values: [] };
    joins.set(id, joined);
    joined.on.push(...keys.map(([, other], index) => sql`${own[index] ?? sql`NULL`} = ${valueAt(route, other)}`));
    for (const pair of keys) scope.requireAlike([probeOf(pair[0], scope), probeOf(pair[1], scope)], unlikeKeys(step));
    scope.guard(
      step.key,
      uniqueness(
        step,
        keys.map(([, other]) => other.sql),
        scope,
      ),
    );
    return joined;
  }

  return {
    valueOf(dimension) {
      const [column] = dimension.columns;
      if (dimension.isTime && dimension.isBare && column?.type.kind === 'string')
        scope.guard(column, withoutOffsets(dimension, column.name, scope));
      return valueAt(dimension.route, dimension);
    },
    relation() {
      const clauses = [...joins.values()].map(({ step, alias, on, values }) => {
        const shown = values.map((value, index) => sql`${value} AS ${name(`_v${index + 1}`)}`);
        return sql`\nLEFT JOIN (SELECT ${join(shown)} FROM ${scope.tableOf(step.to)}) AS ${alias} ON ${and(...on)}`;
      });
      return join([scope.tableOf(base), ...clauses], '');
    },
  };
}

/** The engine would convert one side, and `1` would meet both `'1'` and `'01'`. */
function unlikeKeys({ from, to, entity }: Step): FluidError {
  return new FluidError(
    'unjoinable',
    `The entity "${entity.name}" has one kind of type in ${from.offer.dataset.name} and another in ${to.offer.dataset.name}, so a row could meet the wrong one, or several. Declare one type for both, or cast one in its expr.`,
  );
}

function withoutOffsets({ sql: value, view }: Reading, column: string, { tableOf }: Scope): Guard {
  return {
    query: sql`SELECT 1 AS found FROM ${tableOf(view)} WHERE ${hasOffset(value)} LIMIT 1`,
    broken: new FluidError(
      'unsound-data',
      `The text ${column} of ${view.offer.dataset.name} holds times with an offset, which would be lost. Declare it as a timestamp.`,
    ),
  };
}

function uniqueness({ to, key, from }: Step, parts: readonly Sql[], { tableOf }: Scope): Guard {
  const keys = sql`SELECT ${join(parts.map((part, index) => sql`${part} AS ${name(`_k${index}`)}`))} FROM ${tableOf(to)}`;
  const names = parts.map((_, index) => name(`_k${index}`));
  return {
    query: sql`SELECT 1 AS found FROM (${keys}) AS keyed WHERE ${and(...names.map(isNotNull))} GROUP BY ${join(names)} HAVING count(*) > 1 LIMIT 1`,
    broken: new FluidError(
      'unsound-data',
      `The key "${key.name}" is not unique in ${to.offer.dataset.name}, so a join would count rows of ${from.offer.dataset.name} more than once.`,
    ),
  };
}
