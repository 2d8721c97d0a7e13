import { canStore, type Engine } from '../../api/engine.js';
import { carriedMeasure } from '../../core/checks/carried-keys.js';
import type { Frame } from '../../core/checks/frame.js';
import { type Measure, malformedMeasure, measureOf, relationshipMeasure } from '../../core/checks/measure.js';
import { readsTable, sqlOf } from '../../core/checks/own-sql.js';
import { toSample } from '../../core/checks/samples.js';
import { sayable } from '../../core/checks/sayable.js';
import { SAMPLES_PER_RULE } from '../../core/checks/tally.js';
import { Unrunnable } from '../../core/checks/unrunnable.js';
import { judge, lackingHistory, unrunnableVerdict, type Verdict } from '../../core/checks/verdict.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Dataset } from '../../core/model/contract.js';
import type { Sample } from '../../core/model/results.js';
import type { Rule } from '../../core/model/rule.js';
import { BeyondDialect } from '../../core/sql/dialect.js';
import { attempt, erroredBy, withoutValues } from './attempt.js';
import { withKeys } from './link-frames.js';
import { scanNumbered } from './numbered-scan.js';
import { runOwnQuery } from './own-queries.js';
import type { Scan } from './scan.js';
import type { Parent, Support } from './supporting.js';
import { scanUnordered } from './unordered-scan.js';

export type Closed = Pick<Dataset, 'name' | 'physicalName'> & { readonly obstacle: Unrunnable };

export interface Run {
  readonly engine: Engine;
  /** The contract's own datasets that are open on this engine, which its SQL may name. */
  readonly frames: readonly Frame[];
  /** Every dataset that is open on this engine, whole, for relationships to look into. */
  readonly parentFrames: readonly Frame[];
  readonly parents: Support['parents'];
  /** Why SQL cannot read a dataset or a link here, under the names by which it would. */
  readonly closed: readonly Closed[];
  /** Why each other dataset that was located cannot be read here. */
  readonly outOfReach: ReadonlyMap<Dataset, string>;
  readonly now: Date;
  readonly keepsRecord: boolean;
}

export interface Judgement extends Verdict {
  readonly rule: Rule;
  readonly samples?: readonly Sample[];
}

export interface CheckedDataset {
  readonly scan: Scan;
  readonly judgements: readonly Judgement[];
  /** The failed rules whose counted rows are what is wrong. */
  readonly blamed: readonly Rule[];
}

async function measureAgainst(run: Run, frame: Frame, rule: Rule, parent: Parent): Promise<Measure> {
  const { dataset, link, columns, carried } = parent;
  if (carried) return carriedMeasure(frame, rule, carried, link);
  const whole = run.parentFrames.find((each) => (link ? each.link === link : each.dataset === dataset));
  if (whole) return relationshipMeasure(frame, rule, await withKeys(run.engine, whole, parent), columns);
  throw (
    run.closed.find(({ name }) => name === link?.name)?.obstacle ??
    new Unrunnable('not_run', `The data of ${dataset.name} is out of reach. ${run.outOfReach.get(dataset)}`)
  );
}

/** A rule's measure, or its verdict where it takes no part in the shared scan. */
async function prepare(run: Run, frame: Frame, rule: Rule): Promise<Measure | Verdict> {
  // `judgeByHistory` gives these their verdicts afterwards, where it can.
  if (rule.demand.is === 'history') return lackingHistory('Only a whole dataset is compared with its history.');
  try {
    const source = sqlOf(rule);
    const parent = run.parents.get(rule);
    if (parent instanceof Unrunnable) return unrunnableVerdict(parent);
    const closed = run.closed.find((table) => readsTable(source ?? '', table));
    if (closed) return unrunnableVerdict(closed.obstacle);
    const answered =
      source === undefined ? undefined : await attempt(() => runOwnQuery({ ...run, frame }, rule, source));
    if (answered) return answered instanceof FluidError ? erroredBy(answered, run.frames) : answered;
    const measure = parent ? await measureAgainst(run, frame, rule, parent) : measureOf(frame, rule);
    return frame.source.isUnordered ? sayable(frame, measure) : measure;
  } catch (error) {
    if (error instanceof BeyondDialect) return unrunnableVerdict({ status: 'not_run', message: error.message });
    if (error instanceof Unrunnable) return unrunnableVerdict(error);
    throw error;
  }
}

/** Gives every rule of a dataset its verdict. */
export async function checkDataset(run: Run, frame: Frame): Promise<CheckedDataset> {
  const { engine, frames } = run;
  const readable = malformedMeasure(frame);
  const measures: Measure[] = readable ? [readable] : [];
  const verdicts = new Map<Rule, Verdict>();
  for (const rule of frame.dataset.rules) {
    const prepared = await prepare(run, frame, rule);
    if ('status' in prepared) verdicts.set(rule, prepared);
    else measures.push(prepared);
  }

  const scan = await (canStore(engine) && !frame.source.isUnordered
    ? scanNumbered(engine, frame, frames, measures, run.keepsRecord)
    : scanUnordered(engine, frame, frames, measures));
  for (const [rule, seen] of scan.observations)
    verdicts.set(rule, seen instanceof FluidError ? erroredBy(seen, frames) : judge(frame, rule, seen, run.now));

  const blamed = [...scan.observations.keys()].filter((rule) => verdicts.get(rule)?.blamesRows);
  const hits = await scan.hits(blamed);
  const withSamples = (rule: Rule, verdict: Verdict): Judgement => {
    const found = hits.get(rule) ?? [];
    if (found instanceof FluidError)
      return {
        ...verdict,
        rule,
        reason: `${verdict.reason} No sample could be fetched: ${withoutValues(found, frames)}`,
      };
    return { ...verdict, rule, samples: found.slice(0, SAMPLES_PER_RULE).map((hit) => toSample(frame, rule, hit)) };
  };
  const rules = [...(readable ? [readable.rule] : []), ...frame.dataset.rules];
  return {
    scan,
    judgements: rules.flatMap((rule) => {
      const verdict = verdicts.get(rule);
      return verdict ? [withSamples(rule, verdict)] : [];
    }),
    blamed,
  };
}
