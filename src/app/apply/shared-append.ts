// Streams that append to one expose. Each must know its own rows there, or it would take another's for one of them.
import { FluidError } from '../../core/diagnostics/errors.js';
import { type Column, type Dataset, primaryKeyOf } from '../../core/model/contract.js';
import { isMerging, placeholdersIn, type Recipe } from '../../core/model/recipe.js';
import { counted, listed } from '../../core/model/wording.js';
import { STREAM_TAG, streamColumnOf } from '../../core/runs/stream-column.js';
import { text } from '../../core/sql/sql.js';
import type { Part } from './delivery.js';
import { acquiringOf, type Intent, modeOf, refuseLoad } from './job.js';
import type { Landing } from './landing.js';

const DECLARE = `Declare a string column with the tag ${STREAM_TAG}, which each run fills`;

/** A SQL build fills every column itself. */
export function filledBy(recipe: Recipe, dataset: Dataset): Column | undefined {
  return acquiringOf(recipe) && streamColumnOf(dataset);
}

/** `streams` are all that land in the expose, other builds included. */
export function requireStreamsApart(
  recipe: Recipe,
  dataset: Dataset,
  { kind }: Intent,
  streams: readonly string[],
): void {
  const { idempotencyKey = '', cursorField, mode } = acquiringOf(recipe) ?? {};
  if (filledBy(recipe, dataset) || streams.length < 2 || isMerging(modeOf(recipe))) return;
  const problem = `${dataset.name} is fed by ${listed(streams)}, and its rows do not say which they came from`;
  const names = placeholdersIn(idempotencyKey);
  // With these two, only a row that is alike in all its values is skipped, which the primary key would reject anyway.
  if (names.includes('stream') && !(names.includes('run_id') && names.includes('record_pk')))
    throw new FluidError(
      'invalid-contract',
      `The idempotencyKey has {stream}, but ${problem}. ${DECLARE}, or give each stream its own expose.`,
    );
  const readsAgain =
    kind === 'replay' ||
    kind === 'dlq_replay' ||
    (cursorField !== undefined && kind !== 'cursor_set' && kind !== 'provision');
  if (readsAgain && mode !== 'full_refresh' && primaryKeyOf(dataset).length === 0)
    throw new FluidError(
      'invalid-contract',
      `${problem}, so a new row that is like another stream's would be lost. ${DECLARE}; or a primary key; or give each stream its own expose.`,
    );
}

/** The delivery, with its stream's name in each row where the expose has a column for that. */
export function withStreamColumn(landing: Landing, part: Part): Part {
  const { recipe, intent } = landing.attempt;
  const { physicalName: name } = filledBy(recipe, landing.dataset) ?? {};
  if (name === undefined || part.fields.length === 0) return part;
  const without = <Named extends { readonly name: string }>(all: readonly Named[]): Named[] =>
    all.filter((each) => each.name !== name);
  // The DLQ holds a row with the name that it was given.
  if (intent.kind !== 'dlq_replay' && without(part.fields).length < part.fields.length)
    refuseLoad(
      `${part.stream} has a column ${name}, whose values the tag ${STREAM_TAG} would replace. Put the tag on a new column.`,
    );
  const storage = { kind: 'text', origin: 'string' } as const;
  const cell = { name, sql: text(landing.placeKey(part.stream)), storage, isPartition: false };
  return {
    ...part,
    fields: [...without(part.fields), { name, type: null }],
    source: { ...part.source, columns: [...without(part.source.columns), cell] },
  };
}

/** Whether each row of a stream bears its name. The rows that others left count as those of the first stream to come. */
export function namesAllRows(landing: Landing, stream: string): boolean {
  const { attempt, dataset, holding, replaces } = landing;
  if (filledBy(attempt.recipe, dataset) === undefined) return false;
  if (replaces || !holding.hasRows) return true;
  const place = landing.placeOf(stream);
  return place ? place.isNamed === true : Object.keys(holding.commit?.streams ?? {}).length > 0;
}

/** `doubtful` rows were skipped for rows that bear no name. Where several streams landed those, they may be another's. */
export function guardUnnamedRows({ attempt, holding, destination }: Landing, doubtful: number): void {
  const owners = Object.values(holding.commit?.streams ?? {}).filter(({ isNamed }) => !isNamed);
  if (doubtful === 0 || owners.length < 2) return;
  const problem = `${destination.label} holds rows from before its ${STREAM_TAG} column, so ${counted(doubtful, 'row')} like those may or may not have landed.`;
  if (!attempt.options.allowDataLoss)
    refuseLoad(`${problem} Load it all again with --full-refresh, or skip such rows with --allow-data-loss.`);
  attempt.journal.warn(`${problem} Such rows were skipped.`);
}
