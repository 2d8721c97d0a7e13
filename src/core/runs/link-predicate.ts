import type { Contract } from '../model/contract.js';
import { type Link, targetOf } from '../model/link.js';
import type { Rule } from '../model/rule.js';
import { duckdbDialect } from '../sql/duckdb/dialect.js';
import { printSql } from '../sql/printer.js';
import { cast, isNull, join, name, or, sql } from '../sql/sql.js';
import { columnOf, type Table } from './operations.js';

/**
 * A relationship into a link as a predicate of each row, so that an orphan is rejected alone. Any other rule, and one
 * that only the audit can say or fault, comes back as it is.
 */
export function asLinkPredicate(rule: Rule, contract: Contract, links: ReadonlyMap<Link, Table>): Rule {
  if (rule.demand.is !== 'relationship') return rule;
  const pairs = rule.demand.to.flatMap((reference, index) => {
    const [target, column] = [targetOf(contract, reference), rule.columns[index]];
    const table = target.is === 'link' ? links.get(target.link) : undefined;
    const key = table && target.is === 'link' ? columnOf(table, target.column) : undefined;
    if (!table || !key || !column || column.label !== column.name) return [];
    // Text and other types do not compare, so both are then spelled out.
    const isSpelled = ['string', 'any'].includes(column.type.kind) || key.storage.kind === 'text';
    const spelt = (value: string) => (isSpelled ? cast(name(value), 'text') : name(value));
    return [{ table, own: spelt(column.physicalName), theirs: spelt(key.name) }];
  });
  const [first] = pairs;
  if (!first || pairs.length < rule.columns.length || pairs.some(({ table }) => table !== first.table)) return rule;
  const keys = sql`(SELECT ${join(pairs.map(({ theirs }, at) => sql`${theirs} AS _fluid_k${at}`))} FROM ${first.table.relation})`;
  const isMatch = join(
    pairs.map(({ own }, at) => sql`_fluid_k${at} = ${own}`),
    ' AND ',
  );
  const test = or(
    ...pairs.map(({ own }) => isNull(own)),
    sql`EXISTS (SELECT 1 FROM ${keys} AS linked WHERE ${isMatch})`,
  );
  return { ...rule, demand: { is: 'expression', sql: printSql(test, duckdbDialect) } };
}
