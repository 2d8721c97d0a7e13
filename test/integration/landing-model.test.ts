import fc from 'fast-check';
import { test } from 'vitest';
import { history, MODES, play } from '../support/landing-model.js';

const seed = Number(process.env.PROPERTY_SEED ?? 1);
const numRuns = Number(process.env.PROPERTY_RUNS ?? 10);

test.each(MODES)('%s ends as the model does, after any history of changes, runs and failures', (mode) =>
  fc.assert(
    fc.asyncProperty(history(12), (drawn) => play(mode, drawn)),
    { seed: seed + MODES.indexOf(mode), numRuns, endOnFailure: true },
  ),
);
