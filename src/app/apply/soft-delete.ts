// Whether and how a build keeps the rows that its source deletes. `flag-rows.ts` does it.
import { cellText } from '../../core/checks/values/value.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { type Dataset, primaryKeyOf } from '../../core/model/contract.js';
import { isMerging, type Recipe } from '../../core/model/recipe.js';
import { DELETE_OPERATIONS, type SoftDelete } from '../../core/model/soft-delete.js';
import { listed } from '../../core/model/wording.js';
import { liveValueOf, markColumns } from '../../core/runs/flagging.js';
import { STREAM_TAG } from '../../core/runs/stream-column.js';
import { cast, choose, FALSE, isIn, isNotNull, isTrue, NULL, or, type Sql, sql, text } from '../../core/sql/sql.js';
import type { Part } from './delivery.js';
import { acquiringOf, modeOf } from './job.js';
import type { Landing } from './landing.js';
import { filledBy } from './shared-append.js';

export function softDeleteOf(recipe: Recipe, dataset: Dataset): SoftDelete | undefined {
  return acquiringOf(recipe)?.softDelete?.(dataset);
}

/** `streams` are all that land in the expose, other builds included. */
export function requireMissingKnowable(recipe: Recipe, dataset: Dataset, streams: readonly string[]): void {
  if (!softDeleteOf(recipe, dataset)?.findsMissing) return;
  const refuse = (problem: string): never => {
    throw new FluidError(
      'invalid-contract',
      `To flag the rows that are missing from its source, ${dataset.name} ${problem}`,
    );
  };
  const mode = modeOf(recipe);
  if (primaryKeyOf(dataset).length === 0 || (mode !== 'full_refresh' && !isMerging(mode)))
    refuse('needs a primary key, and a merge or a full refresh.');
  if (isMerging(mode) && streams.length > 1 && !filledBy(recipe, dataset))
    refuse(`must say which of ${listed(streams)} each came from. Declare a string column with the tag ${STREAM_TAG}.`);
}

/** Whether a replace keeps the held rows that its own do not take the place of. `--full-refresh` starts anew. */
export function carriesRows({ attempt, dataset, replaces, holding }: Landing): boolean {
  const { product = attempt.key.product } = holding.commit ?? {};
  const hasOwnRows = holding.hasRows && !holding.isForeign && product === attempt.key.product;
  const hasKey = primaryKeyOf(dataset).length > 0;
  const isRoutine = attempt.intent.kind !== 'full_refresh';
  return replaces && isRoutine && hasOwnRows && hasKey && softDeleteOf(attempt.recipe, dataset) !== undefined;
}

/** The delivery, with its deletes known and with the declared columns of a soft delete that its source does not have. */
export function withSoftDelete({ attempt, dataset }: Landing, part: Part): Part {
  const softDelete = softDeleteOf(attempt.recipe, dataset);
  if (softDelete === undefined || part.fields.length === 0) return part;
  const { source, controls, fields } = part;
  const textOf = (own: string | undefined): Sql | undefined => {
    const cell = source.columns.find(({ name }) => name === own);
    return cell && cellText(cell);
  };
  const [operation, time] = [textOf(softDelete.operation), textOf(softDelete.time)];
  const isOperation = operation && isTrue(isIn(sql`lower(trim(${operation}))`, DELETE_OPERATIONS.map(text)));
  const isDelete = isOperation ? or(isOperation, controls.isDelete ?? FALSE) : controls.isDelete;
  const flag = choose([[time ? isNotNull(time) : FALSE, text(String(softDelete.value))]], liveValueOf(softDelete));
  const lacking = markColumns(softDelete)
    .map(({ name }) => name)
    .filter((own) => dataset.columns.some(({ physicalName }) => physicalName === own))
    .filter((own) => !fields.some(({ name }) => name === own));
  const cells = lacking.map((name) => ({
    name,
    sql: cast(name === softDelete.flag ? flag : NULL, 'text'),
    storage: { kind: 'text', origin: 'string' } as const,
    isPartition: false,
  }));
  return {
    ...part,
    controls: { ...controls, isDelete, areDeletesJudged: true },
    fields: [...fields, ...lacking.map((name) => ({ name, type: null }))],
    source: { ...source, columns: [...source.columns, ...cells] },
  };
}
