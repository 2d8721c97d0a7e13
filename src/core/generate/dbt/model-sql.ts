// The file of one model. The build's SQL stays as it was written, and finds its tables among the queries before it.
import type { SqlColumn } from '../../formats/export/ddl/sql-type.js';
import { quoteName } from '../../sql/duckdb/quoting.js';
import { wordsOf } from '../../sql/words.js';
import { asTemplate, jinjaString } from './jinja.js';
import type { Model, Source, Variable } from './outline.js';
import { copyTo } from './places.js';

export interface Surroundings {
  readonly variables: readonly Variable[];
  /** Such as `ref('orders')`. */
  referenceTo(node: Model | Source): string;
  /** The columns that the contract declares, and those of them whose type one of DuckDB's holds in full. */
  columnsOf(node: Model | Source): { readonly all: readonly SqlColumn[]; readonly typed: readonly SqlColumn[] };
  isRequired(column: SqlColumn): boolean;
}

function selectTyped(columns: readonly SqlColumn[]): string {
  const casts = columns.map(({ name, sql }) => `  cast(${quoteName(name)} as ${sql}) as ${quoteName(name)}`);
  return casts.length === 0 ? 'select *' : `select * replace (\n${casts.join(',\n')}\n)`;
}

/** An optional column that the SQL does not give is null. One that it does not name may still come with a `*`. */
function withUnnamed(model: Model, { columnsOf, isRequired }: Surroundings): string {
  const words = wordsOf(model.query);
  const unnamed = columnsOf(model).all.filter((each) => !isRequired(each) && !words.has(each.name.toLowerCase()));
  const nulls = unnamed.map(({ name }) => `null as ${quoteName(name)}`).join(', ');
  return unnamed.length === 0 ? '' : ` union all by name select ${nulls} where false`;
}

export function modelSql(model: Model, around: Surroundings): string {
  const { variables, referenceTo, columnsOf } = around;
  const template = (sql: string): string => asTemplate(sql, variables);
  const tables = model.tables.map(([name, rows]) => {
    if (typeof rows === 'string') return template(`${quoteName(name)} as (\n${rows.trim()}\n)`);
    const isUntyped = rows.is === 'source' && rows.place.is === 'files' && rows.place.format === 'json';
    const select = selectTyped(isUntyped ? columnsOf(rows).typed : []);
    return `${template(`${quoteName(name)} as (${select} from `)}{{ ${referenceTo(rows)} }})`;
  });
  const place = model.expose?.place;
  // dbt-duckdb's own `external` writes a row of nulls for an empty result, and does not escape its path.
  const hook = place?.is === 'files' && jinjaString(`copy {{ this }} ${asTemplate(copyTo(place))}`);
  const rest = withUnnamed(model, around);
  const query = `(\n${model.query.trim()}\n)`;
  return [
    hook && `{{ config(post_hook=${hook}) }}\n`,
    (model.after ?? []).map((each) => `-- depends_on: {{ ${referenceTo(each)} }}\n`).join(''),
    tables.length > 0 && `with ${tables.join(',\n')}\n`,
    template(
      `${selectTyped(columnsOf(model).typed)}\nfrom ${rest ? `(select * from ${query}${rest})` : query} as result\n`,
    ),
  ]
    .filter(Boolean)
    .join('\n');
}
