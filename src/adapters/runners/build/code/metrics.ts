// The metrics that a build reports of its models, held to their thresholds.
import { readFile } from 'node:fs/promises';
import { type EngineTest, FluidError, isMapping, type TrainedModel } from '../../../../api/index.js';

type Metric = TrainedModel['metrics'][number];

/** Python writes these though JSON has no such words. A string is matched so that it is passed over. */
const STRING_OR_NO_NUMBER = /"(?:[^"\\]|\\.)*"|NaN|-?Infinity/g;

const OF_ERROR = /(?:^|[^a-z])(?:r?msl?e|mae|[sw]?mape|(?:log)?loss|error|brier|perplexity)(?![a-z])/i;

/** A limit that was meant as a maximum would pass the worst models. */
export function doubtsOf(models: readonly TrainedModel[]): string[] {
  return models.flatMap(({ name: model, metrics }) =>
    metrics
      .filter(({ name, least = 0 }) => least > 0 && OF_ERROR.test(name))
      .map(
        ({ name, least }) =>
          `${model}.${name} looks like a measure of error, but a threshold is a minimum, so any value from ${least} up passes. Report it negated, with the threshold -${least}.`,
      ),
  );
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text.replace(STRING_OR_NO_NUMBER, (found) => (found.startsWith('"') ? found : `"${found}"`)));
  } catch {
    return undefined;
  }
}

function memberOf(holder: unknown, key: string): unknown {
  return isMapping(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;
}

function verdictOn({ least }: Metric, value: unknown): Pick<EngineTest, 'status' | 'reason' | 'actual'> {
  if (value === undefined) return { status: 'not_run', reason: 'It was not reported in FLUID_METRICS.' };
  if (typeof value !== 'number' || !Number.isFinite(value))
    return { status: 'failed', reason: 'What was reported is no finite number.' };
  const actual = String(value);
  if (least === undefined || value >= least) return { status: 'passed', reason: null, actual };
  return { status: 'failed', reason: `It is ${actual}, and must be at least ${least}.`, actual };
}

/** The file holds the metrics by their model's name. Those of a lone model may stand at its top. */
export async function judgeMetrics(models: readonly TrainedModel[], path: string): Promise<EngineTest[]> {
  if (models.length === 0) return [];
  const reported = parse(await readFile(path, 'utf8').catch(() => '{}'));
  if (!isMapping(reported))
    throw new FluidError('runner-failed', 'What the build wrote to FLUID_METRICS is not a JSON object.');
  return models.flatMap(({ name, metrics }) => {
    const own = memberOf(reported, name);
    const values = models.length === 1 && !isMapping(own) ? reported : own;
    return metrics.map((metric): EngineTest => {
      const verdict = verdictOn(metric, memberOf(values, metric.name));
      return {
        id: `${name}.${metric.name}`,
        dataset: null,
        columns: [],
        kind: 'modelMetric',
        severity: 'blocking',
        violations: verdict.status === 'failed' ? 1 : 0,
        expected: metric.least === undefined ? 'a number' : `>= ${metric.least}`,
        ...verdict,
      };
    });
  });
}
