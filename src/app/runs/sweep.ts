// `retention sweep`: removes the runs, logs, lineage and rejected rows that are older than their contract keeps them.
import type { Shelf } from '../../api/shelf.js';
import type { KeptDlqFile, StateStore, StoredProduct } from '../../api/state.js';
import { asFinding, exitCodeOf, FluidError, hasCode, interrupted } from '../../core/diagnostics/errors.js';
import { isOnS3 } from '../../core/model/address.js';
import { before, parseDuration } from '../../core/model/duration.js';
import type { Retention } from '../../core/model/recipe.js';
import type { SweepResult } from '../../core/model/run-reports.js';
import { storeAddress } from '../connect/addresses.js';
import { loadContract } from '../load-contract.js';
import type { Services } from '../services.js';
import { lineageFolder, type StateOptions } from '../state.js';
import { sweepAudit } from './audit.js';
import { withProducts } from './find-product.js';

export interface SweepOptions extends StateOptions {
  /** Says what would be removed, and removes nothing. */
  readonly dryRun?: boolean | undefined;
  /** A span such as `90d`, beyond which audit records go too. Without it they are all kept. */
  readonly auditOlderThan?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** FLUID's. */
const DEFAULTS: Required<Retention> = { runState: 'P30D', runLogs: 'P90D', lineage: 'P365D', dlq: 'P180D' };

/** Whose DLQ a file is in. */
interface Holder {
  readonly product: StoredProduct;
  readonly expose: string;
}

interface Sweep {
  readonly isDryRun: boolean;
  cutoff(product: StoredProduct, of: keyof Retention): Date;
  /** The result of work on a path, or undefined if it failed, which is noted and stops nothing else. */
  onShelf<T>(path: string, work: (shelf: Shelf) => Promise<T>, holder?: Holder): Promise<T | undefined>;
  /** Whether the file is gone. */
  remove(path: string, category: 'lineage' | 'dlq', holder?: Holder): Promise<boolean>;
}

/** As the run reached it. At another endpoint the file would seem to be gone, and be forgotten. */
async function openRemoteShelf(
  { product, expose }: Holder,
  signal: AbortSignal | undefined,
  services: Services,
): Promise<Shelf> {
  const env = product.environment === 'default' ? undefined : product.environment;
  const { datasets } = await loadContract(product.contractFile, env, services);
  const { binding } = datasets.find(({ name }) => name === expose) ?? {};
  return services.openShelf(await storeAddress(binding, signal, services), signal);
}

/** A run has a folder of its own, which on a disk outlasts its files. */
async function removeEmptied(sweep: Sweep, { location, run }: KeptDlqFile): Promise<void> {
  const folder = location.replace(/\/[^/]*$/, '');
  if (isOnS3(folder) || !folder.endsWith(`/${run}`)) return;
  await sweep.onShelf(folder, async (shelf) => shelf.remove((await shelf.list(folder)).length === 0 ? [folder] : []));
}

async function sweepDlq(sweep: Sweep, state: StateStore, product: StoredProduct): Promise<void> {
  const cutoff = sweep.cutoff(product, 'dlq').getTime();
  const withRejects = new Set<string>();
  // Only a run, which asks the sink, can tell whether an announced file was committed. Without a file of resolved ids,
  // the rejected rows before it would be replayed again.
  const mayGo = ({ status, createdAt, holds, expose }: KeptDlqFile): boolean =>
    status !== 'announced' && Date.parse(createdAt) < cutoff && !(holds === 'resolved' && withRejects.has(expose));
  for (const file of await state.dlqFiles(product)) {
    const isGone = mayGo(file) && (await sweep.remove(file.location, 'dlq', { product, expose: file.expose }));
    if (isGone && !sweep.isDryRun) {
      await state.forgetDlqFiles(product, [file.location]);
      if ((await state.countRuns(product, { id: file.run, state: 'running' })) === 0) await removeEmptied(sweep, file);
    }
    if (!isGone && file.holds === 'rejected') withRejects.add(file.expose);
  }
}

/** By its own words, since a copy or a restore changes a file's time. */
function isLineageBefore(text: string, cutoff: number): boolean {
  const times = [...text.matchAll(/"eventTime":"([^"]+)"/g)].map(([, time = '']) => Date.parse(time));
  return times.length > 0 && times.every((time) => time < cutoff);
}

/** A product's environments and versions share the folder, so the longest retention among them holds. */
async function sweepLineage(sweep: Sweep, folder: string, sharers: readonly StoredProduct[]): Promise<void> {
  const cutoff = Math.min(...sharers.map((product) => sweep.cutoff(product, 'lineage').getTime()));
  const names = (await sweep.onShelf(folder, (shelf) => shelf.list(folder))) ?? [];
  for (const path of names.filter((name) => /^[^/]+\.ndjson$/.test(name)).map((name) => `${folder}/${name}`)) {
    const text = await sweep.onShelf(path, (shelf) => shelf.readText(path));
    if (isLineageBefore(text ?? '', cutoff)) await sweep.remove(path, 'lineage');
  }
}

export async function sweepRetention(
  target: string | undefined,
  options: SweepOptions,
  services: Services,
): Promise<SweepResult> {
  const { dryRun: isDryRun = false, auditOlderThan, signal } = options;
  const now = services.now();
  const deleted: string[] = [];
  const failures: { readonly path: string; readonly error: FluidError }[] = [];
  const counts = { run_state: 0, run_logs: 0, lineage: 0, dlq: 0 };
  const audit = auditOlderThan === undefined ? undefined : await sweepAudit(target, auditOlderThan, options, services);
  let bytes = audit?.bytes ?? 0;
  const remotes = new Map<string, Promise<Shelf>>();
  function remoteShelf(holder: Holder): Promise<Shelf> {
    const key = JSON.stringify(holder);
    const shelf = remotes.get(key) ?? openRemoteShelf(holder, signal, services);
    remotes.set(key, shelf);
    return shelf;
  }

  const sweep: Sweep = {
    isDryRun,
    cutoff({ product, retention }, of) {
      const duration = parseDuration(retention[of] ?? DEFAULTS[of]);
      if (duration) return before(now, duration);
      throw new FluidError(
        'invalid-contract',
        `retention.${of} of ${product} is not a duration. Mend it, and apply again.`,
      );
    },
    async onShelf(path, work, holder) {
      if (signal?.aborted) throw interrupted();
      try {
        return await work(await (holder && isOnS3(path) ? remoteShelf(holder) : services.openShelf(undefined, signal)));
      } catch (error) {
        failures.push({ path, error: asFinding(error) });
        return undefined;
      }
    },
    async remove(path, category, holder) {
      const isGone = await sweep.onShelf(
        path,
        async (shelf) => {
          const found = await shelf.stat(path);
          if (found === undefined) return true;
          if (!isDryRun) await shelf.remove([path]);
          deleted.push(path);
          bytes += found.size;
          counts[category] += 1;
          return true;
        },
        holder,
      );
      return isGone ?? false;
    },
  };

  await withProducts(target, options, services, async (state, products, { folder }) => {
    for (const product of products) {
      const cutoffs = { runState: sweep.cutoff(product, 'runState'), runLogs: sweep.cutoff(product, 'runLogs') };
      const swept = await state.sweep(product, cutoffs, { isDryRun });
      counts.run_state += swept.runs + swept.checks;
      counts.run_logs += swept.logs;
      bytes += swept.bytes;
      await sweepDlq(sweep, state, product);
    }
    for (const id of new Set(products.map(({ product }) => product)))
      await sweepLineage(sweep, lineageFolder(folder, id), await state.products(id));
  }).catch((error: unknown) => {
    // A product that has only been served is known to the ledger alone.
    if (!(audit?.hadAny && hasCode(error, 'unknown-product'))) throw error;
  });
  return {
    dry_run: isDryRun,
    deleted_paths: deleted,
    bytes_freed: bytes,
    by_category: { ...counts, ...(audit && { audit: audit.records }) },
    errors: failures.map(({ path, error }) => ({ path, code: error.code, message: error.message })),
    exitCode: Math.max(0, ...failures.map(({ error }) => exitCodeOf(error))),
  };
}
