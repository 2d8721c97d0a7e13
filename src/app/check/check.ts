import type { SourceRequest } from '../../api/engine.js';
import { type Files, STDIN } from '../../api/files.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { spellTable } from '../../core/model/address.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import type { CheckResult, Reject, Warning } from '../../core/model/results.js';
import { needsHistory } from '../../core/model/rule.js';
import { listed } from '../../core/model/wording.js';
import { withDeadline } from '../connect/deadline.js';
import { isKafka } from '../connect/server-kind.js';
import { withSites } from '../connect/sites.js';
import type { Services } from '../services.js';
import { awayAmong, withCarriedKeys } from './carry.js';
import type { CheckedDataset } from './check-dataset.js';
import { checkOnEngine } from './check-on-engine.js';
import { type Location, locateAll, selectDatasets } from './locate.js';
import { type CheckOptions, checkMemoryLimit } from './request.js';
import { assemble, type DatasetReport, reportDataset, reportMissing, reportUnread } from './results.js';
import { findSupport, type Support } from './supporting.js';
import type { Topics } from './topics.js';

/** Spells rejected rows as the text of a file. `columns` are those of all the checked datasets. */
export type RejectsFormat = (
  rejects: AsyncIterable<readonly Reject[]>,
  columns: readonly string[],
) => AsyncIterable<string>;

export interface CheckRequest extends Omit<CheckOptions, 'rejects'> {
  readonly rejects?: { readonly file: string; readonly format: RejectsFormat } | undefined;
  /** Other files that the caller will write, which must not be among the inputs. */
  readonly outputs?: readonly string[];
  /** Whether the caller sees to the incidents that a recorded check leads to, as a server does. */
  readonly settlesItself?: boolean;
}

/** Checks a delivery against its contract. Bad data is a result; only a check that cannot start throws. */
export async function check(written: Contract, request: CheckRequest, services: Services): Promise<CheckResult> {
  const holdsTokens = !request.data?.length && written.product.builds.some(({ acquisition }) => acquisition?.tokenizes);
  const contract = holdsTokens ? (await import('./as-landed.js')).asLanded(written, request.env, services) : written;
  if (request.asServed && !request.settlesItself) (await import('./record.js')).requireServed(contract, request);
  if (request.record) return checkAndRecord(contract, request, services);
  return withDeadline(request, (signal) => checkInTime(contract, { ...request, signal }, services));
}

/** One dataset's fault stops the check of all, and says nothing of the others. So each is then checked apart, for status. */
async function checkAndRecord(contract: Contract, request: CheckRequest, services: Services): Promise<CheckResult> {
  const { partsOf, recordFailure, settledFailure } = await import('./failure.js');
  const started = services.now();
  let warnings: string[] | undefined;
  async function checkApart(part: CheckRequest): Promise<string[]> {
    try {
      const result = await checkInTime(contract, part, services);
      return result.warnings.filter(({ code }) => code === 'other-data').map(({ message }) => message);
    } catch (error) {
      return recordFailure(error, contract, part, started, services);
    }
  }
  try {
    return await withDeadline(request, (signal) =>
      checkInTime(contract, { ...request, signal }, services).catch(async (error: unknown) => {
        const quietly = { ...request, signal, rejects: undefined, settlesItself: true };
        for (const datasets of partsOf(error, contract, quietly))
          warnings = [...(warnings ?? []), ...(await checkApart({ ...quietly, datasets }))];
        throw error;
      }),
    );
  } catch (error) {
    warnings ??= await recordFailure(error, contract, request, started, services);
    throw await settledFailure(error, warnings, contract, request, services);
  }
}

async function checkInTime(contract: Contract, request: CheckRequest, services: Services): Promise<CheckResult> {
  const servers = [...contract.servers, ...contract.datasets.flatMap(({ binding }) => binding ?? [])];
  if (!servers.some(isKafka)) return checkLocated(contract, request, services);
  return (await import('./topics.js')).withTopics(contract, request, services, (topics) =>
    checkLocated(contract, request, services, topics),
  );
}

async function checkLocated(
  contract: Contract,
  request: CheckRequest,
  services: Services,
  topics?: Topics,
): Promise<CheckResult> {
  const { files } = services;
  const { rejects, outputs = [], ...options } = request;
  const started = services.now();
  const gate = { strict: options.strict ?? false, allowNotRun: options.allowNotRun ?? false };
  checkMemoryLimit(options.memoryLimit);

  const datasets = selectDatasets(contract, options.datasets);
  const locations = await locateAll(contract, options, services, topics?.locate);
  const support = await findSupport(contract, datasets, options, services, { check });
  await protectInputs(
    [...outputs, ...(rejects ? [rejects.file] : [])],
    contract,
    [...locations, ...support.locations],
    files,
  );

  const parents = await withCarriedKeys(support.parents, awayAmong(locations, support.locations), options, services);

  const checkSites = (complete: (checked: CheckedDataset) => Promise<CheckedDataset>): Promise<CheckResult> =>
    withSites(locations, support.locations, options, services, async (sites) => {
      const work = { contract, datasets, parents, links: support.links, where: options.where, now: started };
      const checked: CheckedDataset[] = [];
      const reported = new Map<Dataset, DatasetReport>();
      for (const site of sites) {
        for (const each of await checkOnEngine({ ...site, ...work, keepsRecord: rejects !== undefined }))
          checked.push(await complete(each));
        for (const [dataset, table] of site.missing) reported.set(dataset, reportMissing(contract, dataset, table));
      }
      for (const each of checked) reported.set(each.scan.frame.dataset, await reportDataset(contract, each, gate));
      const written = rejects && {
        rejects: { file: files.label(rejects.file), rows: await writeRejects(checked, rejects, files) },
      };
      const read = support.locations.filter(
        ({ dataset }) =>
          sites.some(({ deliveries }) => deliveries.some((each) => each.dataset === dataset)) ||
          [...parents.values()].some((parent) => 'carried' in parent && parent.dataset === dataset),
      );
      const reports = [
        ...datasets.flatMap((dataset) => reported.get(dataset) ?? []),
        {
          rules: [],
          warnings: [...(topics?.warnings ?? []), ...skippedFiles(locations), ...supportingData(read, support)],
        },
      ];
      return { ...assemble(contract, reports, gate, { started, finished: services.now() }), ...written };
    });

  if (!options.record && !datasets.some(needsHistory)) return checkSites(async (checked) => checked);
  return (await import('./record.js')).checkWithState(contract, options, services, checkSites);
}

/** The result of reading a contract and no data: every rule is listed, and none has run. */
export async function checkWithoutData(
  contract: Contract,
  { strict = false, outputs = [] }: CheckRequest,
  services: Services,
): Promise<CheckResult> {
  await protectInputs(outputs, contract, [], services.files);
  const reports = selectDatasets(contract).map((dataset) =>
    reportUnread(contract, dataset, 'No data was read, as --no-data asks.'),
  );
  return assemble(
    contract,
    reports,
    { strict, allowNotRun: true },
    { started: services.now(), finished: services.now() },
  );
}

async function protectInputs(
  outputs: readonly string[],
  contract: Contract,
  locations: readonly Location[],
  files: Files,
): Promise<void> {
  const pathsOf = (request: SourceRequest): string[] => {
    if (request.kind === 'files') return request.files.map(({ path }) => path);
    return request.holder?.kind === 'duckdb' ? [request.holder.path] : [];
  };
  const inputs = [contract.source.file, ...locations.flatMap(({ request }) => pathsOf(request))].filter(
    (path) => path !== STDIN,
  );
  for (const [index, output] of outputs.entries()) {
    if (outputs.slice(0, index).some((other) => files.label(other) === files.label(output))) {
      throw new FluidError('usage', `${files.label(output)} cannot hold both the report and the rejected rows.`);
    }
    for (const input of inputs) {
      if (await files.isSame(output, input))
        throw new FluidError(
          'usage',
          `${files.label(output)} is an input of this check, so it cannot be written. Choose a file elsewhere.`,
        );
    }
  }
}

async function writeRejects(
  checked: readonly CheckedDataset[],
  { file, format }: NonNullable<CheckRequest['rejects']>,
  files: Files,
): Promise<number> {
  let rows = 0;
  async function* counting(): AsyncIterable<Reject[]> {
    for (const { scan, blamed } of checked) {
      for await (const batch of scan.rejects(blamed)) {
        rows += batch.length;
        if (batch.length > 0) yield batch;
      }
    }
  }
  const columns = checked.flatMap(({ scan }) => scan.frame.source.columns.map(({ name }) => name));
  await files.write(file, format(counting(), [...new Set(columns)]));
  return rows;
}

function skippedFiles(locations: readonly Location[]): Warning[] {
  const skipped = [...new Set(locations.flatMap((location) => location.skipped))];
  return skipped.length === 0
    ? []
    : [{ code: 'skipped-files', dataset: null, message: `Did not read ${listed(skipped, 5)}.` }];
}

/** Data that the verdict rests on but that was not itself checked, or that breaks a rule which does not block. */
function supportingData(locations: readonly Location[], { vetted }: Support): Warning[] {
  const doubtful = locations.filter(({ dataset }) => !vetted.has(dataset) || vetted.get(dataset) !== undefined);
  return doubtful.map(({ dataset, request }) => ({
    code: 'supporting-data',
    dataset: null,
    message:
      vetted.get(dataset) ??
      `Rules looked into ${dataset.name} at ${listed(
        request.kind === 'files'
          ? request.files.map(({ label }) => label)
          : [spellTable(request.candidates.at(-1) ?? request.candidates[0])],
        3,
      )}, which was not itself checked.`,
  }));
}
