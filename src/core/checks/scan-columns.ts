// The columns that any scan computes from a source: flags, values to keep, and values to show.
import { and, FALSE, isNull, isTrue, join, name, not, or, type Sql, sql, TRUE } from '../sql/sql.js';
import { wordsOf } from '../sql/words.js';
import type { Frame } from './frame.js';
import { type Key, type Measure, readsWrongType, type Shown } from './measure.js';
import { enclose, mentions, sqlOf, withTables } from './own-sql.js';
import { cellJson } from './values/value.js';

/** Whether `--where` keeps the row, and whether it could be split into values. */
export const SELECTED = name('_fluid_selected');
export const READABLE = name('_fluid_readable');

export const COUNTS = and(SELECTED, READABLE);

export interface ScanColumns {
  /** The same measures, their expressions replaced by the names of these columns. */
  readonly measures: readonly Measure[];
  /** Each delivered value as JSON text, when asked for. */
  readonly record: ReadonlyMap<string, Sql>;
  readonly flags: readonly Aliased[];
  /** The contract's own predicates, which the flags read. */
  readonly predicates: readonly Aliased[];
  readonly kept: readonly Aliased[];
  /** Each with the flags that show it. */
  readonly shown: readonly (Aliased & { readonly flags: readonly Sql[] })[];
  /** `SELECTED`, `READABLE` and the kept values. */
  readonly common: readonly Sql[];
  /** A row's index in its file, where `reading` has one. */
  readonly row: Sql | undefined;
  adding(columns: readonly Sql[], below: Sql): Sql;
  /** The source with all that `wanted` needs, and no more, since even unused SQL takes time to plan. */
  reading(wanted: readonly Sql[], own: readonly Aliased[]): Sql;
  /** The query with the tables that the contract's SQL names. */
  finish(query: Sql): Sql;
}

export interface Aliased {
  readonly alias: Sql;
  readonly expression: Sql;
}

export const select = (columns: readonly Aliased[]): Sql[] =>
  columns.map(({ alias, expression }) => sql`${expression} AS ${alias}`);

/** Gives each expression of the measures a column, shared where two measures use the same one. */
function nameColumns(measures: readonly Measure[], counts: Sql) {
  const flags: Aliased[] = [];
  const predicates: Aliased[] = [];
  const kept = new Map<Sql, Sql>();
  const shown = new Map<Sql, { alias: Sql; flags: readonly Sql[] }>();

  function keep(expression: Sql): Sql {
    const alias = kept.get(expression) ?? name(`_fluid_k${kept.size}`);
    kept.set(expression, alias);
    return alias;
  }

  function show(value: Shown, flag: Sql): Shown {
    const entry = shown.get(value.original) ?? { alias: name(`_fluid_s${shown.size}`), flags: [] };
    shown.set(value.original, { ...entry, flags: [...entry.flags, flag] });
    return { ...value, original: entry.alias };
  }

  /** A contract's own predicate is computed before any row is filtered out, since it may hold a window. */
  function once(expression: Sql): Sql {
    const alias = name(`_fluid_q${predicates.length}`);
    predicates.push({ alias, expression });
    return alias;
  }

  const keepKey = (key: Key): Key => ({
    ...key,
    parts: key.parts.map(keep),
    shown: key.shown.map((each) => ({ ...each, original: keep(each.original) })),
  });
  const named = measures.map(({ flag, totals, key, ...rest }): Measure => {
    const { is } = rest.rule.demand;
    const rows = {
      ...rest,
      ...(totals && { totals: totals.map((total) => ({ ...total, of: keep(total.of) })) }),
      ...(key && { key: keepKey(key) }),
    };
    if (flag === undefined || flag.when === FALSE) return rows;
    const alias = name(`_fluid_f${flags.length}`);
    flags.push({
      alias,
      expression: and(is === 'expression' ? once(flag.when) : flag.when, is === 'readable' ? TRUE : counts),
    });
    return { ...rows, flag: { when: alias, shown: flag.shown.map((value) => show(value, alias)) } };
  });
  return { measures: named, flags, predicates, kept, shown, keep };
}

export function scanColumns(
  frame: Frame,
  unnamed: readonly Measure[],
  others: readonly Frame[],
  keepsRecord: boolean,
): ScanColumns {
  const { source, dataset, where } = frame;
  const withOwnSql = unnamed.map(({ rule }) => rule).filter((rule) => sqlOf(rule) !== undefined);
  const ownSql = [...withOwnSql.flatMap((rule) => sqlOf(rule) ?? []), ...(where === undefined ? [] : [where])];
  const words = wordsOf(ownSql.join('\n'));
  const hasSubquery = words.has('select') || words.has('from');
  // A join or a window may hand rows on in another order, so they are numbered before it.
  const needsNumbers = !source.isUnordered && (hasSubquery || words.has('over'));
  const row = source.row ?? (needsNumbers ? name('_fluid_ordinal') : undefined);
  const delivered =
    row && !source.row ? sql`(SELECT *, row_number() OVER () - 1 AS ${row} FROM ${source.relation})` : source.relation;

  const readable = source.malformed ? isNull(source.malformed) : TRUE;
  // A row that a filter cannot judge would otherwise escape every part of a delivery that is checked part by part.
  const selected =
    where === undefined
      ? TRUE
      : or(
          isTrue(enclose(where, dataset)),
          not(readable),
          readsWrongType(
            frame,
            dataset.columns.filter((column) => mentions(where, column)),
          ),
        );
  const { measures, flags, predicates, kept, shown, keep } = nameColumns(
    unnamed,
    and(readable, where === undefined ? TRUE : SELECTED),
  );
  const record = new Map(keepsRecord ? source.columns.map((column) => [column.name, keep(cellJson(column))]) : []);
  const typed = frame
    .namedColumns()
    .filter(
      (each) =>
        words.has(each.name.toLowerCase()) ||
        withOwnSql.some(({ columns }) => columns.some((column) => column === each.column)),
    )
    .map((column) => sql`${column.sql} AS ${name(column.name)}`);

  const adding = (columns: readonly Sql[], below: Sql): Sql =>
    columns.length === 0 ? below : sql`(SELECT *, ${join(columns)} FROM ${below} AS ${name(dataset.physicalName)})`;
  const reading = (wanted: readonly Sql[], own: readonly Aliased[]): Sql => {
    const columns = select([{ alias: SELECTED, expression: selected }, ...own]);
    return adding(columns, adding(typed, frame.layers.over(delivered, [...typed, ...columns, ...wanted])));
  };
  const finish = (query: Sql): Sql => (hasSubquery ? withTables(query, ownSql, frame, others) : query);

  const keptColumns = [...kept].map(([expression, alias]) => ({ alias, expression }));
  return {
    measures,
    record,
    flags,
    predicates,
    kept: keptColumns,
    shown: [...shown].map(([expression, showing]) => ({ ...showing, expression })),
    common: [SELECTED, sql`${readable} AS ${READABLE}`, ...select(keptColumns)],
    row,
    adding,
    reading,
    finish,
  };
}
