// How a product's data is made, and what runs when.
import type { Pointer } from '../diagnostics/position.js';
import type { Stated } from './document.js';

/** A build, a stage of one, or a task. */
export interface Step {
  readonly id: Stated | undefined;
  /** The steps of its own kind that come first. */
  readonly needs: readonly Stated[];
  /** The datasets that it writes. */
  readonly outputs: readonly Stated[];
  readonly at: Pointer;
}

export interface Build extends Step {
  readonly engine: Stated | undefined;
  readonly capabilities: readonly Stated[];
  readonly stages: readonly Step[];
  readonly transformations: readonly Step[];
  readonly acquisition: Acquisition | undefined;
  /** The files, folders and globs that it reads. */
  readonly paths?: readonly Stated[] | undefined;
}

/** A build that takes data in from another system. */
export interface Acquisition {
  readonly mode: Stated | undefined;
  readonly cursor: Stated | undefined;
  /** Whether its place in the source is a position in a log, and not a column's value. */
  readonly followsLog: boolean;
  readonly guarantee: Stated | undefined;
  readonly gates: readonly Gate[];
  /** Whether personal columns land as tokens. */
  readonly tokenizes: boolean;
  /** The columns that its sink is partitioned by, where they stand alone. */
  readonly partitions: readonly Stated[];
}

/** A rule that rows must pass before they land. */
export interface Gate {
  readonly rule: string | undefined;
  readonly columns: readonly Stated[];
  readonly pattern: Stated | undefined;
  readonly min: string | undefined;
  readonly max: string | undefined;
  readonly at: Pointer;
}

export interface Task extends Step {
  /** The build that it runs. */
  readonly build: Stated | undefined;
  /** The transformation, stage or build that it stands for. */
  readonly buildStep: Stated | undefined;
  /** The tasks whose results it reads. */
  readonly pulls: readonly Stated[];
  /** Those of its outputs that it merges into by key. */
  readonly merges: readonly Stated[];
}

/** Tasks that may depend on each other. A group is a task that needs its members. */
export interface Workflow {
  readonly tasks: readonly Task[];
}

export interface Schedule extends Stated {
  readonly timezone?: Stated | undefined;
}
