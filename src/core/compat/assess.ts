// The changes from one revision of a contract to the next, each with its verdict and those whom it reaches.
import type { Use } from '../catalog/catalog.js';
import type { Change, ChangedContract, Consumer } from '../model/change.js';
import type { Waiver } from '../model/config.js';
import type { Contract } from '../model/contract.js';
import { goesBy, isColumnCalled } from '../model/reference.js';
import type { Placed } from './compare.js';
import { holdToGuarantees, idOf, judge } from './judge.js';
import { CONSUMER, NOBODY } from './rule.js';
import { adviseVersions, bumpFor, greatest } from './versions.js';

export interface Revision {
  /** Where the contract lies now, or last lay. */
  readonly file: string;
  readonly before: Contract;
  /** Undefined for a contract that is gone. */
  readonly after: Contract | undefined;
  readonly differences: readonly Placed[];
}

export interface Assessment {
  readonly changes: readonly Change[];
  readonly contract: ChangedContract;
}

export const CONTRACT_REMOVED: Placed = {
  kind: 'contract_removed',
  path: 'contract',
  description: 'removed',
  breaks: CONSUMER,
};
export const CONTRACT_ADDED: Placed = {
  kind: 'contract_added',
  path: 'contract',
  description: 'added',
  breaks: NOBODY,
};

/** `usesOf` is asked only when something breaks a consumer. */
export async function assess(
  { file, before: baseline, after, differences }: Revision,
  { waivers, now }: { readonly waivers: readonly Waiver[]; readonly now: Date },
  usesOf: () => Promise<readonly Use[]>,
): Promise<Assessment> {
  const held = differences.map((difference) => holdToGuarantees(difference, baseline));
  const versions = after === undefined || after === baseline ? [] : adviseVersions({ before: baseline, after }, held);
  const uses = held.some(({ breaks }) => breaks?.includes('consumer')) ? await usesOf() : [];
  const consumers = new Map<string, Consumer>();
  const changes = held.map((difference): Change => {
    const {
      path,
      kind,
      description,
      before = null,
      after: afterwards = null,
      dataset,
      column,
      breaks = [],
    } = difference;
    const isVersionMet = versions.every((advice) => advice.isMet || advice.before === null);
    const { severity, reason } = judge(difference, { baseline, waivers, now, isVersionMet });
    const id = idOf(difference);
    const reached = new Set(
      breaks.includes('consumer') ? uses.filter((use) => reaches(difference, use)).map(({ consumer }) => consumer) : [],
    );
    for (const { id: consumer, owner = null, source } of reached)
      consumers.set(source.file, {
        id: consumer,
        file: source.file,
        owner,
        changes: [...(consumers.get(source.file)?.changes ?? []), id],
      });
    const place = { contract: baseline.id, file, dataset: dataset?.name ?? null, column: column?.label ?? null };
    return {
      path,
      kind,
      severity,
      description,
      before,
      after: afterwards,
      id,
      ...place,
      breaks,
      reason,
      consumers: [...new Set([...reached].map((each) => each.id))],
    };
  });
  return {
    changes,
    contract: {
      id: baseline.id,
      file,
      bump: greatest(held.map(bumpFor)),
      versions,
      consumers: [...consumers.values()],
    },
  };
}

function reaches({ dataset, column }: Placed, use: Use): boolean {
  if (dataset && use.dataset !== undefined && !goesBy(dataset, use.dataset)) return false;
  if (column === undefined || use.columns === undefined) return true;
  return use.columns.some((name) => isColumnCalled(column, name));
}
