// Which of the files in a folder or a bucket are data. Whatever lists files follows these rules.
import { FluidError } from '../core/diagnostics/errors.js';
import { type FileFormat, formatNamed, formatOfPath } from '../core/model/file-format.js';
import { RECORDS_FOLDER } from './file-records.js';
import type { DataFile, FoundFiles } from './files.js';

/** Spark's `_SUCCESS` and `_temporary`, hidden files and Excel's lock files. `_key=value` is a partition. */
export const NOT_DATA = /^(\.|~\$|_[^=]*$)/;
/** Of those, the ones that never hold a delivery's rows and so need no mention. */
const BOOKKEEPING =
  /^(~\$.*|\..*\.crc|\.DS_Store|\.git\w*|\..+\.fluid|_fluid|_SUCCESS|_temporary|_(common_|spark_)?metadata|_(started|committed)_.*)$/;
const TABLE_LOG = /^(_delta_log|\.hoodie|(v\d+|\d{5}-.*)(\.gz)?\.metadata\.json)$/;

/** The paths that a search has met. */
export interface Listing {
  /** Files that a path or a glob named. */
  readonly named: Set<string>;
  readonly inFolders: string[];
  /** Files and folders whose names say that they are no data. */
  readonly passedOver: string[];
}

/** Throws if a folder that holds something of this name is a table's. */
export function refuseTableLog(name: string, folderLabel: () => string): void {
  if (!TABLE_LOG.test(name)) return;
  throw new FluidError(
    'unsupported-source',
    `${folderLabel()} belongs to a Delta, Hudi or Iceberg table. Its files hold deleted rows too, so they cannot be checked as files. Name an Iceberg table in the contract, with "format: iceberg".`,
  );
}

/** A marker that a wildcard happened to match is not data, but a name that the path spells out is. */
export function isMatchedByChance(names: readonly string[], spelledOut: readonly string[]): boolean {
  // A glob such as `*.csv` means `_late.csv` too.
  const isHiddenData = (name: string): boolean => name.startsWith('_') && formatOfPath(name) !== undefined;
  return names.some((name) => NOT_DATA.test(name) && !spelledOut.includes(name) && !isHiddenData(name));
}

/** The data in a listing, in name order. In a folder, `format` picks the files. */
export function dataIn(
  { named, inFolders, passedOver }: Listing,
  format: string | undefined,
  separator: string,
  label: (path: string) => string,
): FoundFiles {
  const wanted = format === undefined ? undefined : formatNamed(format);
  // Read as JSON, a table's metadata would be one row that lacks every column.
  if (wanted === undefined)
    for (const path of named) refuseTableLog(path.split(separator).at(-1) ?? '', () => label(path));
  const isData = (path: string): boolean => looksLikeData(path.split(separator).at(-1) ?? '', wanted);
  const holders = passedOver.map((path) => `${path}${separator}`.split(`${separator}${RECORDS_FOLDER}${separator}`));
  const recorded = [...new Set(holders.flatMap(([folder = '', inside]) => (inside === undefined ? [] : [folder])))];
  return {
    files: [...named, ...inFolders.filter(isData)].sort().map(
      (path): DataFile => ({
        path,
        label: label(path),
        isNamed: named.has(path),
        partitions: partitionsOf(path.split(separator).slice(0, -1)),
      }),
    ),
    skipped: [
      ...inFolders.filter((path) => !isData(path)),
      ...passedOver.filter((path) => !path.split(separator).some((name) => BOOKKEEPING.test(name))),
    ].map(label),
    ...(recorded.length > 0 && { recorded }),
  };
}

function looksLikeData(name: string, wanted: FileFormat | undefined): boolean {
  const family = (format: FileFormat): string => ({ tsv: 'csv', jsonl: 'json' })[String(format)] ?? format;
  const format = formatOfPath(name);
  if (wanted === undefined) return format !== undefined;
  // Hive and Athena write files without an extension.
  return format === undefined ? /^[^.]*(\.txt|\.dat)?(\.gz)?$/.test(name) : family(format) === family(wanted);
}

/** A percent sign that starts no escape stays as it is. */
function decodePercents(text: string): string {
  return text.replace(/(%[0-9a-f]{2})+/gi, (run) =>
    new TextDecoder().decode(Uint8Array.from(run.split('%').slice(1), (hex) => Number.parseInt(hex, 16))),
  );
}

function partitionsOf(folders: readonly string[]): Map<string, string | null> {
  const pairs = folders.map((folder) => /^([^=]+)=(.*)$/.exec(folder) ?? []);
  const value = (written: string): string | null =>
    written === '__HIVE_DEFAULT_PARTITION__' || written === 'NULL' || written === '' ? null : decodePercents(written);
  return new Map(
    pairs.flatMap(([, key, written = '']) => (key === undefined ? [] : [[decodePercents(key), value(written)]])),
  );
}
