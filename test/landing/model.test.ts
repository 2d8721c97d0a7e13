import fc from 'fast-check';
import { test } from 'vitest';
import { history, MODES, play } from '../support/landing-model.js';

const seed = Number(process.env.PROPERTY_SEED ?? 1);

// The integration tests play many more.
test.each(MODES)('%s ends as the model does, whatever changes and fails', (mode) =>
  fc.assert(
    fc.asyncProperty(history(6), (drawn) => play(mode, drawn)),
    { seed: seed + MODES.indexOf(mode), numRuns: 1 },
  ),
);
