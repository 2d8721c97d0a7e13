// Where a product's state is kept, and under which key.
import type { StateAddress } from '../api/state.js';
import type { State } from '../api/status-store.js';
import type { Contract } from '../core/model/contract.js';
import type { ProductKey } from '../core/model/run.js';
import { createProjects } from './project.js';
import type { Services } from './services.js';

export interface StateOptions {
  /** The folder to use in place of `.fluid`. */
  readonly stateRoot?: string | undefined;
  readonly env?: string | undefined;
}

const NO_ENVIRONMENT = 'default';

/** What state is filed under, and the `--env` that it stands for. */
export const environmentOf = (env: string | undefined): string => env ?? NO_ENVIRONMENT;
export const envOf = (environment: string): string | undefined =>
  environment === NO_ENVIRONMENT ? undefined : environment;

export function productKey({ id, version }: Contract, env: string | undefined): ProductKey {
  return { environment: environmentOf(env), product: id, major: Number(/^v?(\d+)/.exec(version ?? '')?.[1] ?? 0) };
}

/**
 * `.fluid` lies beside `fluid.config.yaml`, else at the Git root, else beside the contract. Without a contract, the
 * working folder stands for its folder.
 */
export async function stateAddress(
  contractFile: string | undefined,
  { stateRoot }: StateOptions,
  { files, variables }: Services,
): Promise<StateAddress> {
  if (stateRoot !== undefined) return { folder: files.beside('.', stateRoot) };
  const start = contractFile ?? './contract';
  const { file = start } = await createProjects(files).ofFile(start);
  return { folder: files.beside(file, '.fluid'), url: variables.FLUID_STATE_URL || undefined };
}

/** Runs work with the store, which is created if there is none. */
export async function withState<T>(
  address: StateAddress,
  services: Services,
  work: (state: State) => Promise<T>,
): Promise<T> {
  const state = await services.openState(address, { creates: true });
  if (state === undefined) throw new TypeError('The state store was not created.');
  return work(state).finally(() => state.close());
}

/** Runs work with the store or, since it creates none, without one. */
export async function readState<T>(
  address: StateAddress,
  services: Services,
  work: (state: State | undefined) => Promise<T>,
): Promise<T> {
  const state = await services.openState(address, { creates: false });
  return work(state).finally(() => state?.close());
}

/** It holds a file of events for each run. */
export function lineageFolder(stateFolder: string, product: string): string {
  return `${stateFolder}/lineage/${encodeURIComponent(product)}`;
}
