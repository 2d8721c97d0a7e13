// The rows that a change writes. A merge writes anew each file that holds one of its keys, so readers need no delete files.
import type { StoredRows } from '../../../api/engine.js';
import type { Change, SinkContext } from '../../../api/sink.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import { castTo, duckdbType } from '../../../core/sql/duckdb/types.js';
import {
  and,
  call,
  FALSE,
  isIn,
  join,
  lambda,
  NULL,
  name,
  or,
  type Sql,
  sql,
  TRUE,
  text,
  verbatim,
} from '../../../core/sql/sql.js';
import { type Field, type IcebergType, schemaOf, snapshotOf } from './metadata.js';
import { cellOf, type Place, rowsByFile } from './place.js';
import { fieldsNamed, idsIn } from './schema.js';
import { storageOf } from './types.js';

export interface NewRows {
  /** A relation with the table's columns, in its types. */
  readonly rows: Sql;
  /** Those of them that come from held files. */
  readonly carried?: StoredRows;
  /** The data files that they stand in for. */
  readonly removed: readonly string[] | 'all';
}

const typed = (value: Sql, field: Field): Sql => castTo(value, storageOf(field.type, field.name));

function selected(fields: readonly Field[], cellFor: (field: Field) => Sql): Sql {
  return join(fields.map((field) => sql`${typed(cellFor(field), field)} AS ${name(field.name)}`));
}

/** Whether a value is or holds a null where the table allows none. */
function lacks(value: Sql, type: IcebergType, isRequired: boolean): Sql {
  const inAny = (list: Sql, item: IcebergType, isItemRequired: boolean): Sql =>
    lacks(NULL, item, isItemRequired) === FALSE
      ? FALSE
      : sql`list_bool_or(${call(
          'listMap',
          list,
          lambda((each) => lacks(each, item, isItemRequired)),
        )})`;
  const inside = (): Sql => {
    if (typeof type === 'string') return FALSE;
    if (type.type === 'list') return inAny(value, type.element, type['element-required']);
    if (type.type === 'map') return inAny(sql`map_values(${value})`, type.value, type['value-required']);
    const own = (field: Field): Sql => sql`struct_extract(${value}, ${text(field.name)})`;
    return and(sql`${value} IS NOT NULL`, or(...type.fields.map((each) => lacks(own(each), each.type, each.required))));
  };
  return or(isRequired ? sql`${value} IS NULL` : FALSE, inside());
}

/** Refuses the load if one of these conditions holds for a row. */
async function refuseAny(
  relation: Sql,
  faults: readonly { readonly condition: Sql; readonly message: string }[],
  { bench }: SinkContext,
): Promise<void> {
  const possible = faults.filter(({ condition }) => condition !== FALSE);
  if (possible.length === 0) return;
  const tests = possible.map(({ condition }) => sql`bool_or(${condition})`);
  const [found = []] = await bench.rows(sql`SELECT ${join(tests)} FROM ${relation}`);
  const fault = possible[found.indexOf(true)];
  if (fault) throw new FluidError('load-refused', fault.message);
}

/** `fields` are the table's once it is altered, and `held` is the table as it is. */
export async function newRows(
  change: Change,
  fields: readonly Field[],
  held: Place,
  context: SinkContext,
): Promise<NewRows> {
  const { bench, label } = context;
  const names = change.columns.map((column) => column.name);
  const given = fieldsNamed(names, fields);
  const cellFor = (field: Field): Sql => {
    const own = names[given.indexOf(field)];
    return own === undefined ? NULL : name(own);
  };
  const incoming = sql`(SELECT ${selected(fields, cellFor)} FROM ${change.rows})`;
  const nulls = fields.map((field) => ({
    condition: lacks(name(field.name), field.type, field.required),
    message: `${label} requires a value in ${field.name}, and a row has none. Require it in the contract too.`,
  }));
  await refuseAny(incoming, nulls, context);
  if (change.kind === 'replace') return { rows: incoming, removed: 'all' };
  const appended = { rows: incoming, removed: [] };
  if (snapshotOf(held.table) === undefined) return appended;

  const ids = idsIn(fields);
  const oldFields = schemaOf(held.table).fields;
  const retyped = oldFields.filter((field) => idsIn([field]).some((id) => !ids.includes(id)));
  const keys = change.removes?.count ? change.removes.keys : undefined;
  if (keys === undefined && retyped.length === 0) return appended;

  const scan = await rowsByFile(held, context);
  const losses = retyped.map((old) => {
    const field = fields.find((each) => each.name === old.name) ?? old;
    const [was, is] = [old, field].map((each) => duckdbType(storageOf(each.type, each.name)));
    const back = sql`TRY_CAST(TRY_CAST(${cellOf(old)} AS ${verbatim(`${is}`)}) AS ${verbatim(`${was}`)})`;
    const message = `${label} holds a value in ${old.name} that ${is} would change. Load it again with --full-refresh.`;
    return { condition: sql`${back} IS DISTINCT FROM ${cellOf(old)}`, message };
  });
  await refuseAny(scan, losses, context);
  const oldValue = (field: Field | undefined): Sql => {
    const old = oldFields.find((each) => each.name === field?.name);
    return old && field ? typed(cellOf(old), field) : NULL;
  };
  const keyFields = fieldsNamed(change.key, fields);
  const isKey = and(...change.key.map((own, index) => sql`${oldValue(keyFields[index])} = gone.${name(own)}`));
  const joined = (manner: Sql): Sql => (keys ? sql`${manner} JOIN (FROM ${keys}) AS gone ON ${isKey}` : sql``);
  const file = sql`held.filename`;
  const removed =
    retyped.length > 0
      ? 'all'
      : (await bench.rows(sql`SELECT DISTINCT ${file} FROM ${scan} AS held ${joined(sql`SEMI`)}`)).flat().map(String);
  if (removed.length === 0) return appended;
  const isRemoved = removed === 'all' ? TRUE : isIn(file, removed.map(text));
  const carried = await bench.store(
    sql`SELECT ${selected(fields, oldValue)} FROM ${scan} AS held ${joined(sql`ANTI`)} WHERE ${isRemoved}`,
  );
  return { rows: sql`(FROM ${carried.relation} UNION ALL FROM ${incoming})`, carried, removed };
}
