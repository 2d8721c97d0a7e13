import type { Engine, StoredRows } from '../../api/engine.js';
import type { Frame } from '../../core/checks/frame.js';
import { type Measure, malformedMeasure, measureOf, relationshipMeasure } from '../../core/checks/measure.js';
import { sqlOf } from '../../core/checks/own-sql.js';
import type { Culprit } from '../../core/checks/rejects.js';
import { toSample } from '../../core/checks/samples.js';
import { SAMPLES_PER_RULE } from '../../core/checks/tally.js';
import { Unrunnable } from '../../core/checks/unrunnable.js';
import { judge, unrunnableVerdict, type Verdict } from '../../core/checks/verdict.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Sample } from '../../core/model/results.js';
import type { Rule } from '../../core/model/rule.js';
import { attempt, erroredBy } from './attempt.js';
import { findOffenders, flagHits, offenderHits } from './evidence.js';
import { runOwnQuery } from './own-queries.js';
import { type Scan, sharedScan } from './shared-scan.js';
import type { Support } from './supporting.js';

export interface Run {
  readonly engine: Engine;
  /** The contract's own datasets that are open, which its SQL may name. */
  readonly frames: readonly Frame[];
  /** Every open dataset, whole, for relationships to look into. */
  readonly parentFrames: readonly Frame[];
  readonly parents: Support['parents'];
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
  readonly culprits: readonly Culprit[];
}

/** A rule's measure, or its verdict where it takes no part in the shared scan. */
async function prepare(run: Run, frame: Frame, rule: Rule): Promise<Measure | Verdict> {
  try {
    const source = sqlOf(rule);
    const answered =
      source === undefined ? undefined : await attempt(() => runOwnQuery({ ...run, frame }, rule, source));
    if (answered) return answered instanceof FluidError ? erroredBy(answered, run.frames) : answered;
    const parent = run.parents.get(rule);
    if (parent instanceof Unrunnable) return unrunnableVerdict(parent);
    const parentFrame = run.parentFrames.find(({ dataset }) => dataset === parent?.dataset);
    return parent && parentFrame
      ? relationshipMeasure(frame, rule, parentFrame, parent.columns)
      : measureOf(frame, rule);
  } catch (error) {
    if (error instanceof Unrunnable) return unrunnableVerdict(error);
    throw error;
  }
}

/** Gives every rule of a dataset its verdict. */
export async function checkDataset(run: Run, frame: Frame): Promise<CheckedDataset> {
  const readable = malformedMeasure(frame);
  const measures: Measure[] = readable ? [readable] : [];
  const verdicts = new Map<Rule, Verdict>();
  for (const rule of frame.dataset.rules) {
    const prepared = await prepare(run, frame, rule);
    if ('status' in prepared) verdicts.set(rule, prepared);
    else measures.push(prepared);
  }

  const scan = await sharedScan(run.engine, frame, run.frames, measures, run.keepsRecord);
  for (const [rule, error] of scan.spoiled) verdicts.set(rule, erroredBy(error, run.frames));

  const blamed: Blamed[] = [];
  for (const measure of scan.measures) {
    const { rule, key } = measure;
    const offenders = key && (await attempt(() => findOffenders(scan, measure, key)));
    if (offenders instanceof FluidError) {
      verdicts.set(rule, erroredBy(offenders, run.frames));
      continue;
    }
    const { flagged = 0, totals = [] } = scan.tally.measured.get(measure) ?? {};
    const verdict = judge(frame, rule, { ...scan.tally, flagged, totals, offenders: offenders?.count ?? 0 }, run.now);
    verdicts.set(rule, verdict);
    if (verdict.blamesRows) blamed.push({ measure, flagged, offenders: offenders?.count ? offenders : undefined });
  }

  const samples = await collectSamples(scan, blamed);
  const rules = [...(readable ? [readable.rule] : []), ...frame.dataset.rules];
  return {
    scan,
    judgements: rules.flatMap((rule) => {
      const verdict = verdicts.get(rule);
      return verdict ? [{ ...verdict, rule, samples: samples.get(rule) ?? [] }] : [];
    }),
    culprits: blamed.flatMap(({ measure, flagged, offenders }) => [
      ...(flagged > 0 ? [{ measure }] : []),
      ...(offenders ? [{ measure, offenders: offenders.relation }] : []),
    ]),
  };
}

interface Blamed {
  readonly measure: Measure;
  readonly flagged: number;
  readonly offenders: StoredRows | undefined;
}

async function collectSamples(scan: Scan, blamed: readonly Blamed[]): Promise<Map<Rule, Sample[]>> {
  const byFlag = await flagHits(
    scan,
    blamed.map(({ measure }) => measure),
  );
  const samples = new Map<Rule, Sample[]>();
  for (const { measure, offenders } of blamed) {
    const { rule, key } = measure;
    const hits = [
      ...(byFlag.get(measure) ?? []),
      ...(key && offenders ? await offenderHits(scan, key, offenders) : []),
    ];
    hits.sort((a, b) => Number(a.position - b.position));
    samples.set(
      rule,
      hits.slice(0, SAMPLES_PER_RULE).map((hit) => toSample(scan.frame, rule, hit)),
    );
  }
  return samples;
}
