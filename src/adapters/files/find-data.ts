import type { Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { type DataFile, type FoundFiles, STDIN } from '../../api/files.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { systemCode } from '../../core/diagnostics/system-errors.js';
import { type FileFormat, formatNamed, formatOfPath } from '../../core/model/file-format.js';

/** Spark's `_SUCCESS` and `_temporary`, hidden files and Excel's lock files. `_key=value` is a partition. */
const NOT_DATA = /^(\.|~\$|_[^=]*$)/;
/** Of those, the ones that never hold a delivery's rows and so need no mention. */
const BOOKKEEPING =
  /^(~\$.*|\..*\.crc|\.DS_Store|\.git\w*|_SUCCESS|_temporary|_(common_|spark_)?metadata|_(started|committed)_.*)$/;
const TABLE_LOGS = ['_delta_log', '.hoodie'];

export async function statIfThere(path: string): Promise<Stats | undefined> {
  try {
    return await stat(path);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCode(error) ?? '')) return undefined;
    throw error;
  }
}

export async function findData(
  written: string,
  base: string,
  format: string | undefined,
  label: (path: string) => string,
): Promise<FoundFiles> {
  if (written === STDIN)
    return { files: [{ path: STDIN, label: 'stdin', isNamed: true, partitions: new Map() }], skipped: [] };
  const local = written.replace(/^file:\/\//, '');
  if (/^[a-z][a-z0-9+.-]+:\/\//i.test(local)) {
    throw new FluidError(
      'unsupported-source',
      `Only local files can be checked, not ${local.split(':')[0]}:// addresses.`,
    );
  }
  const path = resolve(base, local);
  const matches = (await statIfThere(path)) ? [path] : await expandGlob(local, base);
  const named = new Set<string>();
  const inFolders: string[] = [];
  // A marker that a wildcard happened to match is not data, but a name that the path spells out is.
  const spelledOut = new Set(path.split(sep));
  const passedOver: string[] = [];
  for (const match of matches) {
    if (match.split(sep).some((name) => NOT_DATA.test(name) && !spelledOut.has(name) && !isHiddenData(name)))
      passedOver.push(match);
    else if ((await stat(match)).isDirectory()) await walk(match, { inFolders, passedOver }, label);
    else named.add(match);
  }
  const wanted = format === undefined ? undefined : formatNamed(format);
  const isData = (file: string): boolean => looksLikeData(file, wanted);
  return {
    files: [...named, ...inFolders.filter(isData)].sort().map(
      (file): DataFile => ({
        path: file,
        label: label(file),
        isNamed: named.has(file),
        partitions: partitionsOf(file),
      }),
    ),
    skipped: [
      ...inFolders.filter((file) => !isData(file)),
      ...passedOver.filter((each) => !each.split(sep).some((name) => BOOKKEEPING.test(name))),
    ].map(label),
  };
}

async function expandGlob(pattern: string, cwd: string): Promise<string[]> {
  if (!/[*?[{]/.test(pattern)) return [];
  const { glob } = await import('tinyglobby');
  const found = await glob(pattern.replace(/[()]/g, '\\$&'), {
    cwd,
    absolute: true,
    onlyFiles: /\*\*[^/]*$/.test(pattern),
    expandDirectories: false,
  });
  return found.map((path) => resolve(path));
}

async function walk(
  folder: string,
  found: { inFolders: string[]; passedOver: string[] },
  label: (path: string) => string,
): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true });
  if (entries.some(({ name }) => TABLE_LOGS.includes(name) || /^(v\d+|\d{5}-.*)\.metadata\.json$/.test(name))) {
    throw new FluidError(
      'unsupported-source',
      `${label(folder)} belongs to a Delta, Hudi or Iceberg table. Its files hold deleted rows too, so they cannot be checked as a folder.`,
    );
  }
  for (const entry of entries) {
    const path = join(folder, entry.name);
    const isFolder = entry.isSymbolicLink() ? (await statIfThere(path))?.isDirectory() : entry.isDirectory();
    if (NOT_DATA.test(entry.name)) found.passedOver.push(path);
    else if (isFolder) await walk(path, found, label);
    else found.inFolders.push(path);
  }
}

/** A glob such as `*.csv` means `_late.csv` too. */
function isHiddenData(name: string): boolean {
  return name.startsWith('_') && formatOfPath(name) !== undefined;
}

function looksLikeData(path: string, wanted: FileFormat | undefined): boolean {
  const family = (format: FileFormat): string => ({ tsv: 'csv', jsonl: 'json' })[String(format)] ?? format;
  const format = formatOfPath(path);
  if (wanted === undefined) return format !== undefined;
  // Hive and Athena write files without an extension.
  return format === undefined ? /^[^.]*(\.txt|\.dat)?(\.gz)?$/.test(basename(path)) : family(format) === family(wanted);
}

function partitionsOf(path: string): Map<string, string | null> {
  const pairs = dirname(path)
    .split(sep)
    .map((folder) => /^([^=]+)=(.*)$/.exec(folder) ?? []);
  const value = (written: string): string | null =>
    written === '__HIVE_DEFAULT_PARTITION__' || written === 'NULL' || written === '' ? null : decodePercents(written);
  return new Map(
    pairs.flatMap(([, key, written = '']) => (key === undefined ? [] : [[decodePercents(key), value(written)]])),
  );
}
