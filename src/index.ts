import type { Readable } from 'node:stream';
import { check as checkDelivery } from './app/check/check.js';
import type { CheckOptions } from './app/check/request.js';
import { loadContract as load } from './app/load-contract.js';
import type { Services } from './app/services.js';
import type { Contract } from './core/model/contract.js';
import type { CheckResult } from './core/model/results.js';
import { rejectsFormat } from './report/rejects.js';
import { createServices } from './wiring.js';

export type { CheckOptions } from './app/check/request.js';
export { type ErrorCode, FluidError, InvalidContractError } from './core/diagnostics/errors.js';
export type { Finding } from './core/diagnostics/finding.js';
export type { Column, Contract, Dataset } from './core/model/contract.js';
export type { CheckResult, DatasetResult, RuleResult, RuleStatus, Sample, Warning } from './core/model/results.js';
export type { Rule, Severity } from './core/model/rule.js';

/** What the functions otherwise take from the process. */
export interface Context {
  /** Where relative paths start. */
  readonly cwd?: string | undefined;
  /** What `${NAME}` in a contract stands for. By default, the environment's variables. */
  readonly variables?: Readonly<Record<string, string | undefined>> | undefined;
  /** Stops the clock at the moment against which freshness and retention are to be judged. */
  readonly now?: Date | undefined;
  /** The data that the path `-` stands for. */
  readonly stdin?: Readable | undefined;
}

function servicesFor({ cwd = process.cwd(), variables = process.env, now, stdin }: Context): Services {
  return createServices({
    cwd,
    variables,
    stdin: () => stdin ?? process.stdin,
    now: () => now ?? new Date(),
    importModule: (url) => import(url),
  });
}

/** Reads a FLUID or ODCS contract. Rejects with an `InvalidContractError` that lists what is wrong with it. */
export function loadContract(path: string, options: Context & Pick<CheckOptions, 'env'> = {}): Promise<Contract> {
  return load(path, options.env, servicesFor(options));
}

/**
 * Checks data against a contract, given as a path or as `loadContract` returned it. Bad data is a
 * result with `status: 'failed'`; a check that cannot run at all rejects with a `FluidError`.
 */
export async function check(contract: string | Contract, options: Context & CheckOptions = {}): Promise<CheckResult> {
  const services = servicesFor(options);
  const rejects =
    options.rejects === undefined ? undefined : { file: options.rejects, format: rejectsFormat(options.rejects) };
  const loaded = typeof contract === 'string' ? await load(contract, options.env, services) : contract;
  return checkDelivery(loaded, { ...options, rejects }, services);
}
