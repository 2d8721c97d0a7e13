import type { FilesRequest } from '../../../api/engine.js';
import { explainingFile } from '../../../core/diagnostics/system-errors.js';
import { gaps, type Named, nameColumns, unifyColumns } from '../../../core/formats/data/columns.js';
import type { Storage } from '../../../core/model/storage.js';
import type { Source, SourceColumn } from '../../../core/sql/source.js';
import { name } from '../../../core/sql/sql.js';
import { openCsv } from './readers/csv.js';
import { namesToDeclare } from './readers/discovered-names.js';
import { openJson } from './readers/json.js';
import { openParquet } from './readers/parquet.js';
import {
  globFor,
  type Part,
  type PartColumn,
  quoteText,
  type Reader,
  type ReaderContext,
  type StagedFile,
} from './readers/reader.js';
import { stageFile } from './readers/staging.js';

/** Several files, of any formats, as one view. */
export interface FileSource extends Source {
  /** What DuckDB must be allowed to open. */
  readonly paths: readonly string[];
  /** Rewrites the text files that are still read as delivered. False when there are none. */
  mend(): Promise<boolean>;
}

export async function openFileSource(request: FilesRequest, view: string, context: ReaderContext): Promise<FileSource> {
  const staged: StagedFile[] = [];
  const fetched =
    request.store &&
    (await (await import('./readers/stored-objects.js')).fetchObjects(request, request.store, context.scratch));
  for (const file of request.files) {
    const staging = stageFile(file, fetched?.get(file.path), staged.length, request, context);
    staged.push(await explainingFile('read', file.label, staging));
  }
  const having = (...formats: readonly string[]): StagedFile[] =>
    staged.filter(({ format }) => formats.includes(format));
  const readers: Reader[] = [
    await openCsv(having('csv', 'tsv', 'xlsx'), request, context),
    await openJson(having('json', 'jsonl'), request, context),
    await openParquet(having('parquet'), context),
  ];

  const readParts = (): Part[] => readers.flatMap((reader) => reader.parts());
  const declared = request.discovers
    ? namesToDeclare(
        readParts().flatMap((part) =>
          [part.columns, partitionColumns(part)].map((columns) => columns.map((column) => column.name)),
        ),
      )
    : request.columns;
  const nameParts = (): NamedPart[] => readParts().map((part) => nameColumns(part, partitionColumns(part), declared));
  const parts = nameParts();
  const columns = unifyColumns(parts).map((column, index) =>
    parts.some((part) => part.named.get(column.name)?.stored)
      ? { ...column, stored: name(`_fluid_s${index}`) }
      : column,
  );
  const hasRowNumbers = parts.every((part) => part.row !== undefined);
  const define = (current: readonly NamedPart[]): Promise<unknown> =>
    context.connection.rows(
      `CREATE OR REPLACE TEMP VIEW ${view} AS ${current.map((part) => select(part, columns, hasRowNumbers)).join(' UNION ALL ')}`,
    );
  await define(parts);

  return {
    relation: name(view),
    columns,
    files: staged.map(({ label, format }) => ({ path: label, format })),
    file: name('_fluid_file'),
    row: hasRowNumbers ? name('_fluid_row') : undefined,
    malformed: parts.some((part) => part.malformed !== undefined) ? name('_fluid_malformed') : undefined,
    document: parts.some((part) => part.document !== undefined) ? name('_fluid_document') : undefined,
    hasHeader: parts.some((part) => part.hasHeader),
    layout: {
      delimiter: agreed(parts.map((part) => part.delimiter)),
      sheet: agreed(having('xlsx').map((file) => file.sheet ?? '')) || undefined,
    },
    paths: staged.flatMap(({ path }) => [path, globFor(path)]),
    warnings: () =>
      [...readers.flatMap((reader) => reader.warnings()), ...gaps(parts, declared)].map((warning) => ({
        ...warning,
        dataset: request.names[0] ?? null,
      })),
    async mend() {
      let hasMended = false;
      for (const reader of readers) hasMended = ((await reader.mend?.()) ?? false) || hasMended;
      if (hasMended) await define(nameParts());
      return hasMended;
    },
  };
}

function agreed(values: readonly (string | undefined)[]): string | undefined {
  const [first, ...others] = new Set(values.filter((value) => value !== undefined));
  return others.length === 0 ? first : undefined;
}

type NamedPart = Part & Named<PartColumn>;

/** One value for each of a part's files, picked by the file that a row came from. */
function perFile(part: Part, values: readonly string[]): string {
  return new Set(values).size === 1
    ? (values[0] ?? 'NULL')
    : `[${values.join(', ')}][CAST(${part.fileIndex} AS BIGINT) + 1]`;
}

function partitionColumns(part: Part): PartColumn[] {
  const keys = new Set(part.files.flatMap((file) => [...file.partitions.keys()]));
  return [...keys].map((key) => {
    const values = part.files
      .map((file) => file.partitions.get(key) ?? null)
      .map((value) => (value === null ? 'NULL' : quoteText(value)));
    return { name: key, sql: `CAST(${perFile(part, values)} AS VARCHAR)`, storage: { kind: 'text', origin: 'string' } };
  });
}

function convert({ sql, storage: from }: PartColumn, to: Storage): string {
  if (to.kind === 'json' && from.kind === 'text' && from.origin === 'delimited') {
    return `CASE WHEN left(${sql}, 1) IN ('{', '[') AND json_valid(${sql}) THEN CAST(${sql} AS JSON) ELSE to_json(${sql}) END`;
  }
  if (to.kind === from.kind) return sql;
  return to.kind === 'json' ? `to_json(${sql})` : `CAST(${sql} AS VARCHAR)`;
}

function select(part: NamedPart, columns: readonly SourceColumn[], hasRowNumbers: boolean): string {
  const values = columns.flatMap((column, index) => {
    const held = part.named.get(column.name);
    const value = held ? convert(held, column.storage) : 'NULL';
    return [`${value} AS _fluid_c${index}`, ...(column.stored ? [`${held?.stored ?? value} AS _fluid_s${index}`] : [])];
  });
  return `SELECT ${[
    `${perFile(
      part,
      part.files.map((file) => String(file.index)),
    )} AS _fluid_file`,
    `${hasRowNumbers ? part.row : 'NULL'} AS _fluid_row`,
    `CAST(${part.malformed ?? 'NULL'} AS VARCHAR) AS _fluid_malformed`,
    `CAST(${part.document ?? 'NULL'} AS VARCHAR) AS _fluid_document`,
    ...values,
  ].join(', ')} FROM ${part.from}`;
}
