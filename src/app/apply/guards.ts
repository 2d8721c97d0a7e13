import type { Commit } from '../../core/model/commit.js';
import { sum } from '../../core/model/sum.js';
import { listed } from '../../core/model/wording.js';
import type { Drafted } from './draft.js';
import { tokenizedColumns } from './hooks.js';
import { refuseLoad } from './job.js';
import type { Landing } from './landing.js';

type Rewriting = Pick<Commit, 'tokenized' | 'hookVersions'>;

/** Rows that are rewritten in another way than the held ones would not match them, or would leave those in clear. */
export function rewritingOf({ attempt, dataset, hooks, holding, replaces, destination }: Landing): Rewriting {
  const tokenized = tokenizedColumns(attempt, attempt.recipe, dataset);
  const hookVersions = Object.fromEntries(
    hooks.flatMap(({ name, effect }) => (effect.version === undefined ? [] : [[name, effect.version]])),
  );
  const { commit } = holding;
  if (commit && holding.hasRows && !replaces) {
    const again = 'Put it back, or load it all again with --full-refresh.';
    const turned = commit.columns.find(
      ({ name }) =>
        commit.tokenized.includes(name) !== tokenized.includes(name) &&
        dataset.columns.some(({ physicalName }) => physicalName === name),
    );
    if (turned)
      refuseLoad(
        `${turned.name} is ${tokenized.includes(turned.name) ? 'in clear' : 'tokenized'} in ${destination.label}, and the contract now says otherwise. ${again}`,
      );
    const changed = Object.keys({ ...commit.hookVersions, ...hookVersions }).find(
      (name) => commit.hookVersions?.[name] !== hookVersions[name],
    );
    if (changed)
      refuseLoad(
        `${changed}, its key or its place among the hooks is not as it was when ${destination.label} was written. ${again}`,
      );
  }
  const hidden = commit?.columns.find(({ name }) => tokenized.includes(name) && !commit.tokenized.includes(name));
  if (hidden)
    attempt.journal.warn(
      `The DLQ files of earlier runs, if there are any, still hold ${hidden.name} in clear. Delete them.`,
      'dlq',
    );
  return { tokenized, hookVersions };
}

export function guardOthersRows({ attempt, replaces, holding, destination }: Landing): void {
  if (!replaces || !holding.hasRows || attempt.options.allowDataLoss) return;
  const { product = attempt.key.product } = holding.commit ?? {};
  const theirs = holding.isForeign
    ? 'files that others wrote'
    : product !== attempt.key.product && `the rows of ${product}`;
  if (theirs)
    refuseLoad(
      `${destination.label} holds ${theirs}, and a full refresh would delete them. If that is meant, add --allow-data-loss.`,
    );
}

export function guardAgainstLoss(
  { attempt, replaces, holding, destination }: Landing,
  { verdict, batch }: Drafted,
): void {
  if (!replaces || attempt.options.allowDataLoss) return;
  const lands = sum(verdict.counts.map((counts) => counts.lands));
  const screened = batch.parts.flatMap(({ journey }) => journey?.screened ?? []);
  const rejected = sum([...verdict.counts, ...screened.map(({ counts }) => counts)].map((counts) => counts.rejected));
  const broken = new Set([...screened, verdict].flatMap(({ blamed }) => blamed.map(({ rule }) => rule.id)));
  const advice = 'If that is meant, add --allow-data-loss.';
  if (lands === 0 && rejected > 0)
    refuseLoad(`Every row breaks ${listed([...broken], 5)}, so ${destination.label} would be empty. ${advice}`);
  if (lands === 0 && holding.hasRows)
    refuseLoad(`The source has no rows, so ${destination.label} would be emptied. ${advice}`);
}
