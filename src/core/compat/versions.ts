import gte from 'semver/functions/gte.js';
import parse from 'semver/functions/parse.js';
import type { Bump, VersionAdvice } from '../model/change.js';
import type { Contract, Dataset } from '../model/contract.js';
import { pairDatasets } from './compare.js';
import type { Difference, Pair } from './rule.js';

const BUMPS = ['major', 'minor', 'patch'] as const;

export function greatest(bumps: readonly Bump[]): Bump {
  return BUMPS.find((bump) => bumps.includes(bump)) ?? 'none';
}

export function bumpFor({ breaks }: Pick<Difference, 'breaks'>): Bump {
  return breaks === undefined ? 'patch' : breaks.length > 0 ? 'major' : 'minor';
}

/** For the contract, or for each dataset that has a version of its own and that the changes reach. */
export function adviseVersions(
  contracts: Pair<Contract>,
  changes: readonly (Difference & { readonly dataset?: Dataset | undefined })[],
): VersionAdvice[] {
  const isSemantic = (contracts.before.product.evolution.strategy ?? 'semantic_versioning') === 'semantic_versioning';
  const versioned = pairDatasets(contracts).pairs.filter(({ after }) => after.version !== undefined);
  if (versioned.length === 0)
    return [
      advise(null, greatest(changes.map(bumpFor)), contracts.before.version, contracts.after.version, isSemantic),
    ];
  return versioned
    .map(({ before, after }) => {
      const due = greatest(changes.filter(({ dataset = before }) => dataset === before).map(bumpFor));
      return advise(after.name, due, before.version ?? contracts.before.version, after.version, isSemantic);
    })
    .filter(({ due }) => due !== 'none');
}

function advise(
  dataset: string | null,
  due: Bump,
  before: string | undefined,
  after: string | undefined,
  isSemantic: boolean,
): VersionAdvice {
  const [old, current] = [before, after].map((version) =>
    isSemantic ? parse(version?.replace(/^v?\d+\.\d+$/, '$&.0')) : null,
  );
  // Before 1.0.0, the second number is the one that marks a break.
  const step = old?.major === 0 && due === 'major' ? 'minor' : due;
  const next = step === 'none' ? null : (old?.inc(step).version ?? null);
  const isMet = due === 'none' || (next && current ? gte(current, next) : before !== after);
  return { dataset, due, before: before ?? null, after: after ?? null, next, isMet };
}
