// What the baseline's guarantees and the recorded waivers make of a difference.
import type { Change, Party } from '../model/change.js';
import type { Waiver } from '../model/config.js';
import type { Contract } from '../model/contract.js';
import { approximateLength, parseDuration } from '../model/duration.js';
import { counted, listed } from '../model/wording.js';
import type { Placed } from './compare.js';
import { CONSUMER } from './rule.js';

const DAY = 86_400_000;
const OF_SCHEMA =
  /^(column_(added|removed|renamed|now_(required|optional))|required_column|columns_|type_(?!respelled)|length_|range_|enum_|constraint_|primary_key|unique_|foreign_key)/;

/** The changes that each entry of `guarantees.evolution` permits. */
const PERMITS = [
  { names: ['additive_columns', 'additive_fields'], kinds: /^column_added$/ },
  { names: ['type_widening_allowed'], kinds: /^(type|length)_widened$/ },
] as const;

export const idOf = ({ kind, path }: Placed): string => `${kind}:${path}`;

function compatibilityOf({ dataset }: Placed, baseline: Contract): string | undefined {
  return (dataset?.terms.guarantees.compatibility ?? baseline.product.evolution.compatibility)?.value.replace(
    '_compatible',
    '',
  );
}

/** A difference that would break nobody, but that the baseline promised not to make, breaks those who relied on that. */
export function holdToGuarantees(difference: Placed, baseline: Contract): Placed & { readonly reason?: string } {
  const { kind, breaks, dataset } = difference;
  if (breaks?.length || !OF_SCHEMA.test(kind)) return difference;
  const compatibility = compatibilityOf(difference, baseline);
  if (compatibility === 'strict' || (compatibility === 'patch' && breaks !== undefined))
    return {
      ...difference,
      breaks: CONSUMER,
      reason: `The contract guarantees ${compatibility} compatibility, which allows no such change.`,
    };
  const evolution = dataset?.terms.guarantees.evolution ?? [];
  const isListed = ({ names }: (typeof PERMITS)[number]): boolean => names.some((name) => evolution.includes(name));
  const needed = PERMITS.find(({ kinds }) => kinds.test(kind));
  if (needed === undefined || isListed(needed) || !PERMITS.some(isListed)) return difference;
  return {
    ...difference,
    breaks: CONSUMER,
    reason: `The contract's guarantees.evolution does not list ${needed.names[0]}.`,
  };
}

export interface Circumstances {
  readonly baseline: Contract;
  readonly waivers: readonly Waiver[];
  readonly now: Date;
  /** Whether the version has been raised as far as is due, or there is none to raise. */
  readonly isVersionMet: boolean;
}

type Verdict = Pick<Change, 'severity' | 'reason'>;

export function judge(difference: Placed & { readonly reason?: string }, circumstances: Circumstances): Verdict {
  const { breaks, reason = null } = difference;
  if (!breaks?.length) return { severity: breaks === undefined ? 'info' : 'non_breaking', reason };
  const { baseline, waivers } = circumstances;
  const verdicts = [
    ...waivers
      .filter(({ contract, change }) => contract === baseline.id && change === idOf(difference))
      .map((waiver) => byWaiver(waiver, difference, circumstances)),
    ...(reason === null ? byGuarantees(difference, breaks, circumstances) : []),
  ];
  return (
    verdicts.find(({ severity }) => severity === 'waived') ??
    verdicts[0] ?? { severity: 'breaking', reason: reason ?? procedureOf(difference, baseline) }
  );
}

function noticeDaysOf({ dataset }: Placed, { product }: Contract): number {
  const period = parseDuration(dataset?.terms.guarantees.noticePeriod ?? '');
  return Math.max(product.evolution.noticeDays ?? 0, period ? Math.ceil(approximateLength(period) / DAY) : 0);
}

/** What the baseline demands before anything may break. */
function procedureOf(difference: Placed, baseline: Contract): string | null {
  const { needsApproval, approvers } = baseline.product.evolution;
  const days = noticeDaysOf(difference, baseline);
  const demands = [
    days > 0 && `${counted(days, 'day')} of notice`,
    needsApproval && `approval${approvers.length > 0 ? ` by one of ${listed(approvers)}` : ''}`,
  ].filter(Boolean);
  return demands.length > 0 ? `The contract demands ${demands.join(' and ')}.` : null;
}

function noticeShortfall(announced: string | undefined, key: string, days: number, now: Date): string | undefined {
  if (days === 0) return undefined;
  const end = new Date(Date.parse(announced ?? '') + days * DAY);
  if (Number.isNaN(end.getTime()))
    return `The contract demands ${counted(days, 'day')} of notice, and no "${key}" says when that was given.`;
  return end > now ? `The ${counted(days, 'day')} of notice end on ${end.toISOString().slice(0, 10)}.` : undefined;
}

function byWaiver(
  { reason, expires, announced, approvedBy }: Waiver,
  difference: Placed,
  { baseline, now }: Circumstances,
): Verdict {
  const { needsApproval, approvers } = baseline.product.evolution;
  const isApproved = !needsApproval || approvedBy.some((name) => approvers.length === 0 || approvers.includes(name));
  const obstacle =
    (expires < now.toISOString().slice(0, 10) ? `Its waiver expired on ${expires}.` : undefined) ??
    (isApproved
      ? undefined
      : `Its waiver needs "approvedBy"${approvers.length > 0 ? ` to name one of ${listed(approvers)}` : ''}.`) ??
    noticeShortfall(announced, 'announced', noticeDaysOf(difference, baseline), now);
  return obstacle === undefined
    ? { severity: 'waived', reason: `Waived until ${expires}: ${reason}` }
    : { severity: 'breaking', reason: obstacle };
}

/** Where the baseline itself foresees the break. */
function byGuarantees(
  difference: Placed,
  breaks: readonly Party[],
  { baseline, now, isVersionMet }: Circumstances,
): Verdict[] {
  const { kind, column, dataset } = difference;
  const evolution = dataset?.terms.guarantees.evolution ?? [];
  const refuse = (reason: string): Verdict[] => [{ severity: 'breaking', reason }];
  if (kind === 'column_now_required' && evolution.includes('nullable_to_required_disallowed'))
    return refuse('The contract guarantees nullable_to_required_disallowed.');
  if (baseline.product.evolution.needsApproval) return [];

  const days = noticeDaysOf(difference, baseline);
  if (kind === 'column_removed' && evolution.includes('field_removal_with_notice')) {
    if (column?.deprecation === undefined)
      return refuse('The contract allows a removal only with notice. Mark the column deprecated first.');
    const shortfall = noticeShortfall(column.deprecation.since, 'deprecatedSince', days, now);
    return shortfall === undefined
      ? [{ severity: 'waived', reason: 'It was deprecated, and the contract allows a removal with notice.' }]
      : refuse(shortfall);
  }
  const compatibility = compatibilityOf(difference, baseline);
  const isForeseen =
    compatibility === 'none' ||
    compatibility === 'breaking' ||
    (compatibility === 'forward' && !breaks.includes('consumer'));
  if (!isForeseen || days > 0) return [];
  const allows = `The contract's compatibility is ${compatibility}, which allows this`;
  return isVersionMet
    ? [{ severity: 'waived', reason: `${allows}.` }]
    : refuse(`${allows} once the version is raised.`);
}
