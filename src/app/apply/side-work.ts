import { FluidError } from '../../core/diagnostics/errors.js';
import { withoutSecrets } from '../../core/model/secrets.js';

const PATIENCE_MILLISECONDS = 60_000;

/** Does work that must neither fail nor hold a run. It gives a warning that starts with `failure`, or none. */
export async function sideWork(failure: string, work: (signal: AbortSignal) => unknown): Promise<string[]> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), PATIENCE_MILLISECONDS);
  const late = new Promise((_, reject) =>
    deadline.signal.addEventListener('abort', () =>
      reject(new FluidError('timeout', `It took over ${PATIENCE_MILLISECONDS / 1000} s.`)),
    ),
  );
  try {
    await Promise.race([late, work(deadline.signal)]);
    return [];
  } catch (error) {
    return [`${failure} ${withoutSecrets(error instanceof Error ? error.message : String(error))}`];
  } finally {
    clearTimeout(timer);
  }
}
