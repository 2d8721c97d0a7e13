import type { Files } from '../../api/files.js';
import { filesCalled } from '../../core/catalog/naming.js';
import { asFinding, FluidError, unreadableFile } from '../../core/diagnostics/errors.js';
import { formatPosition } from '../../core/diagnostics/position.js';
import { placeholdersIn, readSettings } from '../../core/formats/lakelogic/settings.js';
import { parseRegistry, unparsedRegistry } from '../../core/formats/read-registry.js';
import type { Registry, RegistryEntry } from '../../core/model/registry.js';
import { settingsAbove } from '../load-settings.js';
import type { Services } from '../services.js';

/** The entries of a registry file, disabled ones too, with their contracts' files. Throws if it has an error. */
export async function readRegistry(path: string, { files }: Pick<Services, 'files'>): Promise<Registry> {
  const registry = await examineRegistry(await files.readText(path), files.label(path), files);
  requireSound([registry]);
  return registry;
}

/** As much of a registry as can be read. */
export async function examineRegistry(text: string, file: string, files: Files): Promise<Registry> {
  const above = placeholdersIn(text).length > 0 ? await settingsAbove(file, files) : [];
  const sources = [{ file, way: '.', text }, ...above.filter((each) => each.file !== file)];
  const registry = parseRegistry(text, file, {
    locate: (path) => files.label(files.beside(file, path)),
    fill: (path) => (path.includes('{') ? readSettings(sources, undefined).fill(path) : path),
  });
  if (registry.entries.every(({ path }) => path !== undefined)) return registry;
  const beneath = await files.documentsIn(files.beside(file, '.'));
  const placed = (entry: RegistryEntry): RegistryEntry => {
    const [only, other] = filesCalled({ ...entry, version: entry.version?.value }, beneath);
    return other === undefined ? { ...entry, file: only } : entry;
  };
  return { ...registry, entries: registry.entries.map((entry) => (entry.path ? entry : placed(entry))) };
}

export function requireSound(registries: readonly Registry[]): void {
  const lines = registries
    .flatMap(({ findings }) => findings.filter(({ severity }) => severity === 'error'))
    .map((finding) => `  ${formatPosition(finding)} ${finding.message}`);
  if (lines.length > 0) throw new FluidError('invalid-config', ['The registry cannot be read:', ...lines].join('\n'));
}

/** A registry's text or, if there is none to be had, a registry that says why. */
export function textOfRegistry(file: string, files: Files): Promise<string | Registry> {
  return files
    .readText(file)
    .catch((error: unknown) => unparsedRegistry(file, [unreadableFile(file, asFinding(error))]));
}
