// Where each stream has got to, before a commit and after it.
import { FluidError } from '../../core/diagnostics/errors.js';
import type { LandedColumn, SeenField, StreamPlace } from '../../core/model/commit.js';
import type { Dataset } from '../../core/model/contract.js';
import { type CursorKind, compareCursors, cursorKind, readCursor, windowStart } from '../../core/model/cursor.js';
import { findByName } from '../../core/model/reference.js';
import type { SchemaChange } from '../../core/model/run.js';
import { listed } from '../../core/model/wording.js';
import { describeChange, findChanges, policyOf } from '../../core/runs/evolution.js';
import { landedColumn } from '../../core/runs/landed-types.js';
import type { Shape, Slot } from '../../core/runs/shape.js';
import type { Window } from '../../core/runs/sifting.js';
import { isWiderType, type Part } from './delivery.js';
import { type Attempt, acquiringOf, refuseLoad } from './job.js';

export interface CursorColumn {
  readonly landed: LandedColumn;
  readonly kind: CursorKind;
  /** Whether each run reads from the start, to see which keys are gone. */
  readonly readsAll?: boolean | undefined;
}

/** The column that an incremental build follows, as far as that is known before any row is read. */
export function cursorColumn({ recipe }: Pick<Attempt, 'recipe'>, dataset: Dataset): CursorColumn | undefined {
  const { cursorField, mode } = acquiringOf(recipe) ?? {};
  if (cursorField === undefined || mode === 'full_refresh') return undefined;
  const column = findByName(dataset.columns, cursorField);
  const landed = column && column.type.kind !== 'any' ? landedColumn(column, undefined, undefined) : undefined;
  const kind = landed && cursorKind(landed.storage);
  if (landed && kind) return { landed, kind, readsAll: acquiringOf(recipe)?.softDelete?.(dataset)?.findsMissing };
  // Taken as text, 10 would come before 9, and rows would be lost.
  throw new FluidError(
    'invalid-contract',
    `The cursor_field "${cursorField}" must be declared in the schema of ${dataset.name}, as a time, a number or a string.`,
  );
}

export function cursorValue(written: string, { kind, landed }: CursorColumn, flag: string): string {
  const value = readCursor(kind, written);
  if (value !== undefined) return value;
  const example = kind === 'time' ? 'a time such as 2026-06-28 or 2026-06-28T09:15:00Z' : 'a number';
  throw new FluidError('usage', `${flag} "${written}" is no value of ${landed.name}. Write ${example}.`);
}

export function cursorAt(place: StreamPlace | undefined, column: CursorColumn | undefined): string | undefined {
  const { field, value = '' } = place?.cursor ?? {};
  return column && field === column.landed.name ? readCursor(column.kind, value) : undefined;
}

/** The cursors that a run wants of a stream. */
export function windowOf(
  { recipe, intent }: Pick<Attempt, 'recipe' | 'intent'>,
  column: CursorColumn,
  stream: string,
  cursor: string | undefined,
): Window {
  const lateness = acquiringOf(recipe)?.lateness;
  if (lateness && column.kind !== 'time')
    throw new FluidError(
      'invalid-contract',
      `allowedLateness needs a cursor_field that is a time, and ${column.landed.name} is none.`,
    );
  const from = (value: string | null | undefined): string | undefined =>
    typeof value === 'string' && !column.readsAll ? windowStart(value, column.landed.storage, lateness) : undefined;
  switch (intent.kind) {
    case 'backfill': {
      const [start, to] = [
        intent.from && cursorValue(intent.from, column, '--from'),
        intent.to && cursorValue(intent.to, column, '--to'),
      ];
      if (start && to && compareCursors(column.kind, start, to) >= 0)
        throw new FluidError('usage', '--from must come before --to, which is itself left out.');
      return { from: start || undefined, to: to || undefined, includesEnd: false };
    }
    case 'replay': {
      const { range } = intent.of.facets;
      if (range)
        return windowOf(
          { recipe, intent: { kind: 'backfill', from: range.from, to: range.to } },
          column,
          stream,
          cursor,
        );
      const earlier = intent.of.streams.find(({ name }) => name === stream);
      const to = earlier?.state === 'succeeded' ? (earlier.cursor_after ?? undefined) : undefined;
      return { from: from(earlier?.cursor_before), to, includesEnd: true };
    }
    default:
      return { from: intent.kind === 'load' ? from(cursor) : undefined, to: undefined, includesEnd: true };
  }
}

/** Holds a delivery's columns to the schema policy. An empty one that shows no columns has none to judge. */
export function evolve(
  { recipe, journal, intent }: Attempt,
  dataset: Dataset,
  part: Part,
  place: StreamPlace | undefined,
): SchemaChange[] {
  if (part.fields.length === 0 && !part.source.hasHeader) return [];
  const rules = acquiringOf(recipe)?.evolution;
  const policy = policyOf(dataset, rules) ?? (rules && 'strict');
  const earlier =
    intent.kind === 'full_refresh' || (rules === undefined && policy === undefined) ? undefined : place?.fields;
  const isComplete = part.source.hasHeader && part.fields.length > 0 && intent.kind !== 'dlq_replay';
  const partial = part.source.columns
    .filter(({ name, isPartial }) => isPartial && dataset.columns.some(({ physicalName }) => physicalName === name))
    .map(({ name }) => name);
  const changes = findChanges(
    { dataset, fields: part.fields, partial, isComplete, earlier, isWider: isWiderType },
    policy,
    rules,
  );
  const told = (some: readonly SchemaChange[]): string => `In ${part.stream}, ${listed(some.map(describeChange))}`;
  const [failing, warning] = ['fail', 'warn'].map((wanted) => changes.filter(({ action }) => action === wanted));
  if (failing?.length) {
    const message = `${told(failing)}, which the schema policy${policy ? ` ${policy}` : ''} or its overrides do not allow.`;
    journal.alert('schema_violation', 'error', message);
    refuseLoad(`${message} Change the contract to match, or mend the source.`);
  }
  if (warning?.length) journal.warn(`${told(warning)}.`);
  if (changes.length > 0 && earlier)
    journal.alert('schema_changed', warning?.length ? 'warn' : 'info', `${told(changes)}.`);
  else if (changes.length > 0) journal.log('info', `${told(changes)}.`);
  return changes;
}

/** What the next run is to compare with. Where a missing column may only have had no value, it is remembered. */
export function seenFields(dataset: Dataset, part: Part, place: StreamPlace | undefined): StreamPlace['fields'] {
  if (part.fields.length === 0) return place?.fields;
  const seen = part.fields.map(({ name, type }): SeenField => {
    const earlier = place?.fields?.find((field) => field.name === name);
    const addedAt = earlier ? earlier.addedAt : place?.fields && place.cursor?.value;
    const declared = dataset.columns.find(({ physicalName }) => physicalName === name)?.typeName ?? null;
    return { name, type: type ?? earlier?.type ?? null, declared, ...(addedAt !== undefined && { addedAt }) };
  });
  const unseen = part.source.hasHeader
    ? []
    : (place?.fields ?? []).filter(({ name }) => !seen.some((field) => field.name === name));
  return [...seen, ...unseen];
}

/** The columns in which a row of a window is the same as when it landed: those that the source had then, and has now. */
export function comparableSlots(
  { slots, cursor }: Shape,
  part: Part,
  fields: StreamPlace['fields'],
  window: Window | undefined,
): Slot[] {
  return slots.filter(({ landed }) => {
    const { addedAt } = fields?.find(({ name }) => name === landed.name) ?? {};
    const isLate =
      addedAt !== undefined &&
      !(cursor && window?.from !== undefined && compareCursors(cursor.kind, window.from, addedAt) > 0);
    return !isLate && part.fields.some(({ name }) => name === landed.name);
  });
}
