import type { Files } from '../../api/files.js';
import { filesCalled, parseFileName } from '../../core/catalog/naming.js';
import { asFinding, FluidError, unreadableFile } from '../../core/diagnostics/errors.js';
import { formatPosition } from '../../core/diagnostics/position.js';
import { placeholdersIn, readSettings } from '../../core/formats/lakelogic/settings.js';
import { parseRegistry, unparsedRegistry } from '../../core/formats/read-registry.js';
import { placeRemark } from '../../core/model/document.js';
import { groupBy } from '../../core/model/group-by.js';
import type { Registry, RegistryEntry } from '../../core/model/registry.js';
import { listed } from '../../core/model/wording.js';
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
  return registry.entries.every(({ path }) => path !== undefined) ? registry : withFilesByName(registry, files);
}

/** Finds the files of the entries that have no path. */
async function withFilesByName(registry: Registry, files: Files): Promise<Registry> {
  const { file, source } = registry;
  const beneath = (await files.documentsIn(files.beside(file, '.'))).filter(
    (each) => !/\.json$/i.test(each) || parseFileName(each).version !== undefined,
  );
  const byName = groupBy(
    beneath.flatMap((each) => {
      const { table, entity } = parseFileName(each);
      return [...new Set([table, entity])].map((name) => ({ name, each }));
    }),
    ({ name }) => name,
  );
  const findings = [...registry.findings];
  const entries = registry.entries.map((entry): RegistryEntry => {
    if (entry.path) return entry;
    const { entity, layer, at } = entry;
    const version = entry.version?.value;
    const bearers = byName.get(entity?.toLowerCase() ?? '')?.map(({ each }) => each) ?? [];
    const called = filesCalled({ entity, layer, version }, bearers);
    const message = `This could mean any of ${listed(called)}. Give its contract_path.`;
    if (source && called.length > 1)
      findings.push(placeRemark(source, { code: 'missing-key', severity: 'error', message, at }));
    const expected = files.beside(file, `${[layer, entity, version].filter(Boolean).join('_')}.yml`);
    return { ...entry, file: called[0] ?? files.label(expected) };
  });
  return { ...registry, entries, findings };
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
