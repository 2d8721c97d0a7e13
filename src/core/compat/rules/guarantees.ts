// The promises about change are promises too. Else one pull request could lift them, and the next break them.
import { approximateLength, parseDuration } from '../../model/duration.js';
import { listed } from '../../model/wording.js';
import {
  CONSUMER,
  type ContractRule,
  type DatasetRule,
  type Difference,
  NOBODY,
  type Pair,
  wasAndIs,
  without,
} from '../rule.js';

/** From the promise that forbids least to the one that forbids most. An unstated one is as `backward`. */
const RANKS = [/^(none|breaking)$/, /^forward/, /^(backward|full|minor|$)/, /^patch$/, /^strict$/];

function change(
  subject: string,
  { before, after }: Pair<unknown>,
  isWeaker: boolean,
  description = wasAndIs(before, after),
): Difference {
  return {
    kind: isWeaker ? 'guarantee_weakened' : 'guarantee_changed',
    subject,
    description,
    before,
    after,
    breaks: isWeaker ? CONSUMER : NOBODY,
  };
}

function* compatibility(subject: string, pair: Pair<string | undefined>): Iterable<Difference> {
  const [was = 0, is = 0] = [pair.before, pair.after].map((word) => RANKS.findIndex((rank) => rank.test(word ?? '')));
  if (pair.before !== pair.after) yield change(subject, pair, is < was);
}

export const datasetGuarantees: DatasetRule = function* (sides) {
  const [before, after] = [sides.before.dataset.terms.guarantees, sides.after.dataset.terms.guarantees];
  yield* compatibility('guarantees.compatibility', {
    before: before.compatibility?.value,
    after: after.compatibility?.value,
  });
  const [gone, come] = [without(before.evolution, after.evolution), without(after.evolution, before.evolution)];
  if (gone.length + come.length > 0) {
    const description = wasAndIs(listed(before.evolution) || undefined, listed(after.evolution) || undefined);
    yield change(
      'guarantees.evolution',
      { before: before.evolution, after: after.evolution },
      gone.includes('nullable_to_required_disallowed') || come.includes('field_removal_with_notice'),
      description,
    );
  }
  const periods = { before: before.noticePeriod, after: after.noticePeriod };
  const [was = 0, is = 0] = [periods.before, periods.after]
    .map((period) => parseDuration(period ?? ''))
    .map((period) => period && approximateLength(period));
  if (was !== is) yield change('noticePeriod', periods, is < was);
};

export const productGuarantees: ContractRule = function* (contracts) {
  const [before, after] = [contracts.before.product.evolution, contracts.after.product.evolution];
  yield* compatibility('schemaEvolution.compatibility', {
    before: before.compatibility?.value,
    after: after.compatibility?.value,
  });
  const days = { before: before.noticeDays, after: after.noticeDays };
  if (days.before !== days.after)
    yield change('schemaEvolution.changeWindowDays', days, (days.after ?? 0) < (days.before ?? 0));
  if (before.needsApproval !== after.needsApproval)
    yield change(
      'schemaEvolution.approvalRequired',
      { before: before.needsApproval, after: after.needsApproval },
      before.needsApproval,
    );
  const newcomers = without(after.approvers, before.approvers);
  if (newcomers.length + without(before.approvers, after.approvers).length > 0) {
    const isWeaker =
      before.needsApproval && before.approvers.length > 0 && (newcomers.length > 0 || after.approvers.length === 0);
    yield change('schemaEvolution.approvers', { before: before.approvers, after: after.approvers }, isWeaker);
  }
};
