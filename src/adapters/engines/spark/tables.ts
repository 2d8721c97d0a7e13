import type { MissingTable, TableRequest } from '../../../api/engine.js';
import { FluidError, hasCode } from '../../../core/diagnostics/errors.js';
import { spellTable } from '../../../core/model/address.js';
import type { Source } from '../../../core/sql/source.js';
import { quoteName } from '../../../core/sql/spark/text.js';
import { verbatim } from '../../../core/sql/sql.js';
import { tableSource } from '../../../core/sql/table-source.js';
import { refusalIn } from './errors.js';
import { type Session, sqlRelation } from './session.js';
import { readable, storageOf } from './storage.js';

/** Under a name of ours, the table cannot be hidden by a query's own table of its name. Undefined if there is none. */
async function viewOf(path: readonly string[], session: Session): Promise<string | undefined> {
  const quoted = path.map(quoteName).join('.');
  try {
    return await session.view(sqlRelation(`SELECT * FROM ${quoted}`));
  } catch (error) {
    if (!hasCode(error, 'query-failed')) throw error;
    const condition = refusalIn(error)?.condition;
    // A view whose own table is gone is there, and broken.
    const isOwn = refusalIn(error)?.message.toLowerCase().includes(`view ${quoted.toLowerCase()} cannot be found`);
    if (condition === 'SCHEMA_NOT_FOUND' || (condition === 'TABLE_OR_VIEW_NOT_FOUND' && isOwn)) return undefined;
    // Spark takes a catalog that it does not know for the first part of a schema's name.
    if (condition === 'REQUIRES_SINGLE_PART_NAMESPACE')
      throw new FluidError(
        'unknown-name',
        `Spark has no catalog that could hold ${path.join('.')}. SHOW CATALOGS lists those that are in use.`,
      );
    throw new FluidError('query-failed', `Spark cannot read ${path.join('.')}. ${error.message}`, { cause: error });
  }
}

/** A table or view of a catalog, which finds a name in any case by itself. */
export async function openTable(
  { candidates, columns: declared }: TableRequest,
  catalog: string | undefined,
  session: Session,
): Promise<Source | MissingTable> {
  for (const candidate of candidates) {
    const namespace = candidate.schema?.split('.') ?? (catalog === undefined ? [] : ['default']);
    const path = [...(catalog === undefined ? [] : [catalog]), ...namespace, candidate.table];
    const view = await viewOf(path, session);
    if (view === undefined) continue;
    const columns = (await session.describe(`SELECT * FROM ${view}`)).map(({ name = '', type }) => {
      const read = readable(quoteName(name), type);
      return { name, storage: storageOf(type), read: read === undefined ? undefined : verbatim(read) };
    });
    const table = { relation: verbatim(view), label: spellTable(candidate), format: 'spark', columns };
    return { ...tableSource(table, declared), table: candidate };
  }
  return { missing: spellTable(candidates[0]) };
}
