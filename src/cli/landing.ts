// `plan` and `apply`.
import { type ApplyOptions, apply, dryRun } from '../app/apply/apply.js';
import { plan } from '../app/apply/plan.js';
import type { PlanOptions } from '../app/apply/steps.js';
import { exitCodeOf, FluidError } from '../core/diagnostics/errors.js';
import type { ApplyResult } from '../core/model/plan.js';
import { renderJson } from '../report/json.js';
import { renderPlan, renderPlanPage } from '../report/plan.js';
import { renderApply } from '../report/run.js';
import { printableLines } from '../report/summary.js';
import type { Host } from './host.js';
import { protectInputs } from './output.js';
import { withProgress } from './progress.js';

interface PlanFlags extends PlanOptions {
  readonly json?: boolean;
  readonly out?: string;
  readonly html?: string | true;
  readonly checkSovereignty?: boolean;
}

export async function runPlan(
  path: string,
  { json, out = json ? undefined : 'plan.json', html, checkSovereignty, ...options }: PlanFlags,
  host: Host,
): Promise<number> {
  const services = await host.services();
  const page = html === true ? 'plan.html' : html;
  for (const file of [out, page]) await protectInputs(file, [path], services);
  const made = await plan(path, { ...options, signal: host.signal }, services);
  if (out !== undefined) await services.files.write(out, [renderJson(made)]);
  if (page !== undefined) await services.files.write(page, [renderPlanPage(made)]);
  const label = out === undefined ? undefined : services.files.label(out);
  const next =
    made.obstacles.length > 0 ? 'Mend what would stop apply, and plan again.' : `Run it with: fluid apply ${label}`;
  const written = label === undefined ? '' : `\nWrote ${label}. ${next}\n`;
  host.stdout.stream.write(json ? renderJson(made) : renderPlan(made) + written);
  return checkSovereignty && made.obstacles.some(({ message }) => message.startsWith('Under the sovereignty')) ? 1 : 0;
}

/** Runs work that lands rows, with a bar, and reports its runs. */
export async function reportRuns(
  json: boolean | undefined,
  host: Host,
  work: (live: Pick<ApplyOptions, 'signal' | 'onProgress'>) => Promise<ApplyResult>,
): Promise<number> {
  const result = await withProgress(host.stderr, (onProgress) => work({ onProgress, signal: host.signal }), 'landing');
  return printRuns(result, json, host);
}

export function printRuns(result: ApplyResult, json: boolean | undefined, host: Host): number {
  host.stdout.stream.write(
    json ? renderJson(result) : renderApply(result, host.allowsColour && host.stdout.isInteractive),
  );
  if (!json)
    for (const { state, build_id, error } of result.runs)
      if (state === 'failed') host.stderr.stream.write(`error: ${build_id}: ${printableLines(error ?? '')}\n`);
  return result.exitCode;
}

export async function runApply(
  target: string,
  { json, dryRun: isDry, ...options }: ApplyOptions & { json?: boolean; dryRun?: boolean },
  host: Host,
): Promise<number> {
  const services = await host.services();
  if (options.follow) host.endsBySignal?.();
  if (!isDry && options.mode !== 'dry-run')
    return reportRuns(json, host, (live) => apply(target, { ...options, ...live }, services));
  const made = await dryRun(target, { ...options, signal: host.signal }, services);
  host.stdout.stream.write(
    json ? renderJson(made) : `${renderPlan(made)}\nThis was a dry run, so nothing was changed.\n`,
  );
  const [obstacle] = made.obstacles;
  return obstacle ? exitCodeOf(new FluidError(obstacle.code, obstacle.message)) : 0;
}
