import { findRegion } from '../../policy/regions.js';
import { objectionTo } from '../../policy/sovereignty.js';
import type { LintRule } from '../rule.js';

export const sovereigntyConflict: LintRule = {
  id: 'sovereignty-conflict',
  severity: 'warning',
  summary:
    'Every allowed region is one that the jurisdiction allows, every denied one is known, and a transfer names its mechanism.',
  *check({ product: { sovereignty } }, { config }) {
    if (sovereignty === undefined) return;
    const { regions, allowsTransfer, transferMechanisms, at } = sovereignty;
    for (const region of regions.allowed ?? []) {
      const objection = objectionTo(findRegion(region.value, undefined, config.regions), {
        ...sovereignty,
        regions: { ...regions, denied: [] },
      });
      if (objection) yield { at: region.at, message: `${region.value} is allowed here, but ${objection.words}.` };
    }
    for (const region of regions.denied) {
      if (region.value.length > 2 && findRegion(region.value, undefined, config.regions).country === undefined)
        yield { at: region.at, message: `${region.value} is not a region that we know, so denying it may do nothing.` };
    }
    if (allowsTransfer && transferMechanisms.length === 0)
      yield { at, message: 'crossBorderTransfer is true, but no transferMechanisms are named.' };
  },
};
