// Points a registry's entry at another version, if no live consumer would break.
import { isLive, needsByConsumer } from '../../core/catalog/lineage.js';
import { BY_FULL_NAME, refuseAmbiguous } from '../../core/catalog/names.js';
import { areAtOdds, ofVersion } from '../../core/catalog/naming.js';
import { describePlace, titleOf } from '../../core/catalog/places.js';
import { followsContract, meetsInput, type Need, preferLive, type Table } from '../../core/catalog/repository.js';
import { assess } from '../../core/compat/assess.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Change } from '../../core/model/change.js';
import type { Contract } from '../../core/model/contract.js';
import type { Activation } from '../../core/model/tables.js';
import { listed } from '../../core/model/wording.js';
import { compareRevisions } from '../diff/diff.js';
import { keepingIndexes, sharedIndex } from '../index-tree.js';
import { loadContract } from '../load-contract.js';
import { loadSoundContract } from '../load-sound-contract.js';
import { createProjects } from '../project.js';
import type { Services } from '../services.js';
import { rootAround } from './changed.js';
import { openRepository } from './list.js';
import { requireSound } from './read-registry.js';
import { repointed } from './repoint.js';
import { type ResolveOptions, tablesCalled } from './resolve.js';

/** Each option has a flag of the same name on `fluid registry activate`. */
export interface ActivateOptions extends Omit<ResolveOptions, 'contractVersion'> {
  /** Where two versions are live, the one whose entry is changed. */
  readonly from?: string | undefined;
  readonly dryRun?: boolean | undefined;
}

const fileVersionOf = ({ name, version }: Table): string | undefined => name.version ?? version;

function only(name: string, found: readonly Table[], advice: string, none: string): Table {
  const [first, second] = found;
  if (first === undefined) throw new FluidError('unknown-name', none);
  return second ? refuseAmbiguous(name, found, advice) : first;
}

function choose(name: string, version: string, from: string | undefined, all: readonly Table[]): [Table, Table] {
  const entries = all.filter(({ entry }) => entry !== undefined);
  if (entries.length === 0)
    throw new FluidError(
      'unknown-name',
      `No registry lists ${name}, so its newest version is live. Give it an entry first.`,
    );
  if (new Set(entries.map(({ family }) => family)).size > 1) refuseAmbiguous(name, entries, BY_FULL_NAME);
  const versions = listed(all.map((each) => fileVersionOf(each) ?? 'none'));
  const none = `${name} has no version ${version}. It has ${versions}.`;
  const target = only(name, ofVersion(all, version, fileVersionOf), 'Give the version in full.', none);
  if (target.entry) {
    if (from === undefined) return [target, target];
    throw new FluidError('usage', `${titleOf(target)} has an entry of its own. Disable or remove that of ${from}.`);
  }
  const replaced = from === undefined ? preferLive(entries) : ofVersion(entries, from, fileVersionOf);
  return [only(name, replaced, 'Name the one to replace with --from.', `${name} has no entry for ${from}.`), target];
}

/** What stands against the new version in the way that a consumer names it. */
function objectionsOf({ input, name, candidates, suppliers }: Need, current: Table, target: Table): string[] {
  if (!candidates.includes(target)) return [`It names ${name.value}, which would no longer be live.`];
  const isMet = [target, ...suppliers.filter((each) => each !== current && isLive(each))].some(({ listing }) =>
    meetsInput(listing, input),
  );
  return isMet
    ? []
    : [`It needs ${input?.versionConstraint?.value}, and this is ${target.listing?.version ?? 'without a version'}.`];
}

async function changesBetween(
  before: Contract,
  after: Contract,
  needs: readonly Need[],
  services: Services,
): Promise<{ changes: readonly Change[]; breaksOf(consumer: Table): Change[] }> {
  const { file } = after.source;
  const { waivers } = (await createProjects(services.files).ofFile(file)).config;
  const uses = needs.flatMap(({ consumer: { listing }, dataset, columns }) =>
    listing ? [{ consumer: listing, dataset, columns }] : [],
  );
  const { changes, contract } = await assess(
    { ...compareRevisions({ before, after }, undefined), file },
    { waivers, now: services.now() },
    async () => uses,
  );
  const reached = new Map(contract.consumers.map((each) => [each.file, each.changes]));
  return {
    changes,
    breaksOf: (consumer) =>
      changes.filter(({ id, severity }) => severity === 'breaking' && reached.get(consumer.file)?.includes(id)),
  };
}

/** Makes a version of a table the live one. A consumer that would break is a result with `exitCode: 1`. */
export async function activate(
  name: string,
  version: string,
  options: ActivateOptions,
  given: Services,
): Promise<Activation> {
  const { root = '.', signal } = options;
  const services = keepingIndexes(given, root);
  const { files } = services;
  const all = tablesCalled(name, await openRepository(options, services), options, files);
  const [current, target] = choose(name, version, options.from, all);
  const { registry, entry } = current;
  if (registry === undefined || entry === undefined) throw new TypeError('The table has no entry.');
  const after = await loadSoundContract(target.file, undefined, services);

  // Consumers lie in other domains too, so they are sought in the whole repository.
  const whole = await sharedIndex(await rootAround(root, files), services, signal);
  requireSound(whole.registries);
  const [old, next] = [whole.tableAt(current.file) ?? current, whole.tableAt(target.file) ?? target];
  const consumers = needsByConsumer(current === target ? [] : whole.needsFor(old));
  const compared =
    current === target || current.listing === undefined
      ? undefined
      : await changesBetween(
          await loadContract(current.file, undefined, services),
          after,
          [...consumers.values()].flat(),
          services,
        );
  const obstacles = [...consumers].flatMap(([consumer, needs]) => {
    const follows = needs.every(followsContract);
    const breaks = (compared?.breaksOf(consumer) ?? []).filter(({ kind }) => !(follows && kind === 'binding_changed'));
    const reasons = [
      ...new Set(needs.flatMap((need) => objectionsOf(need, old, next))),
      ...breaks.map(({ path, description }) => `${path}: ${description}`),
    ];
    return reasons.length > 0 ? [{ ...describePlace(consumer), owner: consumer.listing?.owner ?? null, reasons }] : [];
  });
  // What cannot be read may be a consumer, and nothing can be said for it.
  for (const table of whole.tables.filter((each) => isLive(each) && whole.unread.includes(each.file) && each !== old))
    obstacles.push({ ...describePlace(table), owner: null, reasons: ['It cannot be read, so it may be a consumer.'] });

  const isAsItIs = current === target && entry.enabled && !areAtOdds(entry.version?.value, target.name.version);
  const status = isAsItIs ? 'unchanged' : obstacles.length > 0 ? 'refused' : options.dryRun ? 'possible' : 'activated';
  if (status === 'activated' || status === 'possible') {
    const text = await repointed(registry, entry, target, files);
    if (status === 'activated') await files.write(registry.file, [text]);
  }
  return {
    status,
    exitCode: status === 'refused' ? 1 : 0,
    registry: registry.file,
    before: describePlace(current),
    after: { ...describePlace(target), version: fileVersionOf(target) ?? null, registry: registry.file },
    consumers: consumers.size,
    obstacles: isAsItIs ? [] : obstacles,
    changes: compared?.changes ?? [],
    warnings: current.listing ? [] : [`${current.file} cannot be read, so nothing was compared with it.`],
  };
}
