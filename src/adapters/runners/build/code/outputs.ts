// The places that the user's code writes to, and what becomes of what it has written there.
import { mkdir, readdir, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { type EndedProgram, FluidError, listed, type RunContext, type SourceFile } from '../../../../api/index.js';
import type { Named } from './variables.js';

type Failure = EndedProgram['failure'];

export interface Outputs {
  /** By expose. One that is written in place and is no file has none. */
  readonly places: readonly Named[];
  /** Called once the code has exited well. It throws unless each output was written. */
  collect(failure: Failure): Promise<void>;
}

async function filesAt(context: RunContext, folder: string): Promise<SourceFile[]> {
  const files = await context.findFiles(folder).catch((error: unknown) => {
    if (error instanceof FluidError && error.code === 'file-not-found') return [];
    throw error;
  });
  return files.some(({ size }) => size > 0) ? files : [];
}

/** A path for each output, which does not exist yet. Nothing lands unless each has been written. */
export function stagedOutputs(context: RunContext): Outputs {
  const staged = context.streams.map((stream) => ({ stream, folder: context.scratchPath() }));
  return {
    places: staged.map(({ stream, folder }) => [stream.expose, folder]),
    async collect(failure) {
      const deliveries = [];
      for (const { stream, folder } of staged) {
        const files = await filesAt(context, folder);
        if (files.length === 0) {
          const held = await readdir(folder).catch(() => []);
          throw failure(
            `exited with 0 and wrote no data for ${stream.expose}${held.length > 0 ? `, only ${listed(held, 3)}` : ''}. It must put Parquet, CSV or JSON files in the folder that FLUID_OUTPUT${staged.length > 1 ? 'S' : ''} names, or else the build needs the label "writes: in-place".`,
          );
        }
        const labelled = files.map(({ path }) => ({ path, label: `${stream.expose}${path.slice(folder.length)}` }));
        deliveries.push({ stream, files: labelled, bytes: files.reduce((all, { size }) => all + size, 0) });
      }
      for (const { stream, ...rows } of deliveries) await context.land(stream.name, rows);
    },
  };
}

/** Changes when a file at or under the path is written, added or removed. DuckDB may write only its log. */
async function versionOf(path: string): Promise<string> {
  const within = await readdir(path, { recursive: true }).catch(() => []);
  const versions = [];
  for (const each of [path, `${path}.wal`, ...within.sort().map((name) => join(path, name))]) {
    const found = await stat(each, { bigint: true }).catch(() => undefined);
    if (found?.isFile()) versions.push([each, found.ino, found.size, found.ctimeNs].join());
  }
  return versions.join('\n');
}

/** The exposes' own places. Those on this machine are watched, or an audit of the last run's rows would pass for this one's. */
export async function liveOutputs({ streams }: RunContext): Promise<Outputs> {
  const places = streams.flatMap(({ expose, binding: { location } }): Named[] =>
    location === undefined ? [] : [[expose, location]],
  );
  const watched: { expose: string; path: string; before: string }[] = [];
  for (const [expose, path] of places.filter(([, place]) => isAbsolute(place))) {
    // The code will say why, if it cannot write there either.
    await mkdir(dirname(path), { recursive: true }).catch(() => {});
    watched.push({ expose, path, before: await versionOf(path) });
  }
  return {
    places,
    async collect(failure) {
      for (const { expose, path, before } of watched)
        if ((await versionOf(path)) === before) throw failure(`exited with 0 and did not write ${expose}, at ${path}.`);
    },
  };
}
