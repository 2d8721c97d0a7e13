// Every fact of a contract starts as lost. An exporter settles those that it states, and the rest are listed.
import { FluidError } from '../../diagnostics/errors.js';
import type { ColumnType } from '../../model/column-type.js';
import { allColumns, type Column, type Contract, type Dataset } from '../../model/contract.js';
import { type ColumnPromises, type DatasetPromises, type ForeignKey, promisesOf } from '../../model/promises.js';
import type { Rule } from '../../model/rule.js';
import { shortened } from '../../model/wording.js';
import type { Exporter, Loss } from '../conversion.js';
import { columnFacts, contractFacts, datasetFacts, type Fact, type Facts } from './facts.js';
import { heldType, type View } from './held-type.js';
import { columnWords, foreignKeyWords, labelOf } from './wording.js';

/** A list of columns is one of a dataset's `uniqueKeys`. */
export type Holder = Contract | Dataset | Column | Rule | ForeignKey | readonly Column[];

/** The first word on a fact stands. A word on a fact that the contract does not have is ignored. */
export interface Ledger {
  promisesOf(dataset: Dataset): DatasetPromises;
  /** The type to write for a column, and its promises. */
  about(column: Column): ColumnPromises & { readonly type: ColumnType };
  keep(holder: Holder, ...facts: readonly Fact[]): void;
  /** `how` ends a sentence that starts with the fact: `became DOUBLE`. */
  lose(kind: Loss['kind'], holder: Holder, fact: Fact, how: string): void;
  /** Tells of something that the target demands and the contract does not say. */
  assume(holder: Holder, message: string): void;
  /** Tells of a dataset's entity, dimension, measure or metric, each sentence once. */
  tell(kind: Loss['kind'], dataset: Dataset, name: string, message: string): void;
}

interface Account {
  readonly subject: string;
  readonly open: Facts;
  readonly losses: Loss[];
}

const MOST_WORDS = 200;

export function exporter(view: View, write: (contract: Contract, ledger: Ledger) => string): Exporter {
  return (contract) => {
    const accounts = new Map<Holder, Account>();
    const datasets = new Map(contract.datasets.map((dataset) => [dataset, promisesOf(dataset)]));
    const columns = new Map<Column, ColumnPromises>();
    const enter = (holder: Holder, subject: string, facts: Facts | string): void => {
      const open = typeof facts === 'string' ? new Map([['whole', facts]]) : facts;
      accounts.set(holder, { subject, open, losses: [] });
    };
    const ruleWords = ({ severity, id }: Rule): string => `${severity} rule ${JSON.stringify(id)}`;

    enter(contract, contract.id, contractFacts(contract));
    for (const rule of contract.rules) enter(rule, contract.id, ruleWords(rule));
    for (const [dataset, promises] of datasets) {
      const { name } = dataset;
      enter(dataset, name, datasetFacts(dataset, promises));
      for (const key of promises.uniqueKeys) enter(key, name, `unique key ${columnWords(key)}`);
      for (const key of promises.foreignKeys) enter(key, name, foreignKeyWords(key));
      for (const rule of promises.others) enter(rule, name, ruleWords(rule));
      for (const column of allColumns(dataset.columns)) {
        columns.set(column, promises.of(column));
        enter(column, `${name}.${labelOf(column)}`, columnFacts(column, heldType(column, view), promises.of(column)));
      }
    }

    const text = write(contract, {
      promisesOf: (dataset) => datasets.get(dataset) ?? promisesOf(dataset),
      about: (column) => ({ ...columns.get(column), type: heldType(column, view).type }),
      keep(holder, ...facts) {
        for (const fact of facts) accounts.get(holder)?.open.delete(fact);
      },
      lose(kind, holder, fact, how) {
        const account = accounts.get(holder);
        const words = account?.open.get(fact);
        if (account === undefined || words === undefined) return;
        account.open.delete(fact);
        account.losses.push({ kind, subject: account.subject, message: `The ${shortened(words, MOST_WORDS)} ${how}.` });
      },
      assume(holder, message) {
        const account = accounts.get(holder);
        account?.losses.push({ kind: 'approximated', subject: account.subject, message });
      },
      tell(kind, dataset, name, message) {
        const subject = `${dataset.name}.${name}`;
        const losses = accounts.get(dataset)?.losses;
        if (!losses?.some((each) => each.subject === subject && each.message === message))
          losses?.push({ kind, subject, message });
      },
    });
    return { text, losses: [...accounts.values()].flatMap(close) };
  };
}

function close({ subject, open, losses }: Account): Loss[] {
  const rest = [...open.values()].map((words) => shortened(words, MOST_WORDS)).join('; ');
  return open.size === 0 ? losses : [...losses, { kind: 'dropped', subject, message: `Left out: ${rest}.` }];
}

/** The datasets, for a target that describes nothing else. */
export function datasetsOf({ id, datasets }: Contract): readonly Dataset[] {
  if (datasets.length > 0) return datasets;
  throw new FluidError('usage', `The contract ${id} has no dataset to export. Add one, or export to odps or markdown.`);
}
