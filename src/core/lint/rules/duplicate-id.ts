import { allColumns, type Column, type Contract, type Dataset } from '../../model/contract.js';
import type { Stated } from '../../model/document.js';
import type { Rule } from '../../model/rule.js';
import type { LintRule } from '../rule.js';

type Scope = readonly [noun: string, ids: readonly (Stated | undefined)[]];

export const duplicateId: LintRule = {
  id: 'duplicate-id',
  severity: 'error',
  summary:
    'Builds, stages, tasks, servers, rules, semantic elements, ids and physical names are each unique among their kind.',
  *check(contract) {
    for (const [noun, ids] of scopesOf(contract)) {
      const seen = new Set<string>();
      for (const id of ids) {
        if (id && seen.size === seen.add(id.value).size)
          yield { at: id.at, message: `Another ${noun} is "${id.value}" already.` };
      }
    }
  },
};

function* scopesOf({ product: { builds, workflows }, datasets, servers }: Contract): Iterable<Scope> {
  yield ["build's id", builds.map(({ id }) => id)];
  for (const { stages, transformations } of builds) {
    yield ["stage's name", stages.map(({ id }) => id)];
    yield ["transformation's name", transformations.map(({ id }) => id)];
  }
  for (const { tasks } of workflows) yield ["task's id", tasks.map(({ id }) => id)];
  yield ["server's name", servers.map(({ name, at }) => ({ value: name, at }))];
  yield ["contract's id", datasets.map(({ terms }) => terms.contractId)];
  yield ["object's id", distinctlyNamed(datasets, 'id')];
  for (const { columns, rules, terms } of datasets) {
    for (const siblings of [columns, ...allColumns(columns).map(({ children }) => children)].filter(
      ({ length }) => length > 1,
    )) {
      yield ["column's id", distinctlyNamed(siblings, 'id')];
      yield ["column's name in the data", distinctlyNamed(siblings, 'physicalName')];
    }
    for (const ids of ruleIds(rules)) yield ["rule's id", ids];
    for (const kind of ['entities', 'measures', 'dimensions'] as const) {
      yield [`of the ${kind}`, terms.semantics[kind].map(({ name }) => name)];
    }
    yield ['of the metrics', terms.semantics.metrics.map(({ name }) => name)];
  }
}

/** The ids in each list of rules. One entry of a list may give several rules. */
function ruleIds(rules: readonly Rule[]): Stated[][] {
  const lists = new Map<string, Map<unknown, Stated>>();
  for (const { ownId, at } of rules) {
    if (ownId === undefined) continue;
    const list = String(at.slice(0, -1));
    lists.set(list, (lists.get(list) ?? new Map()).set(at.at(-1), { value: ownId, at: [...at, 'id'] }));
  }
  return [...lists.values()].map((list) => [...list.values()]);
}

/** Elements of one name are `duplicate-name`'s to report. */
function distinctlyNamed(elements: readonly (Column | Dataset)[], key: 'id' | 'physicalName'): (Stated | undefined)[] {
  return [...new Map(elements.map((element) => [element.name, element])).values()].map(({ [key]: value, at }) =>
    value === undefined ? undefined : { value, at: [...at, key] },
  );
}
