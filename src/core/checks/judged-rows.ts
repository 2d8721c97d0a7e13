import {
  and,
  call,
  cast,
  choose,
  FALSE,
  integer,
  isNotNull,
  isNull,
  join,
  name,
  not,
  or,
  type Sql,
  sql,
  TRUE,
  when,
} from '../sql/sql.js';
import type { Frame } from './frame.js';
import { type Key, type Measure, readsWrongType, type Shown } from './measure.js';
import { enclose, mentions, sqlOf, withTables, wordsOf } from './own-sql.js';

export const FILE = name('_fluid_at_file');
export const ROW = name('_fluid_at_row');
/** Whether `--where` keeps the row, and whether it could be split into values. */
export const SELECTED = name('_fluid_selected');
export const READABLE = name('_fluid_readable');

/** More than any file has. It leaves room in 64 bits for 134 million files. */
export const ROWS_PER_FILE = 2n ** 36n;

/** One number that orders rows by file and then by row. */
export const POSITION = sql`(${FILE} * ${ROWS_PER_FILE} + ${ROW})`;

const SUSPECT = name('_fluid_suspect');
const SHOWN = name('_fluid_shown');
const FLAGS_PER_MASK = 31;

/** The two relations that counts, samples, keys and rejects are all read from. Both have `FILE` and `ROW`. */
export interface JudgedRows {
  /** Every row, with `SELECTED`, `READABLE` and the values that totals, keys and rejects need. */
  readonly all: Sql;
  /** The rows that any flag marks, with a column for each flag and each value to show. */
  readonly flagged: Sql;
}

/**
 * The shared scan. All flags are joined into one test that a sound row passes once; which of them a
 * row breaks is worked out only for the rest. So a row rule adds a term, and never a scan.
 */
export interface ScanPlan {
  /** The same measures, their expressions replaced by columns of the judged rows. */
  readonly measures: readonly Measure[];
  /** Each delivered value as JSON text, when asked for. */
  readonly record: ReadonlyMap<string, Sql>;
  /** The judged rows as queries of the source. Their row numbers are right only if the source has its own. */
  readonly inPlace: JudgedRows;
  /**
   * For text, which is slow to parse and has no row numbers: a narrow query to store once, and the
   * judged rows in the stored table. `ordinal` is the column that storing has to add.
   */
  readonly stored?: { readonly query: Sql; readonly ordinal: Sql | undefined; read(table: Sql): JudgedRows };
}

interface Aliased {
  readonly alias: Sql;
  readonly expression: Sql;
}

const select = (columns: readonly Aliased[]): Sql[] =>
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

export function planScan(
  frame: Frame,
  unnamed: readonly Measure[],
  others: readonly Frame[],
  keepsRecord: boolean,
): ScanPlan {
  const { source, dataset, where } = frame;
  const withOwnSql = unnamed.map(({ rule }) => rule).filter((rule) => sqlOf(rule) !== undefined);
  const ownSql = [...withOwnSql.flatMap((rule) => sqlOf(rule) ?? []), ...(where === undefined ? [] : [where])];
  const words = wordsOf(ownSql.join('\n'));
  const hasSubquery = words.has('select') || words.has('from');
  // A join or a window may hand rows on in another order, so they are numbered before it.
  const row = source.row ?? (hasSubquery || words.has('over') ? name('_fluid_ordinal') : undefined);
  const delivered =
    row && !source.row ? sql`(SELECT *, row_number() OVER () - 1 AS ${row} FROM ${source.relation})` : source.relation;

  const readable = source.malformed ? isNull(source.malformed) : TRUE;
  // A row that a filter cannot judge would otherwise escape every part of a delivery that is checked part by part.
  const selected =
    where === undefined
      ? TRUE
      : or(
          sql`(${enclose(where, dataset)} IS TRUE)`,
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
  const record = new Map(
    keepsRecord ? source.columns.map((column) => [column.name, keep(cast(call('toJson', column.sql), 'text'))]) : [],
  );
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
  /** The source with all that `wanted` needs, and no more, since even unused SQL takes time to plan. */
  const reading = (wanted: readonly Sql[], own: readonly Aliased[]): Sql => {
    const columns = select([{ alias: SELECTED, expression: selected }, ...own]);
    return adding(columns, adding(typed, frame.layers.over(delivered, [...typed, ...columns, ...wanted])));
  };
  const finish = (query: Sql): Sql => (hasSubquery ? withTables(query, ownSql, frame, others) : query);

  const file = cast(source.files.length > 1 ? source.file : integer(0), 'bigint');
  const place = select([
    { alias: FILE, expression: file },
    { alias: ROW, expression: row ?? integer(0) },
  ]);
  const keptColumns = [...kept].map(([expression, alias]) => ({ alias, expression }));
  const common = [SELECTED, sql`${readable} AS ${READABLE}`, ...select(keptColumns)];
  const isSuspect = or(...flags.map(({ expression }) => expression));
  const originals = [...shown.keys()];
  const screened = (wanted: readonly Sql[]): Sql =>
    adding(
      [sql`${call('barrier', isSuspect)} AS ${SUSPECT}`],
      reading([isSuspect, ...originals, ...wanted], predicates),
    );

  const shownColumns = [...shown].map(([expression, { alias }]) => ({ alias, expression }));
  const inPlace = {
    all: sql`(${finish(sql`SELECT ${join([...place, ...common])} FROM ${reading(common, [])} AS judged`)})`,
    flagged: sql`(${finish(sql`SELECT ${join([...place, ...select([...flags, ...shownColumns])])} FROM ${screened([])} AS judged WHERE ${SUSPECT}`)})`,
  };
  if (source.row !== undefined) return { measures, record, inPlace };

  // Stored, a row's flags are the bits of a few integers and its shown values are one list.
  const maskOf = (index: number): Sql => name(`_fluid_m${Math.floor(index / FLAGS_PER_MASK)}`);
  const bitOf = (index: number): Sql => integer(2 ** (index % FLAGS_PER_MASK));
  const isSet = new Map(flags.map(({ alias }, index) => [alias, sql`((${maskOf(index)} & ${bitOf(index)}) <> 0)`]));
  const masks = flags.flatMap((_, first): Aliased[] => {
    if (first % FLAGS_PER_MASK > 0) return [];
    const bits = flags
      .slice(first, first + FLAGS_PER_MASK)
      .map(({ expression }, index) => choose([[expression, bitOf(index)]], integer(0)));
    return [{ alias: maskOf(first), expression: when(SUSPECT, sql`(${join(bits, ' + ')})`) }];
  });
  const values = [...shown].map(([original, showing]) =>
    when(or(...showing.flags.flatMap((flag) => isSet.get(flag) ?? [])), original),
  );
  // Each stored column costs time even when it is all null, so what few rows have joins the list.
  const rareAliases = new Set(
    measures.flatMap(({ key }) => key?.shown.filter(({ isRare }) => isRare).map(({ original }) => original) ?? []),
  );
  const rare = keptColumns.filter(({ alias }) => rareAliases.has(alias));
  const dense = keptColumns.filter(({ alias }) => !rareAliases.has(alias));
  const listed = [...values, ...rare.map(({ expression }) => expression)];
  const hasList = or(SUSPECT, ...rare.map(({ expression }) => isNotNull(expression)));
  const isMalformed = measures.flatMap(
    ({ rule, flag }) => (rule.demand.is === 'readable' && flag && isSet.get(flag.when)) || [],
  );
  const varies = { file: source.files.length > 1, selected: where !== undefined };
  const storedColumns = [
    ...select([
      ...(varies.file ? [{ alias: FILE, expression: file }] : []),
      ...(row ? [{ alias: ROW, expression: row }] : []),
      ...dense,
    ]),
    ...(varies.selected ? [SELECTED] : []),
    ...masks.map(({ alias }) => alias),
    ...(listed.length > 0 ? [sql`${when(hasList, call('list', ...listed))} AS ${SHOWN}`] : []),
  ];
  const storedPlace = [varies.file ? FILE : sql`${file} AS ${FILE}`, ROW];
  const unpacked = select([
    ...[...isSet].map(([alias, expression]) => ({ alias, expression })),
    ...shownColumns.map(({ alias }, index) => ({ alias, expression: call('listElement', SHOWN, integer(index + 1)) })),
  ]);
  const restored = [
    sql`(${or(...isMalformed)} IS NOT TRUE) AS ${READABLE}`,
    ...dense.map(({ alias }) => alias),
    ...select(
      rare.map(({ alias }, index) => ({
        alias,
        expression: call('listElement', SHOWN, integer(values.length + index + 1)),
      })),
    ),
  ];
  const stored = {
    query: finish(sql`SELECT ${join(storedColumns)} FROM ${adding(select(masks), screened(common))} AS judged`),
    ordinal: row ? undefined : ROW,
    read: (table: Sql): JudgedRows => ({
      all: sql`(SELECT ${join([...storedPlace, varies.selected ? SELECTED : sql`TRUE AS ${SELECTED}`, ...restored])} FROM ${table} AS stored)`,
      flagged: sql`(SELECT ${join([...storedPlace, ...unpacked])} FROM ${table} AS stored WHERE ${flags.length > 0 ? isNotNull(maskOf(0)) : FALSE})`,
    }),
  };
  return { measures, record, inPlace, stored };
}
