// The statements of a stage as one query, which is all that a model may be.
import { startsWithVariable } from '../../../core/generate/dbt/jinja.js';
import { isRemoteUrl } from '../../../core/model/address.js';
import type { SqlStage } from '../../../core/model/recipe.js';
import { listed, shortened } from '../../../core/model/wording.js';
import { bindParameters, mapPaths, pathsIn, queryOf, statementsOf } from '../../../core/runs/build-sql.js';
import { duckdbDialect } from '../../../core/sql/duckdb/dialect.js';
import { nameIn, staysInBrackets, tokenize } from '../../../core/sql/tokens.js';
import { cannotCarry, fromProject, type Generation } from './places.js';

const CREATES = /^create (or replace )?(temp(orary)? )?(table|view) (if not exists )?\S+ as$/;

/** With its parameters bound, and its paths starting at the project's folder. */
export async function boundSql(job: Generation, { name, sql, parameters }: SqlStage): Promise<string> {
  const bound = bindParameters(sql, parameters, duckdbDialect);
  const approximate = (message: string): number => job.losses.push({ kind: 'approximated', subject: name, message });
  if (parameters.size > 0)
    approximate(`The values of its parameters are written into the model: ${listed([...parameters.keys()])}.`);
  const paths = new Map<string, string>();
  for (const path of pathsIn(bound)) {
    if (isRemoteUrl(path)) cannotCarry(`The SQL of ${name} reads an address.`);
    if (startsWithVariable(path))
      approximate("A path starts with a variable. If that is relative, it starts at the project's folder.");
    else paths.set(path, await fromProject(job, job.contract, path));
  }
  return mapPaths(bound, (path) => paths.get(path) ?? path);
}

/** The name that `CREATE TABLE name AS` or `CREATE VIEW name AS` gives. */
function createdBy(statement: string): string | undefined {
  const tokens = tokenize(statement).filter(({ kind }) => kind !== 'space');
  const head = tokens.slice(0, tokens.findIndex(({ source }) => /^as$/i.test(source)) + 1);
  const words = head.map(({ kind, source }) => (kind === 'name' ? 'name' : source.toLowerCase()));
  const created = head.at(-2);
  return created && CREATES.test(words.join(' ')) ? nameIn(created) : undefined;
}

/** The last statement is the query, and each earlier one a table that it can name. */
export function splitStatements(stage: string, sql: string): { made: [string, string][]; query: string } {
  const statements = statementsOf(sql);
  const last = statements.pop() ?? cannotCarry(`The SQL of ${stage} is empty.`);
  const refuse = (statement: string): never => {
    const words = tokenize(statement).filter(({ kind }) => kind === 'word');
    const start = shortened(
      words
        .slice(0, 2)
        .map(({ source }) => source)
        .join(' '),
      40,
    );
    return cannotCarry(
      `A model is one query, and the SQL of ${stage} has a statement that cannot be a part of one: ${start}.`,
    );
  };
  const made = statements.map((each): [string, string] => [createdBy(each) ?? refuse(each), queryOf(each)]);
  const query = queryOf(last);
  for (const each of [...made.map(([, rows]) => rows), query]) {
    const first = tokenize(each).find(({ kind }) => kind !== 'space')?.source ?? '';
    const isQuery = /^(select|with|from|values|table|pivot|unpivot|\()$/i.test(first) || startsWithVariable(first);
    if (!isQuery || !staysInBrackets(each)) refuse(each);
  }
  return { made, query };
}
