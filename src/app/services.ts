import type { Engine, EngineOptions } from '../api/engine.js';
import type { Files } from '../api/files.js';
import type { Variables } from '../core/formats/variables.js';

/** Everything outside the process that a use case may touch. */
export interface Services {
  readonly files: Files;
  readonly variables: Variables;
  now(): Date;
  openEngine(options: EngineOptions): Promise<Engine>;
}
