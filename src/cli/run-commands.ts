// The flags of the commands that tell of past runs.
import type { Declarer } from './declare.js';

export function declareRunCommands(_declarer: Declarer): void {}
