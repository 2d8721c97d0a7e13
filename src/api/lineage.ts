import type { LineageEvent } from '../core/model/lineage.js';

/** Is given the OpenLineage event of each run's start and end. */
export interface LineageEmitter {
  readonly name: string;
  /** A rejection is a warning of the run. The signal aborts when the run stops waiting. */
  emit(event: LineageEvent, signal: AbortSignal): Promise<void> | void;
}
