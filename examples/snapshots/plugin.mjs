// A sink that keeps every version of an expose: `N.json` is a commit, and names the Parquet file of all its rows.
// It syncs nothing to the disk and leaves the files of a killed run, which a sink for real use must see to.
import { link, mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join as joinPath } from 'node:path';
import { FluidError, join, name, sql, text } from 'fluid-contracts/api';

const folderOf = ({ setting, resolvePath, expose }) => resolvePath(setting('path') ?? expose);

function open(binding, { bench, label, declared }) {
  const folder = folderOf(binding);
  const at = (file) => joinPath(folder, file);
  const read = (file) => bench.sourceOf(sql`read_parquet(${text(at(file))})`, label, declared);
  let version = 0;
  let last;

  async function inspect() {
    const files = await readdir(folder).catch((error) => (error.code === 'ENOENT' ? [] : Promise.reject(error)));
    version = Math.max(0, ...files.map((file) => Number(/^(\d+)\.json$/.exec(file)?.[1] ?? 0)));
    last = version > 0 ? JSON.parse(await readFile(at(`${version}.json`), 'utf8')) : undefined;
    return { exists: last !== undefined, hasRows: last?.rows > 0, commit: last?.commit };
  }

  async function rowsAfter(change) {
    if (change.kind === 'replace' || last === undefined) return sql`FROM ${change.rows}`;
    const kept = change.removes ? sql`ANTI JOIN ${change.removes.keys} USING (${join(change.key.map(name))})` : sql``;
    return sql`FROM ${change.typed(await read(last.file))} ${kept} UNION ALL FROM ${change.rows}`;
  }

  async function stage(change) {
    const [file, draft] = [`${change.id}.parquet`, `${change.id}.draft`];
    await mkdir(folder, { recursive: true });
    const [[rows]] = await bench.rows(sql`COPY (${await rowsAfter(change)}) TO ${text(at(file))} (FORMAT parquet)`);
    return {
      count: change.count,
      bytes: (await stat(at(file))).size,
      merged: async () => ({ engine: bench, source: await read(file) }),
      async publish(commit) {
        const record = { commit, file, rows: Number(rows) };
        await writeFile(at(draft), JSON.stringify(record));
        // Only one writer can make the next link, and the record is whole before it does.
        await link(at(draft), at(`${version + 1}.json`)).catch((error) => {
          throw error.code === 'EEXIST' ? new FluidError('write-conflict', `Another run wrote ${label}.`) : error;
        });
        [version, last] = [version + 1, record];
      },
      async discard() {
        for (const spent of last?.file === file ? [draft] : [draft, file]) await rm(at(spent)).catch(() => {});
      },
    };
  }

  return { inspect, stage, held: async () => last && read(last.file), async close() {} };
}

const snapshots = { name: 'snapshots', describe: (binding) => ({ namespace: 'file', name: folderOf(binding) }), open };

export default { name: 'snapshots', apiVersion: '1.1', sinks: [snapshots] };
