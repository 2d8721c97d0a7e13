import { probeQuery } from '../../core/checks/probe.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Services } from '../services.js';
import { attempt } from './attempt.js';
import type { Scan } from './scan.js';

/** The milliseconds that a read of the first rows takes on the open engine, or null if it fails. */
export async function probe({ engine, frame }: Scan, { elapsed }: Services): Promise<number | null> {
  const started = elapsed();
  const read = await attempt(() => engine.rows(probeQuery(frame.source)));
  return read instanceof FluidError ? null : Math.ceil((elapsed() - started) * 10) / 10;
}
