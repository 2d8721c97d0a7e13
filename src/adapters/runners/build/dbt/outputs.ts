// Whether dbt has written where the exposes are bound. If it wrote elsewhere, the audit would pass on older data.
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { listed, type Stream } from '../../../../api/index.js';
import { isBuilt, type Node } from './artifacts.js';

const isSame = (a: string | undefined, b: string | undefined): boolean => a?.toLowerCase() === b?.toLowerCase();

function localPathOf({ binding: { location } }: Stream): string | undefined {
  return location?.includes('://') ? undefined : location;
}

const isDuckDb = ({ binding: { platform, format, location = '' } }: Stream): boolean =>
  [platform, format].includes('duckdb') || /\.(duckdb|ddb|db)$/i.test(location);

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
  // A DuckDB file may be attached under any name, so there its stamp tells.
  const wanted = location === undefined ? (setting('project') ?? setting('database')) : undefined;
  return wanted === undefined || database === undefined || isSame(wanted, database);
}

/** The node that is the expose's table. Files have no name in dbt, so for them it is the model of the expose's name. */
export function nodeFor(stream: Stream, nodes: readonly Node[]): Node | undefined {
  const { setting, location } = stream.binding;
  const candidates = nodes
    .filter(({ kind }) => ['model', 'seed', 'snapshot'].includes(kind))
    .toSorted((a, b) => Number(isBuilt(b)) - Number(isBuilt(a)));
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

/** Why the expose was not written, if it was not. `before` is its stamp from before the run. */
export async function whyUnwritten(
  stream: Stream,
  nodes: readonly Node[],
  before: string | undefined,
): Promise<string | undefined> {
  const { expose, binding } = stream;
  const node = nodeFor(stream, nodes);
  const isTable = binding.location === undefined || isDuckDb(stream);
  if (isTable && !(node && isBuilt(node))) {
    const built = nodes.filter(isBuilt).map(({ database, schema, table }) => [database, schema, table]);
    const told = listed(built.map((parts) => parts.filter(Boolean).join('.')).reverse(), 5);
    return `did not build the table that ${expose} is bound to. It built ${told}.`;
  }
  if (before === undefined || before !== (await stampOf(stream))) return undefined;
  // With no new rows, these may leave their file as it was.
  const mayIdle = node !== undefined && isBuilt(node) && ['incremental', 'snapshot'].includes(node.materialized ?? '');
  if (isTable && mayIdle && isSame(node.database, basename(binding.location ?? '').replace(/\..*/, '')))
    return undefined;
  return `did not write ${binding.location}, which ${expose} is bound to.`;
}
