// Whether dbt has written where the exposes are bound. If it wrote elsewhere, the audit would pass on older data.
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { listed, type Stream } from '../../../../api/index.js';
import { isBuilt, type Node } from './artifacts.js';

const isSame = (a: string | undefined, b: string | undefined): boolean => a?.toLowerCase() === b?.toLowerCase();

function localPathOf({ binding: { location } }: Stream): string | undefined {
  return location?.includes('://') ? undefined : location;
}

const isDuckDb = ({ binding: { platform, format, location = '' } }: Stream): boolean =>
  [platform, format].includes('duckdb') || /\.(duckdb|ddb|db)$/i.test(location);

/** What DuckDB calls a file that is given no other name. */
const databaseOf = (path: string): string => basename(path).replace(/\..*/, '');

/** A text that changes whenever a local output is written. Undefined for one that is elsewhere. */
export async function stampOf(stream: Stream): Promise<string | undefined> {
  const path = localPathOf(stream);
  if (path === undefined) return undefined;
  const within = await readdir(path, { recursive: true }).catch(() => []);
  const stamps = [path, `${path}.wal`, ...within.sort().map((name) => join(path, name))].map((each) =>
    stat(each, { bigint: true }).then(
      ({ ino, size, mtimeNs }) => `${ino} ${size} ${mtimeNs}`,
      () => '',
    ),
  );
  return (await Promise.all(stamps)).join();
}

function isInDatabase(stream: Stream, { database }: Node): boolean {
  const { setting, location } = stream.binding;
  // A DuckDB file may be attached under any name, so there its stamp or its path tells.
  const wanted = location === undefined ? (setting('project') ?? setting('database')) : undefined;
  return wanted === undefined || database === undefined || isSame(wanted, database);
}

/** The node that is the expose's table. Files have no name in dbt, so for them it is the model of the expose's name. */
export function nodeFor(stream: Stream, nodes: readonly Node[]): Node | undefined {
  const { setting, location } = stream.binding;
  const isLikely = ({ database }: Node): boolean => location !== undefined && isSame(database, databaseOf(location));
  const candidates = nodes
    .filter(({ kind }) => ['model', 'seed', 'snapshot'].includes(kind))
    .toSorted((a, b) => Number(isBuilt(b)) - Number(isBuilt(a)) || Number(isLikely(b)) - Number(isLikely(a)));
  if (location !== undefined && !isDuckDb(stream))
    return candidates.find(({ name, table }) => isSame(name, stream.expose) || isSame(table, stream.expose));
  const wanted = setting('table') ?? stream.expose;
  const schema = setting('schema') ?? setting('dataset') ?? (isDuckDb(stream) ? 'main' : undefined);
  return candidates.find(
    (node) =>
      isInDatabase(stream, node) &&
      ((isSame(node.table, wanted) && (schema === undefined || isSame(node.schema, schema))) ||
        [`${node.schema}.${node.table}`, `${node.database}.${node.schema}.${node.table}`].some((each) =>
          isSame(each, wanted),
        )),
  );
}

/** Why the expose was not written, if it was not. `before` is its stamp from before the run, and `ask` gives each database's file. */
export async function whyUnwritten(
  stream: Stream,
  nodes: readonly Node[],
  before: string | undefined,
  ask: () => Promise<ReadonlyMap<string, string>>,
): Promise<string | undefined> {
  const { expose, binding } = stream;
  const node = nodeFor(stream, nodes);
  const isTable = binding.location === undefined || isDuckDb(stream);
  if (isTable && !(node && isBuilt(node))) {
    const built = nodes.filter(isBuilt).map(({ database, schema, table }) => [database, schema, table]);
    const told = listed(built.map((parts) => parts.filter(Boolean).join('.')).reverse(), 5);
    return `did not build the table that ${expose} is bound to. It built ${told}.`;
  }
  if (before === undefined) return undefined;
  const { location = '' } = binding;
  const unwritten = `did not write ${location}, which ${expose} is bound to.`;
  const hasChanged = before !== (await stampOf(stream));
  if (!isTable || node?.database === undefined) return hasChanged ? undefined : unwritten;
  if (hasChanged && isSame(node.database, databaseOf(location))) return undefined;
  // With no new rows, these may leave their file as it was.
  if (!hasChanged && !['incremental', 'snapshot'].includes(node.materialized ?? '')) return unwritten;
  // The file of another target may have the same name, and another model may be what has changed this one.
  const [, file] = [...(await ask())].find(([name]) => isSame(name, node.database)) ?? [];
  const [theirs, ours] = await Promise.all([file ?? '', location].map((path) => realpath(path).catch(() => path)));
  return theirs === ours ? undefined : `${unwritten} It built ${node.name} in ${file ?? node.database}.`;
}
