import type { Stated } from '../../model/document.js';
import type { Measure, Semantics } from '../../model/terms.js';
import type { Hit, LintRule } from '../rule.js';

const SHARE = /\b(?:percentile_(?:cont|disc)\s*\(|quantile_(?:cont|disc)\s*\([^(),]*,)\s*(-?\d*\.?\d+)\s*\)/gi;

export const unusableMeasure: LintRule = {
  id: 'unusable-measure',
  severity: 'warning',
  summary:
    'An ODCS measure has a `transformLogic`, whose percentiles lie from 0 to 1. The dimensions by which a measure is aggregated or non-additive are times.',
  *check({ datasets, format }) {
    for (const { semantics } of datasets.map(({ terms }) => terms)) {
      yield* semantics.dimensionMentions.flatMap((mention) => untimely(mention, semantics));
      for (const measure of semantics.measures) {
        if (format.name === 'odcs') yield* ofFormula(measure);
        if (measure.lacksWindow)
          yield {
            at: measure.lacksWindow,
            message: `The measure "${measure.name.value}" is non-additive over no dimension. Give this a name.`,
          };
      }
    }
  },
};

function untimely({ value, at }: Stated, { dimensions }: Semantics): Hit[] {
  const dimension = dimensions.find(({ name }) => name.value === value);
  return dimension?.isCategorical
    ? [{ at, message: `The dimension "${value}" is categorical, and this needs a time.` }]
    : [];
}

function ofFormula({ name, formula, at }: Measure): Hit[] {
  if (!formula?.value.trim())
    return [
      { at, message: `The measure "${name.value}" cannot be queried. Give it a transformLogic, such as SUM(amount).` },
    ];
  return [...formula.value.replace(/'[^']*'/g, "''").matchAll(SHARE)]
    .filter(([, share]) => Number(share) < 0 || Number(share) > 1)
    .map(([, share]) => ({ at: formula.at, message: `A percentile lies from 0 to 1, and ${share} does not.` }));
}
