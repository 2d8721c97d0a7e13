// Runs the rules that are written in SQL and that give one answer for the whole dataset.
import type { Engine } from '../../api/engine.js';
import type { Frame } from '../../core/checks/frame.js';
import { enclose, mentions, withTables } from '../../core/checks/own-sql.js';
import { cellText } from '../../core/checks/values/value.js';
import { judgeAnswer, type Verdict } from '../../core/checks/verdict.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { holdsSensitive } from '../../core/model/contract.js';
import { decimal } from '../../core/model/decimal.js';
import type { Rule, Threshold } from '../../core/model/rule.js';
import type { Storage } from '../../core/model/storage.js';
import { name, type Sql, sql } from '../../core/sql/sql.js';
import { wordsOf } from '../../core/sql/words.js';
import { attempt } from './attempt.js';

const IS_TRUE: Threshold = { is: 'comparison', comparison: '=', limit: decimal(1n) };

const ANSWER = name('_fluid_answer');

interface Scope {
  readonly engine: Engine;
  readonly frame: Frame;
  /** The frames that the SQL may name. */
  readonly frames: readonly Frame[];
}

function refuse(message: string): never {
  throw new FluidError('query-failed', message);
}

function isSelect(source: string): boolean {
  return /^(\s|--.*|\/\*[\s\S]*?\*\/)*(select|with|from)\b/i.test(source);
}

/** Throws unless the expression is a boolean of each row. */
export async function checkPredicate({ engine, frame, frames }: Scope, source: string, rule?: Rule): Promise<void> {
  const words = wordsOf(source);
  if (words.has('unnest') && !words.has('select'))
    refuse('unnest would turn one row into several. Use it in a subquery, or use a list function.');
  const query = sql`SELECT ${enclose(source, frame.dataset, rule?.columns[0])} FROM ${name(frame.dataset.physicalName)}`;
  const [type, ...others] = await engine.describe(withTables(query, [source], frame, frames));
  if (type?.kind !== 'boolean' || others.length > 0) refuse('The expression must be true or false.');
}

/** An expression as one about all the rows; undefined for a predicate of each row. */
async function asAggregate(scope: Scope, rule: Rule, source: string): Promise<Sql | undefined> {
  const { engine, frame, frames } = scope;
  await checkPredicate(scope, source, rule);
  const expression = enclose(source, frame.dataset, rule.columns[0]);
  // Only an expression about all the rows can stand beside an aggregate.
  const aggregate = sql`(SELECT verdict FROM (SELECT ${expression} AS verdict, count(*) AS counted FROM ${name(frame.dataset.physicalName)}) AS aggregated)`;
  const query = withTables(sql`SELECT * FROM ${aggregate} AS answer`, [source], frame, frames);
  return (await attempt(() => engine.describe(query))) instanceof FluidError ? undefined : aggregate;
}

/** Whether a rule's SQL is true or false of each row. It throws where the SQL is at fault. */
export async function isRowPredicate(scope: Scope, rule: Rule): Promise<boolean> {
  const { demand } = rule;
  return demand.is === 'expression' && !isSelect(demand.sql) && !(await asAggregate(scope, rule, demand.sql));
}

/** The verdict of a SQL rule; undefined for a row predicate, which belongs in the shared scan. */
export async function runOwnQuery(scope: Scope, rule: Rule, source: string): Promise<Verdict | undefined> {
  const { engine, frame, frames } = scope;
  const visible = (query: Sql): Sql => withTables(query, [source], frame, frames);
  const query =
    rule.demand.is === 'expression' && !isSelect(source)
      ? await asAggregate(scope, rule, source)
      : enclose(source, frame.dataset, rule.columns[0]);
  if (query === undefined) return undefined;

  const [type, ...others] = await engine.describe(visible(sql`SELECT * FROM ${query} AS answer`));
  if (others.length > 0) refuse(`The query gives ${others.length + 1} columns. It must give one value.`);
  if (rule.demand.is === 'expression' && type?.kind !== 'boolean') refuse('The query must give true or false.');
  const threshold = rule.demand.is === 'query' ? rule.demand.threshold : IS_TRUE;
  const rows = await engine.rows(
    visible(
      sql`SELECT ${cellText({ sql: ANSWER, storage: type ?? { kind: 'boolean' } })} AS spelled FROM ${query} AS answer(${ANSWER}) LIMIT 2`,
    ),
  );
  if (rows.length !== 1)
    refuse(
      `The query gives ${rows.length === 0 ? 'no row' : 'several rows'}. It must give one value, such as a count(*).`,
    );

  const answer = rows[0]?.[0];
  return judgeAnswer(
    rule,
    typeof answer === 'string' ? answer : null,
    threshold,
    maySpillSecret(rule, source, type, frames),
  );
}

/** SQL can reach a column without naming it, so only a count, or a number from named and open columns, is safe to show. */
function maySpillSecret(rule: Rule, source: string, type: Storage | undefined, frames: readonly Frame[]): boolean {
  const sensitive = frames.flatMap(({ dataset }) => dataset.columns).filter(holdsSensitive);
  if (sensitive.length === 0 || (/^\s*select\s+count(_if)?\s*\(/i.test(source) && type?.kind === 'integer'))
    return false;
  const isNumber = ['integer', 'decimal', 'numeric', 'float'].includes(type?.kind ?? '');
  const hasWildcard = /(select|distinct|,|\.)\s*\*|\bcolumns\s*\(|#\d|^\s*from\b/i.test(source);
  return (
    !isNumber ||
    hasWildcard ||
    rule.columns.some(holdsSensitive) ||
    sensitive.some((column) => mentions(source, column))
  );
}
