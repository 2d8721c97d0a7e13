// What a contract or dataset is called, who owns it, and whether it is still offered.
import {
  BOTH,
  CONSUMER,
  type ContractRule,
  type DatasetRule,
  type Difference,
  NOBODY,
  type Pair,
  reworded,
  wasAndIs,
  without,
} from '../rule.js';

function* status({ before, after }: Pair<string | undefined>): Iterable<Difference> {
  if ((before ?? 'active') === (after ?? 'active')) return;
  const breaks = after === 'retired' ? CONSUMER : after === 'deprecated' ? NOBODY : undefined;
  yield { kind: 'status_changed', subject: 'status', description: wasAndIs(before, after), before, after, breaks };
}

export const productIdentity: ContractRule = function* ({ before, after }) {
  const [was, is] = [before.product, after.product];
  if (before.id !== after.id)
    yield {
      kind: 'id_changed',
      subject: 'id',
      description: wasAndIs(before.id, after.id),
      before: before.id,
      after: after.id,
      breaks: CONSUMER,
    };
  yield* status({ before: was.status, after: is.status });
  for (const key of ['name', 'description', 'domain'] as const)
    yield* reworded(`metadata_${key}_changed`, key, was[key], is[key]);
  const [owner, newOwner] = [was, is].map((product) =>
    [product.owner.team, product.owner.email].filter(Boolean).join(', '),
  );
  yield* reworded('metadata_owner_changed', 'owner', owner, newOwner);
  for (const name of without(was.environments, is.environments))
    yield {
      kind: 'environment_removed',
      subject: `environments.${name}`,
      description: 'removed',
      before: name,
      breaks: CONSUMER,
    };
};

export const datasetIdentity: DatasetRule = function* (sides) {
  const [before, after] = [sides.before.dataset, sides.after.dataset];
  const isOneFormat = sides.before.contract.format.name === sides.after.contract.format.name;
  // A FLUID table's name is its binding's to report.
  const keys =
    isOneFormat && after.binding?.address.table === undefined && before.binding?.address.table === undefined
      ? (['name', 'physicalName'] as const)
      : (['name'] as const);
  const key = keys.find((each) => before[each] !== after[each]);
  if (key)
    yield {
      kind: 'expose_renamed',
      description: `renamed from ${before[key]} to ${after[key]}`,
      before: before[key],
      after: after[key],
      breaks: BOTH,
    };
  if (isOneFormat && before.kind && after.kind && before.kind !== after.kind)
    yield {
      kind: 'expose_kind_changed',
      description: `kind ${wasAndIs(before.kind, after.kind)}`,
      before: before.kind,
      after: after.kind,
      breaks: CONSUMER,
    };
  for (const term of ['contractId', 'openapi'] as const) {
    const [was, is] = [before.terms[term]?.value, after.terms[term]?.value];
    if (was !== undefined && was !== is)
      yield {
        kind: 'reference_changed',
        subject: term,
        description: wasAndIs(was, is),
        before: was,
        after: is,
        breaks: CONSUMER,
      };
  }
  yield* status({ before: before.terms.state, after: after.terms.state });
  yield* reworded('description_changed', 'description', before.description, after.description);
};
