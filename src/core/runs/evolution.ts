// What becomes of a source whose columns are not the contract's, or not what they were.
import type { SourceField, StreamPlace } from '../model/commit.js';
import type { Dataset } from '../model/contract.js';
import type { EvolutionRules, SchemaPolicy } from '../model/recipe.js';
import type { SchemaChange } from '../model/run.js';

type Action = SchemaChange['action'];

/** The strictest first. */
const POLICIES: readonly SchemaPolicy[] = ['strict', 'discover_and_freeze', 'evolve_safe', 'evolve_all'];

export interface Sighting {
  readonly dataset: Dataset;
  /** The source's columns, under the contract's names where it declares them. */
  readonly fields: readonly SourceField[];
  /** Whether a column that is not among them is known to be gone. A JSON key may just have had no value. */
  readonly isComplete: boolean;
  /** The declared ones among them that some of the files lack. */
  readonly partial: readonly string[];
  /** What the last run saw. */
  readonly earlier: StreamPlace['fields'];
  /** Whether one of the source's types holds all the values of another. */
  isWider(before: string, after: string): boolean;
}

/** The stricter of the expose's and the build's. Undefined where neither states one. */
export function policyOf(dataset: Dataset, rules: EvolutionRules | undefined): SchemaPolicy | undefined {
  return POLICIES.find((policy) => policy === dataset.terms.schemaPolicy || policy === rules?.policy);
}

function stricter(byPolicy: Action, override: Action | undefined): Action {
  return [byPolicy, override].includes('fail') ? 'fail' : override === 'warn' ? 'warn' : byPolicy;
}

/** Without a policy, a difference is only a warning. */
export function findChanges(
  { dataset, fields, partial, isComplete, earlier, isWider }: Sighting,
  policy: SchemaPolicy | undefined,
  rules: EvolutionRules | undefined,
): SchemaChange[] {
  const declared = new Map(dataset.columns.map((column) => [column.physicalName, column.typeName ?? null]));
  // A contract that declares no column can only mean those that are first seen.
  const freezes = policy === 'discover_and_freeze' || (policy === 'strict' && declared.size === 0);
  const isDiscovering = earlier === undefined && (freezes || declared.size === 0);
  const remembered = new Map((policy === 'strict' && !freezes ? [] : (earlier ?? [])).map((each) => [each.name, each]));
  const lasts = new Map((rules?.fingerprint === 'disabled' ? [] : (earlier ?? [])).map((each) => [each.name, each]));
  const present = new Set(fields.map(({ name }) => name).filter((name) => !partial.includes(name)));
  const byPolicy = (mild: Action, isSafe: boolean): Action => {
    if (policy === undefined) return 'warn';
    return policy === 'evolve_all' || (policy === 'evolve_safe' && isSafe) ? mild : 'fail';
  };

  const added = fields
    .filter(({ name }) => !declared.has(name) && remembered.get(name)?.declared !== null)
    .map(({ name, type }): SchemaChange => {
      const action = isDiscovering ? 'include' : stricter(byPolicy('include', true), rules?.onAdded);
      return { column: name, change: 'added', action, before: null, after: type };
    });

  // A column that the contract has given up is not missed.
  const known = [
    ...declared.keys(),
    ...[...remembered.values()].flatMap((each) => (each.declared === null ? each.name : [])),
  ];
  const removed = (isComplete ? [...new Set(known)] : [])
    .filter((name) => !present.has(name))
    .map((name): SchemaChange => {
      const wasNeverThere = freezes && declared.has(name) && !remembered.has(name);
      const isOptional = !dataset.rules.some(
        ({ demand, columns }) =>
          ['required', 'primaryKey'].includes(demand.is) && columns.some((each) => each.physicalName === name),
      );
      const action = stricter(wasNeverThere && isOptional ? 'warn' : byPolicy('drop', isOptional), rules?.onRemoved);
      return { column: name, change: 'removed', action, before: lasts.get(name)?.type ?? null, after: null };
    });

  const retyped = fields.flatMap(({ name, type }): SchemaChange[] => {
    const last = lasts.get(name);
    // To change the column's type in the contract is to accept the source's new one.
    if (!last?.type || !type || last.type === type || last.declared !== (declared.get(name) ?? null)) return [];
    const action = stricter(byPolicy('cast', isWider(last.type, type)), rules?.onTypeChange);
    return [{ column: name, change: 'type_changed', action, before: last.type, after: type }];
  });
  return [...added, ...removed, ...retyped];
}

export function describeChange({ column, change, before, after }: SchemaChange): string {
  if (change === 'type_changed') return `${column} has changed from ${before} to ${after}`;
  return change === 'added' ? `${column} is not in the contract` : `${column} is missing`;
}
