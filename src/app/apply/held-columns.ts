import type { LandedColumn } from '../../core/model/commit.js';
import type { Storage } from '../../core/model/storage.js';
import { storageFor } from '../../core/model/storage-for.js';
import { holdingBoth } from '../../core/model/widening.js';
import { typedRows } from '../../core/runs/landed-values.js';
import { name, sql } from '../../core/sql/sql.js';
import type { Landing } from './landing.js';
import { carriesRows } from './soft-delete.js';

/** Where others wrote them, all that their files have. */
async function recordedColumns(landing: Landing): Promise<readonly LandedColumn[]> {
  const { holding, replaces, sink, dataset } = landing;
  if ((replaces && !carriesRows(landing)) || !holding.hasRows) return [];
  if (holding.commit) return holding.commit.columns;
  const source = holding.columns ? undefined : await sink.held({ is: 'all' });
  return (source?.columns ?? [])
    .filter((column) => !dataset.columns.some(({ physicalName }) => physicalName === column.name))
    .map(({ name: own, storage }) => ({
      name: own,
      storage: storageFor({ kind: 'any' }, '', storage.kind === 'json' ? undefined : storage),
    }));
}

/** A decimal that has all its digits can gain decimals only for whole digits that no held value uses. */
async function asUsed(landing: Landing, column: LandedColumn, delivered: Storage | undefined): Promise<LandedColumn> {
  const { storage } = column;
  const { type } = landing.dataset.columns.find(({ physicalName }) => physicalName === column.name) ?? {};
  if (type && type.kind !== 'any' && (type.kind !== 'number' || type.digits || type.floatBits)) return column;
  if (storage.kind !== 'decimal' || delivered?.kind !== 'decimal') return column;
  const { scale } = storage.digits;
  if (delivered.digits.scale <= scale || holdingBoth(storage, delivered)) return column;
  const held = await landing.sink.held({ is: 'all' });
  if (held === undefined) return column;
  const [[whole] = []] = await landing.attempt.bench.rows(
    sql`SELECT length(CAST(trunc(max(abs(${name(column.name)}))) AS VARCHAR)) FROM ${typedRows(held, [column], landing.dataset)}`,
  );
  const used: Storage = { kind: 'decimal', digits: { precision: Number(whole ?? 1) + scale, scale } };
  return holdingBoth(used, delivered) ? { ...column, storage: used } : column;
}

/** The columns of the rows that stay. */
export async function heldColumns(
  landing: Landing,
  delivered: ReadonlyMap<string, Storage | undefined>,
): Promise<LandedColumn[]> {
  const columns = [];
  for (const column of await recordedColumns(landing))
    columns.push(await asUsed(landing, column, delivered.get(column.name)));
  return columns;
}
