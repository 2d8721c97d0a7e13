import { FluidError, hasCode } from '../../../../core/diagnostics/errors.js';
import { groupAlike } from '../../../../core/model/group-by.js';
import {
  type Part,
  pathList,
  quoteName,
  type Reader,
  type ReaderContext,
  type StagedFile,
  withoutJsonNull,
} from './reader.js';

const read = (files: readonly StagedFile[]): string =>
  `read_parquet(${pathList(files.map(({ path }) => path))}, hive_partitioning = false)`;

/** Files are grouped by schema, since DuckDB would cast the later ones, lossily, to the first one's. */
export async function openParquet(files: readonly StagedFile[], { connection }: ReaderContext): Promise<Reader> {
  const described = [];
  for (const file of files) {
    const columns = await connection.describe(`SELECT * FROM ${read([file])}`).catch((error: unknown) => {
      if (!hasCode(error, 'query-failed', 'unreadable-file')) throw error;
      throw new FluidError('unreadable-file', `${file.label} is not a whole Parquet file. ${error.message}`, {
        cause: error,
      });
    });
    // A column of one of these names hides the one that DuckDB provides.
    const hides = (virtual: string): boolean => columns.some(({ name }) => name.toLowerCase() === virtual);
    described.push({ file, columns, standsAlone: hides('file_index'), isNumbered: !hides('file_row_number') });
  }

  const parts = groupAlike(described, ({ file, columns, standsAlone }) => (standsAlone ? file.index : columns)).map(
    (group): Part => {
      const [{ columns, isNumbered }] = group;
      return {
        files: group.map(({ file }) => file),
        from: read(group.map(({ file }) => file)),
        fileIndex: 'file_index',
        row: isNumbered ? 'file_row_number' : undefined,
        columns: columns.map(({ name, storage }) => ({
          name,
          storage,
          sql: storage.kind === 'json' ? withoutJsonNull(name) : quoteName(name),
          stored: storage.kind === 'json' ? quoteName(name) : undefined,
        })),
        hasHeader: true,
      };
    },
  );
  return { parts: () => parts, warnings: () => [] };
}
