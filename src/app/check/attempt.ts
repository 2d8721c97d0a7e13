import type { Engine } from '../../api/engine.js';
import type { Frame } from '../../core/checks/frame.js';
import type { Question } from '../../core/checks/question.js';
import { MASK } from '../../core/checks/samples.js';
import { OUTGROWN } from '../../core/checks/values/number.js';
import type { Verdict } from '../../core/checks/verdict.js';
import { FluidError, hasCode, QueryError } from '../../core/diagnostics/errors.js';
import { holdsSensitive } from '../../core/model/contract.js';

export async function ask<Answer>(engine: Engine, { query, read }: Question<Answer>): Promise<Answer> {
  return read(await engine.rows(query));
}

/** Whether a query stopped because a number needs more digits than were guessed. */
export function isOutgrown(error: unknown): boolean {
  return (
    hasCode(error, 'query-failed') &&
    error.cause instanceof Error &&
    error.cause.message.startsWith(`Invalid Input Error: ${OUTGROWN}`)
  );
}

/** The result of work done for one rule, or the error that spoils that rule alone. */
export async function attempt<T>(work: () => Promise<T>): Promise<T | FluidError> {
  try {
    return await work();
  } catch (error) {
    if (hasCode(error, 'query-failed', 'out-of-resources') && !isOutgrown(error)) return error;
    throw error;
  }
}

/** After work on all the suspects has thrown `error`, tries halves until those at fault are found. */
export async function findCulprits<Suspect>(
  suspects: readonly Suspect[],
  error: FluidError,
  trial: (some: readonly Suspect[]) => Promise<unknown>,
): Promise<[Suspect, FluidError][]> {
  if (suspects.length <= 1) return suspects.map((only) => [only, error]);
  const middle = Math.ceil(suspects.length / 2);
  const culprits = [];
  for (const half of [suspects.slice(0, middle), suspects.slice(middle)]) {
    const outcome = await attempt(() => trial(half));
    if (outcome instanceof FluidError) culprits.push(...(await findCulprits(half, outcome, trial)));
  }
  return culprits;
}

/** An engine's error about a value quotes that value, so beside sensitive columns only its kind is kept. */
export function withoutValues(error: FluidError, frames: readonly Pick<Frame, 'dataset'>[]): string {
  return messageWithoutValues(
    error,
    frames.some(({ dataset }) => dataset.columns.some(holdsSensitive)),
  );
}

export function messageWithoutValues(error: FluidError, isSensitive: boolean): string {
  const kind = error instanceof QueryError ? error.discreetly : undefined;
  const isAboutRule = /is not a (date|time|timestamp)\.$|ran past its time limit/.test(error.message);
  if (isAboutRule) return error.message.replace(/^Invalid Input Error: /, '');
  return kind && isSensitive ? `${kind}: ${MASK}` : error.message;
}

export function erroredBy(error: FluidError, frames: readonly Frame[]): Verdict {
  return { status: 'errored', violations: 0, reason: withoutValues(error, frames), fault: error.fault };
}
