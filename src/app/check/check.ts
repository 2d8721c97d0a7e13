import type { Engine } from '../../api/engine.js';
import { type Files, STDIN } from '../../api/files.js';
import { createFrame, type Delivery, type Sizes } from '../../core/checks/frame.js';
import { enclose } from '../../core/checks/own-sql.js';
import { sizesQuery } from '../../core/checks/sizes.js';
import { orUnrunnable, Unrunnable } from '../../core/checks/unrunnable.js';
import { FluidError, hasCode } from '../../core/diagnostics/errors.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import type { CheckResult, Reject, Warning } from '../../core/model/results.js';
import { listed } from '../../core/model/wording.js';
import type { Services } from '../services.js';
import { attempt, isOutgrown, withoutValues } from './attempt.js';
import { badRows } from './bad-rows.js';
import { type CheckedDataset, checkDataset } from './check-dataset.js';
import { type Location, locateInData, locateOnServer, selectDatasets } from './locate.js';
import { checkPredicate } from './own-queries.js';
import { type CheckOptions, checkMemoryLimit } from './request.js';
import { assemble, type DatasetReport, reportDataset, reportUnread } from './results.js';
import { findSupport, type Support } from './supporting.js';

/** Spells rejected rows as the text of a file. `columns` are those of all the checked datasets. */
export type RejectsFormat = (
  rejects: AsyncIterable<readonly Reject[]>,
  columns: readonly string[],
) => AsyncIterable<string>;

export interface CheckRequest extends Omit<CheckOptions, 'rejects'> {
  readonly rejects?: { readonly file: string; readonly format: RejectsFormat } | undefined;
  /** Other files that the caller will write, which must not be among the inputs. */
  readonly outputs?: readonly string[];
}

/** Checks a delivery against its contract. Bad data is a result; only a check that cannot start throws. */
export async function check(contract: Contract, request: CheckRequest, services: Services): Promise<CheckResult> {
  const { files } = services;
  const { rejects, outputs = [], ...options } = request;
  const started = services.now();
  const gate = { strict: options.strict ?? false, allowNotRun: options.allowNotRun ?? false };
  checkMemoryLimit(options.memoryLimit);

  const datasets = selectDatasets(contract, options.datasets);
  const locations: Location[] = [];
  for (const dataset of datasets) {
    locations.push(
      await (options.data?.length
        ? locateInData(contract, dataset, options, files)
        : locateOnServer(contract, dataset, options, files)),
    );
  }
  const support = await findSupport(contract, datasets, options, services);
  const all = [...locations, ...support.locations];
  await protectInputs([...outputs, ...(rejects ? [rejects.file] : [])], contract, all, files);

  const engine = await services.openEngine(options);
  try {
    const sources = await engine.open(all.map((location) => location.request));
    const deliveries = sources.flatMap((source, index): Delivery[] => {
      const location = all[index];
      return location ? [{ dataset: location.dataset, source, settings: location.request.settings }] : [];
    });
    const checked = await checkAll({
      engine,
      contract,
      datasets,
      deliveries,
      support,
      where: options.where,
      now: started,
      keepsRecord: rejects !== undefined,
    });
    const reports: DatasetReport[] = [];
    for (const dataset of checked) reports.push(await reportDataset(contract, dataset, gate));
    const written = rejects && {
      rejects: { file: files.label(rejects.file), rows: await writeRejects(checked, rejects, files) },
    };
    reports.push({ rules: [], warnings: [...skippedFiles(locations), ...supportingFiles(support)] });
    return { ...assemble(contract, reports, gate, { started, finished: services.now() }), ...written };
  } finally {
    await engine.close();
  }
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

interface Work {
  readonly engine: Engine;
  readonly contract: Contract;
  readonly datasets: readonly Dataset[];
  readonly deliveries: readonly Delivery[];
  readonly support: Support;
  readonly where: string | undefined;
  readonly now: Date;
  readonly keepsRecord: boolean;
}

/** Should a contract's SQL meet a number longer than was guessed, the data is measured and the check starts again. */
async function checkAll(work: Work): Promise<CheckedDataset[]> {
  try {
    return await checkWithSizes(work, new Map());
  } catch (error) {
    if (!isOutgrown(error)) throw error;
    const sizes = [];
    for (const measuring of work.deliveries.flatMap((delivery) => sizesQuery(createFrame(delivery)) ?? [])) {
      sizes.push(...measuring.read((await work.engine.rows(measuring.query))[0] ?? []));
    }
    return checkWithSizes(work, new Map(sizes));
  }
}

async function checkWithSizes(
  { contract, datasets, deliveries, support, where, ...run }: Work,
  sizes: Sizes,
): Promise<CheckedDataset[]> {
  const parentFrames = deliveries.map((delivery) => createFrame(delivery, sizes));
  const frames = parentFrames.filter(({ dataset }) => contract.datasets.includes(dataset));
  const checked: CheckedDataset[] = [];
  for (const whole of frames.filter(({ dataset }) => datasets.includes(dataset))) {
    const refuseFilter = (reason: string): never => {
      throw new FluidError('usage', `--where cannot be applied to ${whole.dataset.name}. ${reason}`);
    };
    if (where !== undefined) {
      const enclosed = orUnrunnable(() => enclose(where, whole.dataset));
      if (enclosed instanceof Unrunnable) refuseFilter(enclosed.message);
      const refusal = await attempt(() => checkPredicate({ engine: run.engine, frame: whole, frames }, where));
      if (refusal) refuseFilter(refusal.message);
    }
    const frame = { ...whole, where };
    const result = await checkDataset({ ...run, frames, parentFrames, parents: support.parents }, frame).catch(
      (error: unknown) => {
        const isFilters = where !== undefined && hasCode(error, 'query-failed') && !isOutgrown(error);
        return isFilters ? refuseFilter(withoutValues(error, frames)) : Promise.reject(error);
      },
    );
    checked.push(result);
  }
  return checked;
}

async function protectInputs(
  outputs: readonly string[],
  contract: Contract,
  locations: readonly Location[],
  files: Files,
): Promise<void> {
  const inputs = [
    contract.source.file,
    ...locations.flatMap(({ request }) => request.files.map(({ path }) => path)),
  ].filter((path) => path !== STDIN);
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
    for await (const batch of badRows(checked)) {
      rows += batch.length;
      yield batch;
    }
  }
  await files.write(file, format(counting(), [...new Set(checked.flatMap(({ scan }) => [...scan.record.keys()]))]));
  return rows;
}

function skippedFiles(locations: readonly Location[]): Warning[] {
  const skipped = [...new Set(locations.flatMap((location) => location.skipped))];
  return skipped.length === 0
    ? []
    : [{ code: 'skipped-files', dataset: null, message: `Did not read ${listed(skipped, 5)}.` }];
}

/** Data that the verdict rests on but that was not itself checked. */
function supportingFiles({ locations }: Support): Warning[] {
  return locations.map(({ dataset, request }) => ({
    code: 'supporting-data',
    dataset: null,
    message: `Rules looked into ${dataset.name} at ${listed(
      request.files.map(({ label }) => label),
      3,
    )}, which was not itself checked.`,
  }));
}
