import type { OptionalFunctions } from './dialect.js';

/** As standard SQL spells them. */
export const standardPercentiles: Pick<OptionalFunctions, 'percentile' | 'percentileDiscrete'> = {
  percentile: (value, share) => `percentile_cont(${share}) WITHIN GROUP (ORDER BY ${value})`,
  percentileDiscrete: (value, share) => `percentile_disc(${share}) WITHIN GROUP (ORDER BY ${value})`,
};
