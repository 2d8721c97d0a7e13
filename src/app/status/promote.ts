// `fluid promote`: committed contracts become the served revisions, all or none. It runs no code of theirs.
import type { StateAddress } from '../../api/state.js';
import type { State } from '../../api/status-store.js';
import { createCatalog, listingOf } from '../../core/catalog/catalog.js';
import { assess } from '../../core/compat/assess.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { readOffers } from '../../core/formats/offers/read-offers.js';
import type { Change } from '../../core/model/change.js';
import type { Contract } from '../../core/model/contract.js';
import { asRevision, type PromotedContract, type PromoteResult, type Promotion } from '../../core/model/promotion.js';
import { counted } from '../../core/model/wording.js';
import { carriedTo } from '../../core/status/carried.js';
import type { Standing } from '../../core/status/standing.js';
import { compareRevisions } from '../diff/diff.js';
import { createProjects } from '../project.js';
import type { Services } from '../services.js';
import { productKey, readState, type StateOptions, stateAddress, withState } from '../state.js';
import { type Snapshot, withBoard } from './board.js';
import { type Candidate, readCandidates, refused, type Verdict } from './candidates.js';
import { findLinkedProducts, withLinkedProducts } from './linked-products.js';
import { plainText, revisionOf } from './revision.js';
import { promoterOf, store } from './store.js';

/** Each option has a flag of the same name on `fluid promote`. */
export interface PromoteOptions extends StateOptions {
  /** By default FLUID_PROMOTER, else the CI's user, else Git's. */
  readonly promoter?: string | undefined;
  /** Makes a warning of validation refuse too. */
  readonly strict?: boolean | undefined;
  readonly plugins?: boolean | undefined;
  /** Says what would happen, and stores nothing. */
  readonly dryRun?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** The served one of its major version. A new major version replaces the one of its own file, and stands beside others. */
function replacedBy({ contract, origin }: Candidate, major: number, snapshot: Snapshot): Standing | undefined {
  const served = snapshot.withId(contract.id);
  return (
    served.find(({ promotion }) => promotion.major === major) ??
    served.find(({ promotion }) => promotion.path === origin.path)
  );
}

async function changesTo(
  before: Contract,
  after: Contract,
  snapshot: Snapshot,
  { env }: PromoteOptions,
  services: Services,
): Promise<readonly Change[]> {
  const { file } = after.source;
  const { waivers } = (await createProjects(services.files).ofFile(file)).config;
  const consumers = snapshot.consumersOf(before.id).map(({ contract }) => listingOf(contract, (path) => path));
  const usesOf = async () => createCatalog(consumers).usesOf({ id: before.id, file });
  const revision = { ...compareRevisions({ before, after }, env), file };
  return (await assess(revision, { waivers, now: services.now() }, usesOf)).changes;
}

async function judge(
  candidate: Candidate,
  number: number,
  snapshot: Snapshot,
  options: PromoteOptions,
  services: Services,
): Promise<Verdict> {
  const { contract, origin, findings, git } = candidate;
  const { file, text } = contract.source;
  const key = productKey(contract, options.env);
  const served = replacedBy(candidate, key.major, snapshot);
  const revision = revisionOf(contract.source, services);
  const head = { file, product_id: contract.id, reason: null, findings, breaking: [] };
  const kept = served ? asRevision(served.promotion, true) : null;
  if (served?.promotion.revision === revision && served.promotion.path === origin.path)
    return { ...head, outcome: 'unchanged', revision: kept };
  // A revision that cannot be read would spoil the view of all that stand on it, and could never be replaced.
  readOffers(contract);
  const changes = served ? await changesTo(served.contract, contract, snapshot, options, services) : [];
  const breaking = changes.filter(({ severity }) => severity === 'breaking');
  if (breaking.length > 0) {
    const reason = `It makes ${counted(breaking.length, 'breaking change')} to the served revision that no waiver approves.`;
    return refused(file, contract.id, reason, { findings, breaking, revision: kept });
  }
  const linked = await findLinkedProducts(contract, services);
  const { inputs } = withLinkedProducts(contract, linked).product;
  const promotion: Promotion = {
    ...key,
    ...origin,
    number,
    revision,
    text: plainText(text),
    settings: contract.source.settings,
    file: services.files.beside('.', file),
    version: contract.version ?? null,
    format: contract.format,
    consumes: [...new Set(inputs.map(({ contractId, product }) => contractId ?? product.value))],
    ...(linked && { linked }),
    promotedAt: services.now().toISOString(),
    promoter: await promoterOf(options.promoter, git, services),
    warnings: findings
      .filter(({ severity }) => severity === 'warning')
      .map(({ code, message }) => `${code}: ${message}`),
    waived: changes.filter(({ severity }) => severity === 'waived').map(({ id }) => id),
    replaces: served?.promotion.number ?? null,
    restores: null,
    blocks: served?.blocks ?? [],
    carried: served ? carriedTo(contract, served) : [],
  };
  return { ...head, outcome: 'promoted', revision: kept, promotion };
}

async function sharedAddress(
  files: readonly string[],
  options: StateOptions,
  services: Services,
): Promise<StateAddress> {
  const [first, ...others] = await Promise.all(
    [files[0], ...files].map((file) => stateAddress(file, options, services)),
  );
  const other = others.find(({ folder, url }) => url === undefined && folder !== first?.folder);
  if (first && !other) return first;
  throw new FluidError(
    'usage',
    'These contracts belong to projects with states of their own. Promote each project apart.',
  );
}

export async function promote(
  paths: readonly string[],
  options: PromoteOptions,
  services: Services,
): Promise<PromoteResult> {
  const candidates = await readCandidates(paths, options, services);
  const address = await sharedAddress(
    candidates.map((each) => ('contract' in each ? each.contract.source.file : each.file)),
    options,
    services,
  );
  // Numbers are taken before the served revisions are read, so that a promotion in between makes a conflict.
  const last = await readState(address, services, (state) => lastNumbers(state, candidates, options));
  const verdicts = await withBoard(address, options, services, async (snapshot) => {
    const judged = new Map<Candidate | Verdict, Verdict>();
    const taken = new Map<string, string>();
    for (const each of candidates) {
      if (!('contract' in each)) {
        judged.set(each, each);
        continue;
      }
      const { id, source } = each.contract;
      const name = `${id}@${productKey(each.contract, options.env).major}`;
      const number = (last.get(id) ?? 0) + 1;
      const verdict = taken.has(name)
        ? refused(source.file, id, `${taken.get(name)} is ${name} too, and only one can be served.`)
        : await judge(each, number, snapshot, options, services);
      taken.set(name, source.file);
      if (verdict.promotion) last.set(id, number);
      judged.set(each, verdict);
    }
    return [...judged.values()];
  });
  const isRefused = verdicts.some(({ outcome }) => outcome === 'refused');
  const promotions = verdicts.flatMap(({ promotion }) => promotion ?? []);
  if (!isRefused && !options.dryRun && promotions.length > 0)
    await withState(address, services, (state) => store(state, promotions));
  const contracts = verdicts.map(({ promotion, ...verdict }): PromotedContract => {
    if (promotion === undefined) return verdict;
    return isRefused
      ? { ...verdict, outcome: 'held' }
      : { ...verdict, revision: asRevision(promotion, !options.dryRun) };
  });
  return { exitCode: isRefused ? 1 : 0, dry_run: options.dryRun ?? false, contracts };
}

async function lastNumbers(
  state: State | undefined,
  candidates: readonly (Candidate | Verdict)[],
  { env }: StateOptions,
): Promise<Map<string, number>> {
  const last = new Map<string, number>();
  for (const each of candidates) {
    const key = 'contract' in each ? productKey(each.contract, env) : undefined;
    if (key) last.set(key.product, (await state?.promotions(key.environment, key.product))?.[0]?.number ?? 0);
  }
  return last;
}
