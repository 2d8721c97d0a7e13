import { mentions, readsTable, sqlOf } from '../../core/checks/own-sql.js';
import { Unrunnable } from '../../core/checks/unrunnable.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Column, Contract, Dataset } from '../../core/model/contract.js';
import { type Link, targetOf } from '../../core/model/link.js';
import { findColumn, type Reference, resolveReference } from '../../core/model/reference.js';
import type { Rule } from '../../core/model/rule.js';
import type { Services } from '../services.js';
import type { Location } from './locate.js';
import { type Means, Reacher } from './reacher.js';
import type { CheckOptions } from './request.js';

export interface Parent {
  readonly dataset: Dataset;
  /** Where a link's rows have no declared column for a key, one of that name with the child's type. */
  readonly columns: readonly Column[];
  readonly link?: Link | undefined;
  /** Its distinct keys, where it lies on another engine than the child. */
  readonly carried?: readonly (readonly string[])[] | undefined;
}

/** The datasets that are not checked themselves but that rules read: parents, links, and tables in SQL. */
export interface Support {
  readonly locations: readonly Location[];
  /** What each relationship looks into, or why a rule cannot have the data that it reads. */
  readonly parents: ReadonlyMap<Rule, Parent | Unrunnable>;
  /** The dataset behind each link that a rule reads. */
  readonly links: ReadonlyMap<Link, Dataset>;
  /** The references that were checked against their own contracts, with what they break that does not block. */
  readonly vetted: ReadonlyMap<Dataset, string | undefined>;
}

const asTable = ({ name }: Link) => ({ name, physicalName: name });

export async function findSupport(
  contract: Contract,
  checked: readonly Dataset[],
  options: CheckOptions,
  services: Services,
  means: Means = {},
): Promise<Support> {
  const reacher = new Reacher(contract, checked, options, services, means);

  async function columnOf(reference: Reference, child: Column, asker: Dataset): Promise<Parent | Unrunnable> {
    const target = targetOf(contract, reference);
    const unknown = new Unrunnable('errored', `"${reference.text}" names no property.`);
    if (target.is === 'link') {
      const { link, column: name } = target;
      const dataset = await reacher.link(link, asker);
      if (dataset instanceof Unrunnable) return dataset;
      const isListed = link.columns?.some((each) => each.toLowerCase() === name.toLowerCase()) ?? true;
      const declared = (link.filter ?? link.query) === undefined && findColumn(dataset.columns, name.split('.'));
      const type = 'format' in child.type ? { ...child.type, format: undefined } : child.type;
      const plain = { name, physicalName: name, label: name, role: 'field', children: [], at: link.at } as const;
      const sensitive =
        findColumn(dataset.columns, [name])?.sensitive ?? dataset.columns.some((each) => each.sensitive);
      return isListed ? { dataset, link, columns: [declared || { ...plain, type, sensitive }] } : unknown;
    }
    const reached = await reacher.contractOf(target, reference);
    if (reached instanceof Unrunnable) return reached;
    const found = reached && resolveReference(reached.contract.datasets, reached.reference);
    if (found === undefined || reached === undefined) return unknown;
    return (
      (await reacher.dataset({ ...reached, dataset: found.dataset })) ?? {
        dataset: found.dataset,
        columns: [found.column],
      }
    );
  }

  async function parentOf({ columns }: Rule, to: readonly Reference[], asker: Dataset): Promise<Parent | Unrunnable> {
    let parent: Parent | undefined;
    for (const [index, reference] of to.entries()) {
      const child = columns[index];
      const found = child && (await columnOf(reference, child, asker));
      if (found === undefined || found instanceof Unrunnable) return found ?? NOTHING;
      if (parent && (parent.dataset !== found.dataset || parent.link !== found.link))
        return new Unrunnable('errored', 'The properties of "to" must lie in one object.');
      parent = { ...found, columns: [...(parent?.columns ?? []), ...found.columns] };
    }
    return parent ?? NOTHING;
  }

  const parents = new Map<Rule, Parent | Unrunnable>();
  for (const dataset of checked)
    for (const rule of dataset.rules)
      if (rule.demand.is === 'relationship') parents.set(rule, await parentOf(rule, rule.demand.to, dataset));

  const rules = checked.flatMap((dataset) => dataset.rules);
  const where = options.where ?? '';
  /** The engine may have another table of that name, which the SQL would read in its place. */
  function spoil(table: Pick<Dataset, 'name' | 'physicalName'>, obstacle: Unrunnable): void {
    if (readsTable(where, table)) throw new FluidError('usage', `--where cannot be applied. ${obstacle.message}`);
    for (const rule of rules) if (readsTable(sqlOf(rule) ?? '', table)) parents.set(rule, obstacle);
  }
  const sources = [...rules.flatMap((rule) => sqlOf(rule) ?? []), where];
  for (const dataset of contract.datasets.filter((each) => sources.some((source) => mentions(source, each)))) {
    const obstacle = await reacher.dataset({ contract, dataset, env: options.env });
    if (obstacle) spoil(dataset, obstacle);
  }
  for (const link of contract.links ?? []) {
    const reads = (source: string | undefined): boolean => readsTable(source ?? '', asTable(link));
    const asker = checked.find((dataset) => reads(where) || dataset.rules.map(sqlOf).some(reads));
    const found = asker && (await reacher.link(link, asker));
    if (found instanceof Unrunnable) spoil(asTable(link), found);
  }
  return { ...reacher.found(), parents };
}

const NOTHING = new Unrunnable('errored', '"to" names no property.');
