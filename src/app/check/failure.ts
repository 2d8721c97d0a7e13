// What a recorded check that could not be done leaves for status.
import type { State } from '../../api/status-store.js';
import { asFinding, type ErrorCode, FluidError } from '../../core/diagnostics/errors.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import { groupBy } from '../../core/model/group-by.js';
import { factOfFailure, meansGone } from '../../core/status/evidence.js';
import type { Services } from '../services.js';
import { productKey, readState, stateAddress } from '../state.js';
import { otherDataOf, whereaboutsOf } from '../status/places.js';
import { revisionOf } from '../status/revision.js';
import { settle } from '../status/settle.js';
import type { CheckRequest } from './check.js';
import { type Location, locateAll, selectDatasets } from './locate.js';
import { bindingsOf, probesOf, tellsOfServed } from './record.js';
import { findSupport } from './supporting.js';

const OF_DATA: readonly ErrorCode[] = ['file-not-found', 'unreadable-file', 'wrong-encoding', 'ambiguous-input'];

/** A check that cannot reach the data bears on status too. One that was asked wrongly, or interrupted, does not. */
export function bearsOnStatus(error: unknown): error is FluidError {
  if (!(error instanceof FluidError) || error.code === 'interrupted') return false;
  return error.fault === 'environment' || OF_DATA.includes(error.code);
}

/** The names of the datasets that may each have a fate of their own: any, for a fault of data, and else those of each server. */
export function partsOf(error: unknown, contract: Contract, request: CheckRequest): string[][] {
  if (!bearsOnStatus(error) || request.signal?.aborted || !tellsOfServed(contract, request)) return [];
  const keyOf = ({ name, binding }: Dataset): string =>
    OF_DATA.includes(error.code) ? name : JSON.stringify([binding?.type, binding?.address.host, binding?.address.url]);
  const parts = [...groupBy(selectDatasets(contract, request.datasets), keyOf).values()];
  return parts.length > 1 ? parts.map((part) => part.map(({ name }) => name)) : [];
}

/** Whether the file at fault is of a dataset that rules only look into. */
async function isOfSupport(
  { message }: FluidError,
  contract: Contract,
  request: Omit<CheckRequest, 'rejects'>,
  services: Services,
): Promise<boolean> {
  const isNamed = (locations: readonly Location[]): boolean =>
    locations.some(
      ({ request: read }) => read.kind === 'files' && read.files.some(({ label }) => message.includes(label)),
    );
  try {
    const own = await locateAll(contract, request, services);
    const support = await findSupport(contract, selectDatasets(contract, request.datasets), request, services);
    return !isNamed(own) && isNamed(support.locations);
  } catch (error) {
    asFinding(error);
    return false;
  }
}

/** Gives its warnings. */
export async function recordFailure(
  error: unknown,
  contract: Contract,
  request: CheckRequest,
  started: Date,
  services: Services,
): Promise<string[]> {
  if (!bearsOnStatus(error) || !tellsOfServed(contract, request)) return [];
  const { file, text } = contract.source;
  const [key, revision, at] = [productKey(contract, request.env), revisionOf(text, services), started.toISOString()];
  const bindings = bindingsOf(contract, request);
  const isGone = meansGone(error) && !(await isOfSupport(error, contract, request, services));
  const { message } = error;
  async function save(state: State | undefined): Promise<string[]> {
    const others = await otherDataOf(request.asServed ? [] : bindings, file, key, state, services);
    const seen = await whereaboutsOf(bindings, file, request.asServed, services);
    const facts = [
      ...[...seen].map(([dataset, { region: _, ...where }]) => ({
        ...factOfFailure(message, isGone, dataset, revision, at),
        ...where,
      })),
      ...probesOf(contract, request, revision, at, new Map()),
    ];
    await state?.saveFacts(
      key,
      facts.filter(({ dataset }) => !others.has(dataset)),
    );
    return [...others.values()];
  }
  // The check's own error is the one to tell, and it may be of the state.
  const saved = await readState(await stateAddress(file, request, services), services, save).catch(asFinding);
  return saved instanceof FluidError ? [] : saved;
}

/** Such a check has no result to hold warnings, so they are added to its error. */
export async function settledFailure(
  error: unknown,
  warnings: readonly string[],
  contract: Contract,
  request: CheckRequest,
  services: Services,
): Promise<unknown> {
  if (!bearsOnStatus(error) || !tellsOfServed(contract, request) || request.settlesItself) return error;
  const { said } = await settle(
    contract.id,
    await stateAddress(contract.source.file, request, services),
    request,
    services,
  );
  const lines = [...warnings, ...said].map((line) => `warning: ${line}`);
  return lines.length === 0
    ? error
    : new FluidError(error.code, [error.message, ...lines].join('\n'), { cause: error });
}
