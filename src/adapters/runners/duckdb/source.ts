import type { Rows, RunContext, Stream } from '../../../api/runner.js';
import type { SourceField } from '../../../core/model/commit.js';
import type { Json } from '../../../core/model/recipe.js';

/** One kind of system that the runner reads. */
export interface SourceKind {
  /** What a stream reads, in words that hold no secret. It contacts nothing, and throws if the contract cannot work. */
  describe(context: RunContext, stream: Stream): string;
  /** All of the stream's window. */
  read(context: RunContext, stream: Stream): Promise<{ readonly rows: Rows; readonly checkpoint?: Json }>;
  fields(context: RunContext, stream: Stream): Promise<SourceField[]>;
}
