// `fluid query`: metrics for the operator, to whom no policy applies.
import { FluidError, hasCode } from '../../core/diagnostics/errors.js';
import type { MetricRequest, QueryResult } from '../../core/model/metric-request.js';
import type { View } from '../../core/model/offer.js';
import { listed } from '../../core/model/wording.js';
import { wholeView } from '../../core/policy/sight.js';
import { compile } from '../../core/semantics/compile.js';
import { withoutValues } from '../check/attempt.js';
import { selectDatasets } from '../check/locate.js';
import { type CheckOptions, checkMemoryLimit } from '../check/request.js';
import { withDeadline } from '../connect/deadline.js';
import type { Services } from '../services.js';
import { answer, locateTables } from './answer.js';
import { loadOffers } from './load-offers.js';
import { Reader } from './reader.js';

const DEFAULT_ROWS = 10_000;
const MAX_ROWS = 1_000_000;

/** Each option has a flag on `fluid query`. */
export interface QueryOptions
  extends MetricRequest,
    Pick<CheckOptions, 'env' | 'server' | 'engine' | 'engineUrl' | 'data' | 'memoryLimit' | 'timeout' | 'signal'> {
  /** The dataset of the first contract in which names are sought first. */
  readonly expose?: string | undefined;
}

export async function query(paths: readonly string[], options: QueryOptions, services: Services): Promise<QueryResult> {
  const { limit = DEFAULT_ROWS, expose } = options;
  checkMemoryLimit(options.memoryLimit);
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_ROWS)
    throw new FluidError('usage', `The limit must be a whole number from 1 to ${MAX_ROWS}.`);
  const views: View[] = [];
  for (const path of new Set(paths.map(services.files.label)))
    views.push(...(await loadOffers(path, await services.files.readText(path), options.env, services)).map(wholeView));
  const contract = views[0]?.offer.contract;
  const [dataset] = contract && expose !== undefined ? selectDatasets(contract, [expose]) : [];
  const compiled = compile(
    options,
    views,
    views.find(({ offer }) => offer.dataset === dataset),
  );

  const reader = new Reader(options, services);
  try {
    return await withDeadline(options, async (signal = new AbortController().signal) =>
      answer(compiled, await locateTables(compiled, reader, signal), limit, reader, signal),
    );
  } catch (error) {
    if (!hasCode(error, 'query-failed')) throw error;
    const why = withoutValues(
      error,
      compiled.tables.map(({ view }) => view.offer),
    );
    const asked = listed([...options.metrics, ...(options.by ?? [])], 10);
    const reach = "An expression can name its own dataset's columns, and a metric's filter also a joined dimension.";
    throw new FluidError('query-failed', `The engine cannot run the expressions behind ${asked}. ${reach} ${why}`, {
      cause: error,
    });
  } finally {
    await reader.close();
  }
}
