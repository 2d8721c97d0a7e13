import type { Engine } from '../../api/engine.js';
import { createFrame, type Delivery, type Sizes } from '../../core/checks/frame.js';
import { enclose, readsTable, sqlOf } from '../../core/checks/own-sql.js';
import { sizesQuery } from '../../core/checks/sizes.js';
import { orUnrunnable, Unrunnable } from '../../core/checks/unrunnable.js';
import { FluidError, hasCode } from '../../core/diagnostics/errors.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import { attempt, isOutgrown, withoutValues } from './attempt.js';
import { type CheckedDataset, type Closed, checkDataset, type Run } from './check-dataset.js';
import { asLinked } from './link-frames.js';
import { checkPredicate } from './own-queries.js';
import type { Support } from './supporting.js';

export interface Work extends Pick<Run, 'parents' | 'outOfReach' | 'now' | 'keepsRecord'> {
  readonly engine: Engine;
  readonly contract: Contract;
  /** The datasets to check, on this engine or another. */
  readonly datasets: readonly Dataset[];
  /** All that is open on this engine. */
  readonly deliveries: readonly Delivery[];
  readonly links: Support['links'];
  readonly where: string | undefined;
}

type LinkedWork = Work & Pick<Run, 'closed'>;

/** Each link that is open here as a delivery of its own, beside that of the dataset behind it. */
async function withLinks(work: Work): Promise<LinkedWork> {
  const { engine, contract, datasets, outOfReach, where = '' } = work;
  const deliveries = [...work.deliveries];
  const closed: Closed[] = [];
  function closeIfAway(name: string, physicalName: string, dataset: Dataset): void {
    const reason = outOfReach.get(dataset);
    if (reason !== undefined)
      closed.push({
        name,
        physicalName,
        obstacle: new Unrunnable('not_run', `The data of ${name} is out of reach. ${reason}`),
      });
  }
  for (const dataset of contract.datasets) closeIfAway(dataset.name, dataset.physicalName, dataset);
  for (const [link, behind] of work.links) {
    const { name } = link;
    const sources = [where, ...datasets.flatMap(({ rules }) => rules.flatMap((rule) => sqlOf(rule) ?? []))];
    const delivery = work.deliveries.find(({ dataset }) => dataset === behind);
    const linked =
      delivery &&
      (await asLinked(
        engine,
        delivery,
        link,
        sources.filter((source) => readsTable(source, { name, physicalName: name })),
      ));
    if (linked instanceof Unrunnable) closed.push({ name, physicalName: name, obstacle: linked });
    else if (linked) deliveries.push(linked);
    else closeIfAway(name, name, behind);
  }
  return { ...work, deliveries, closed };
}

/**
 * Should a contract's SQL meet a number in text that is longer than was guessed, the data is measured and the check
 * starts again. A table seldom holds numbers as text and its engine is slow to fail, so there they are measured first.
 */
export async function checkOnEngine(given: Work): Promise<CheckedDataset[]> {
  const work = await withLinks(given);
  const hasOwnSql =
    work.where !== undefined || work.links.size > 0 || work.datasets.some(({ rules }) => rules.some(sqlOf));
  const tables = hasOwnSql ? work.deliveries.filter(({ source }) => source.isUnordered) : [];
  try {
    return await checkWithSizes(work, await measureSizes(work.engine, tables));
  } catch (error) {
    if (!isOutgrown(error)) throw error;
    return checkWithSizes(work, await measureSizes(work.engine, work.deliveries));
  }
}

export async function measureSizes(engine: Engine, deliveries: readonly Delivery[]): Promise<Sizes> {
  const sizes = [];
  for (const measuring of deliveries.flatMap((delivery) => sizesQuery(createFrame(delivery)) ?? [])) {
    sizes.push(...measuring.read((await engine.rows(measuring.query))[0] ?? []));
  }
  return new Map(sizes);
}

async function checkWithSizes(
  { contract, datasets, deliveries, where, ...run }: LinkedWork,
  sizes: Sizes,
): Promise<CheckedDataset[]> {
  const parentFrames = deliveries.map((delivery) => createFrame(delivery, sizes));
  const frames = parentFrames.filter(({ dataset, link }) => link ?? contract.datasets.includes(dataset));
  const checked: CheckedDataset[] = [];
  for (const whole of frames.filter(({ dataset }) => datasets.includes(dataset))) {
    const refuseFilter = (reason: string): never => {
      throw new FluidError('usage', `--where cannot be applied to ${whole.dataset.name}. ${reason}`);
    };
    if (where !== undefined) {
      for (const table of run.closed) if (readsTable(where, table)) refuseFilter(table.obstacle.message);
      const enclosed = orUnrunnable(() => enclose(where, whole.dataset));
      if (enclosed instanceof Unrunnable) refuseFilter(enclosed.message);
      const refusal = await attempt(() => checkPredicate({ engine: run.engine, frame: whole, frames }, where));
      if (refusal) refuseFilter(refusal.message);
    }
    const frame = { ...whole, where };
    const result = await checkDataset({ ...run, frames, parentFrames }, frame).catch((error: unknown) => {
      const isFilters = where !== undefined && hasCode(error, 'query-failed') && !isOutgrown(error);
      return isFilters ? refuseFilter(withoutValues(error, frames)) : Promise.reject(error);
    });
    checked.push(result);
  }
  return checked;
}
