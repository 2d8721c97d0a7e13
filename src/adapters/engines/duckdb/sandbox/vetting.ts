// Judges a statement by the tree that DuckDB's own parser makes of it.
import { QueryError } from '../../../../core/diagnostics/errors.js';
import { listed, shortened } from '../../../../core/model/wording.js';
import { duckdbDialect } from '../../../../core/sql/duckdb/dialect.js';
import { folded } from './names.js';

const TABLE_FUNCTIONS = ['range', 'generate_series', 'unnest', 'json_each', 'json_tree'];

/** What shows the engine or the machine, changes state, waits, takes SQL as text, or differs from run to run. */
const REFUSED_FUNCTIONS = new RegExp(
  `^(${[
    '(pg|duckdb|pragma|inet|_)_.*|has_.*_privilege|.*_description|format_type|format_pg_type|map_to_pg_oid',
    'current_(?!date$|time$|timestamp$|localtime$|localtimestamp$).*|session_user|user|in_search_path|txid_current',
    'getenv|getvariable|version|get_block_size|stats|vector_type|finalize|combine',
    'setseed|nextval|currval|write_log|parse_duckdb_log_message|sleep_ms|json_(de)?serialize_.*',
    'random|uuid|uuidv4|uuidv7|gen_random_uuid',
  ].join('|')})$`,
);

const ONE_SELECT = 'Send one SELECT. It may have CTEs, joins, subqueries, windows and set operations.';

type Node = Readonly<Record<string, unknown>>;

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null;
const nodeOf = (value: unknown): Node => (isNode(value) ? value : {});
const listOf = (value: unknown): Node[] => (Array.isArray(value) ? value.map(nodeOf) : []);
const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

function refuse(message: string): never {
  throw new QueryError(message);
}

function vetTable(node: Node, tables: readonly string[], ctes: readonly string[]): void {
  const [catalog = '', schema = '', name = ''] = [node.catalog_name, node.schema_name, node.table_name].map(textOf);
  const isCte = ['', 'recurring'].includes(schema) && ctes.includes(folded(name));
  const isTable = ['', 'main'].includes(folded(schema)) && tables.some((table) => folded(table) === folded(name));
  if (catalog === '' && (isCte || isTable)) return;
  const written = shortened([catalog, schema, name].filter(Boolean).join('.'), 200);
  refuse(
    `There is no table ${written}. A statement can read its own CTEs and ${listed(tables.map(duckdbDialect.quoteName)) || 'nothing else'}.`,
  );
}

function vetNode(node: Node, tables: readonly string[], ctes: readonly string[]): void {
  if (node.type === 'BASE_TABLE') vetTable(node, tables, ctes);
  if (node.type === 'SHOW_REF') refuse(`DESCRIBE, SHOW and SUMMARIZE are not allowed. ${ONE_SELECT}`);
  if (node.class === 'PARAMETER') refuse('A statement has no parameters. Write the values into it.');
  if (node.type === 'TABLE_FUNCTION') {
    const name = textOf(nodeOf(node.function).function_name);
    if (!TABLE_FUNCTIONS.includes(folded(name)))
      refuse(`The table function ${name} is not allowed. These are: ${TABLE_FUNCTIONS.join(', ')}.`);
  }
  const called = folded(textOf(node.function_name));
  if (REFUSED_FUNCTIONS.test(called) || node.export_state === true)
    refuse(
      `${node.export_state ? 'EXPORT_STATE' : `The function ${called}`} is not allowed. Functions of their arguments or the time are; ` +
        'those that show the engine, change its state or draw at random are not. To shuffle, order by hash(…).',
    );
  if (isNode(node.sample) && !(Number(node.sample.seed) >= 0))
    refuse('A sample needs a seed, as in USING SAMPLE 100 ROWS (reservoir, 1).');
}

/** A CTE is known only where DuckDB knows it. Elsewhere its name would find one of DuckDB's own views. */
function walk(node: unknown, tables: readonly string[], outer: readonly string[]): void {
  if (!isNode(node)) return;
  let ctes = outer;
  for (const { key, value } of listOf(nodeOf(node.cte_map).map)) {
    walk(value, tables, ctes);
    ctes = [...ctes, folded(textOf(key))];
  }
  vetNode(node, tables, ctes);
  for (const [key, child] of Object.entries(node)) {
    const recurs = node.type === 'RECURSIVE_CTE_NODE' && key === 'right';
    if (key !== 'cte_map') walk(child, tables, recurs ? [...ctes, folded(textOf(node.cte_name))] : ctes);
  }
}

/** `json` is from `json_serialize_sql`. Throws a `QueryError` that says what is allowed. */
export function vet(json: string, tables: readonly string[]): void {
  // A literal too large for a double is printed as no JSON has it. Within a string the change is of no account.
  const parsed = nodeOf(JSON.parse(json.replace(/(?<="value":)(-?Infinity|NaN)/g, 'null')));
  if (parsed.error_type === 'parser') refuse(`Parser Error: ${textOf(parsed.error_message)}. ${ONE_SELECT}`);
  const statements = listOf(parsed.statements);
  if (parsed.error !== false || statements.length !== 1)
    refuse(`The SQL is not one SELECT. ${ONE_SELECT} A PIVOT must list its values with IN.`);
  walk(statements, tables, []);
}
