// A LakeLogic contract as FLUID or ODCS: its table and its rules. There is no way back.

import type { Contract, Dataset } from '../../model/contract.js';
import { decimal } from '../../model/decimal.js';
import { isConstraint, type Metric, notRun, type Rule } from '../../model/rule.js';
import { wordsOf } from '../../sql/words.js';
import type { Loss, Written } from '../conversion.js';
import { leftOutOf } from '../lakelogic/left-out.js';
import { placeholdersIn } from '../lakelogic/settings.js';
import { quoted, quotedText } from '../lakelogic/sql-text.js';
import { type ConvertOptions, faultsOf } from './convert.js';
import { toFluid } from './to-fluid.js';
import { toOdcs } from './to-odcs.js';

const NONE = { is: 'comparison', comparison: '=', limit: decimal(0n) } as const;

/** A column's keys in the other formats always block, and bear no name. What does not block becomes a count that must be 0. */
function asOthersSayIt(rule: Rule): Rule {
  const {
    demand,
    severity,
    columns: [column],
  } = rule;
  const metric: Metric | undefined =
    demand.is === 'required'
      ? { of: 'nulls' }
      : isConstraint(demand)
        ? { of: 'invalid', constraints: [demand] }
        : undefined;
  if (metric === undefined) return rule;
  if (severity === 'blocking') return { ...rule, ownId: undefined };
  // Neither has a count of the values outside a range that is not of numbers.
  if (demand.is === 'range' && column && !['integer', 'number'].includes(column.type.kind)) {
    const name = quoted(column.physicalName);
    const within = demand.bounds.map(({ comparison, limit }) => `${name} ${comparison} ${quotedText(limit)}`);
    return { ...rule, columns: [], demand: { is: 'expression', sql: `${name} IS NULL OR (${within.join(' AND ')})` } };
  }
  return { ...rule, demand: { is: 'metric', metric, unit: 'rows', threshold: NONE } };
}

/** A rule that reads a link must not vanish, since it may decide the verdict. */
function withoutLinks(rule: Rule, { links = [] }: Contract): Rule {
  const { demand } = rule;
  const sql = 'sql' in demand && /\bselect\b/i.test(demand.sql) ? demand.sql : '';
  const link = links.find(({ name }) => wordsOf(sql).has(name.toLowerCase()));
  return link ? { ...rule, demand: notRun(`It reads the link ${link.name}, which is not converted.`) } : rule;
}

function lossesOf({ name: table, rules, binding }: Dataset): Loss[] {
  const unfilled = [...new Set(placeholdersIn(`${table} ${binding?.path}`))].map((name) => `{${name}}`);
  return [
    ...rules.flatMap(({ id, severity, demand, isServiceLevel }): Loss[] =>
      demand.is === 'unrunnable' && severity === 'informational' && !isServiceLevel
        ? [{ kind: 'dropped', subject: id, message: demand.reason }]
        : [],
    ),
    ...unfilled.map(
      (name): Loss => ({
        kind: 'approximated',
        subject: table,
        message: `${name} has no value. Give it one in _system.yaml, or pick an environment that does with --env.`,
      }),
    ),
  ];
}

/** `contract` has been read in the environment of `options`. */
export function fromLakeLogic(contract: Contract, target: 'fluid' | 'odcs', options: ConvertOptions): Written {
  const datasets = contract.datasets.map((dataset) => ({
    ...dataset,
    rules: dataset.rules.map((rule) => asOthersSayIt(withoutLinks(rule, contract))),
  }));
  const table = { ...contract, datasets };
  const { document, losses } = target === 'odcs' ? toOdcs(table, options) : toFluid(table, { server: options.server });
  return {
    document,
    losses: [...losses, ...datasets.flatMap(lossesOf), ...leftOutOf(contract, options.env), ...faultsOf(document)],
  };
}
