import type { Files } from '../../api/files.js';
import type { Table } from '../../core/catalog/repository.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { editValues, type ValueEdit } from '../../core/formats/edit-registry.js';
import type { Registry, RegistryEntry } from '../../core/model/registry.js';
import { examineRegistry } from './read-registry.js';

const termsOf = ({ file, version, enabled }: RegistryEntry): string => JSON.stringify([file, version?.value, enabled]);

/** Only the end of a path is written anew, so its placeholders stay. */
function withNewEnd(written: string, old: string, next: string): string | undefined {
  const shared = [...old].findIndex((character, index) => character !== [...next][index]);
  const [from = '', to = ''] = [old, next].map((path) => [...path].slice(shared < 0 ? old.length : shared).join(''));
  return written.endsWith(from) ? written.slice(0, written.length - from.length) + to : undefined;
}

/** The registry's text, with this one entry enabled and leading to the target. */
export async function repointed(
  registry: Registry,
  entry: RegistryEntry,
  target: Table,
  files: Files,
): Promise<string> {
  const text = await files.readText(registry.file, { keepsBom: true });
  const { source } = registry;
  if (source === undefined || source.text !== text.replace(/^\ufeff/, ''))
    throw new FluidError('write-conflict', `${registry.file} has changed meanwhile. Try again.`);
  const way = files.wayFrom(registry.file, target.file);
  const named = target.name.version ?? target.version ?? '';
  const version = entry.version && (/^\d/.test(entry.version.value) ? named.replace(/^v/, '') : named);
  const { path } = entry;
  const edits: (ValueEdit | false | undefined)[] = [
    entry.version && { at: entry.version.at, change: (written) => version ?? written },
    path && {
      at: path.at,
      change: (written) =>
        written.includes('{active_version}')
          ? written
          : (withNewEnd(written, files.wayFrom(registry.file, entry.file ?? ''), way) ?? way),
    },
    !entry.enabled && { at: [...entry.at, 'enabled'], change: () => 'true' },
  ];
  const edited = editValues(
    { ...source, text },
    edits.flatMap((edit) => edit || []),
  );

  const wanted = registry.entries.map((each) =>
    each === entry ? JSON.stringify([target.file, version, true]) : termsOf(each),
  );
  const { entries, findings } = await examineRegistry(edited, registry.file, files);
  if (findings.length === 0 && entries.map(termsOf).join() === wanted.join()) return edited;
  throw new FluidError(
    'invalid-config',
    `No consumer would break, but the entry at line ${source.locate(entry.at).line} of ${registry.file} cannot be changed alone: it may share a value with another. Point it at ${way} by hand.`,
  );
}
