import { createHash } from 'node:crypto';
import type { RunContext, SourceFile, Stream } from '../../../api/runner.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import { isMapping } from '../../../core/model/document.js';
import { type Delivery, fieldsIn, forStreams, fromTheStart, type SourceKind, STREAM_PLACEHOLDER } from './source.js';

function pathOf(uri: string | undefined, { name }: Stream): string {
  if (uri === undefined) throw new FluidError('usage', 'A source of files needs connection.uri.');
  return uri.replace(STREAM_PLACEHOLDER, () => name);
}

/** Where several streams share a folder, each has the files or the folder that bear its name. */
async function filesOf(context: RunContext, stream: Stream): Promise<SourceFile[]> {
  const uri = context.source.setting('uri') ?? context.source.setting('path');
  const found = await context.findFiles(pathOf(uri, stream));
  if (context.streams.length === 1 || uri?.match(STREAM_PLACEHOLDER)) return found;
  const bearsName = ({ path }: SourceFile): boolean =>
    path.split(/[/\\]/).some((step) => step === stream.name || step.startsWith(`${stream.name}.`));
  const own = found.filter(({ path, ...file }) => bearsName({ ...file, path: path.slice(sharedLength(found)) }));
  if (own.length > 0) return own;
  throw new FluidError(
    'file-not-found',
    `No file or folder at ${context.source.written.uri} is named after the stream ${stream.name}. Rename one, or write {stream} in the uri.`,
  );
}

/** The length of the folder that holds all the files. */
function sharedLength(files: readonly SourceFile[]): number {
  let folder = files[0]?.path.replace(/[^/\\]*$/, '') ?? '';
  while (!files.every(({ path }) => path.startsWith(folder))) folder = folder.replace(/[^/\\]*.$/, '');
  return folder.length;
}

function stamp({ path, version }: SourceFile): string {
  return createHash('sha256').update(`${path}\n${version}`).digest('base64url').slice(0, 16);
}

function read(context: RunContext): Promise<Delivery[]> {
  return forStreams(context, async (stream) => {
    const all = await filesOf(context, stream);
    const { checkpoint, window } = stream;
    const seen = new Set(isMapping(checkpoint) && Array.isArray(checkpoint.files) ? checkpoint.files : []);
    const unseen = all.filter((file) => !seen.has(stamp(file)));
    // A file that has changed or gone may share rows or keys with any other, so then all are read, as on a first run.
    const areNew = seen.size > 0 && all.length - unseen.length === seen.size;
    const files = areNew ? unseen : all;
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    return {
      stream,
      rows: { files, settings: context.source.settings, bytes, areNew },
      checkpoint: window && { files: all.map(stamp) },
    };
  });
}

/** Files here or on S3. Where files have only been added, an incremental run reads just those. */
export const fileSource: SourceKind = {
  describe: ({ source }, stream) => pathOf(source.written.uri ?? source.written.path, stream),
  read,
  fields: async (context) => fieldsIn(context, await read(fromTheStart(context))),
};
