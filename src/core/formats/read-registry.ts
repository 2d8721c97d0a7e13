// Reads `_registry.yaml`, and LakeLogic's `_system.yaml`, whose list of contracts is a registry too.
import { closest } from '../diagnostics/closest.js';
import { InvalidContractError } from '../diagnostics/errors.js';
import type { Finding, Remark } from '../diagnostics/finding.js';
import { type ContractSource, placeRemark, type Stated } from '../model/document.js';
import type { Registry, RegistryEntry } from '../model/registry.js';
import { Entry } from './entry.js';
import { parseSource } from './yaml/parse.js';

export const REGISTRY_NAMES = ['_registry.yaml', '_registry.yml', '_system.yaml', '_system.yml'] as const;
export const isRegistryFile = (file: string): boolean => /(^|[\\/])_(registry|system)\.ya?ml$/.test(file);

/** The keys under which a registry lists its entries. */
export const ENTRY_LISTS = ['entries', 'contracts'] as const;

export const NO_ENTRIES = 'entries: []';

const ENTRY_KEYS = ['entity', 'layer', 'active_version', 'contract_path', 'path', 'contracts', 'enabled', 'depends_on'];

export interface RegistryReading {
  /** Turns a path from the registry's folder into the name of a file. */
  locate(path: string): string;
  /** Fills the placeholders of a path. */
  fill(path: string): string;
}

export function unparsedRegistry(file: string, findings: readonly Finding[]): Registry {
  return { file, source: undefined, domain: undefined, entries: [], externalSources: [], findings };
}

/** What is wrong with the text, or with the settings that fill its paths, is among the result's findings. */
export function parseRegistry(text: string, file: string, reading: RegistryReading): Registry {
  try {
    return registryIn(parseSource(text, file), reading);
  } catch (error) {
    if (!(error instanceof InvalidContractError)) throw error;
    return unparsedRegistry(file, error.findings);
  }
}

function registryIn(source: ContractSource, reading: RegistryReading): Registry {
  const { file } = source;
  const remarks = new Map<string, Remark>();
  const root = new Entry(source.document, [], { remarks });
  if (!/_system\.ya?ml$/.test(file) && !ENTRY_LISTS.some((key) => root.keys().includes(key)))
    root.report('missing-key', 'entries is missing. A registry with none says "entries: []".');
  return {
    file,
    source,
    domain: root.asWritten().get('domain').text(),
    entries: ENTRY_LISTS.flatMap((key) => root.get(key).items()).flatMap((item) => readEntries(item, reading)),
    externalSources: root
      .asWritten()
      .get('external_sources')
      .pluck('name')
      .map(({ value }) => value),
    findings: [...remarks.values()].map((remark) => placeRemark(source, remark)),
  };
}

/** An item is one entry or, with `contracts: {bronze: …, silver: …}`, one for each layer. */
function readEntries(item: Entry, { locate, fill }: RegistryReading): RegistryEntry[] {
  for (const key of item.keys().filter((each) => !ENTRY_KEYS.includes(each))) {
    // Teams add keys of their own, but a slip such as `enable: false` would leave a contract running.
    const meant = closest(key, ENTRY_KEYS);
    if (meant && !item.get(meant).exists)
      item.get(key).report('unknown-key', `An entry has no key "${key}". Did you mean "${meant}"?`);
  }
  const shared = {
    entity: item.get('entity').text(),
    version: item.get('active_version').stated(),
    enabled: item.get('enabled').flag() ?? true,
    dependsOn: item.get('depends_on').allStated(),
    at: item.at,
  };
  const entryOf = (layer: string | undefined, written: Stated | undefined): RegistryEntry => {
    const versioned = written?.value.replaceAll('{active_version}', (whole) => shared.version?.value ?? whole);
    const path = written && { value: fill(versioned ?? '').replaceAll('\\', '/'), at: written.at };
    return { ...shared, layer: layer?.toLowerCase(), path, file: path && locate(path.value) };
  };
  const byLayer = item.get('contracts');
  if (byLayer.exists) return byLayer.keys().map((layer) => entryOf(layer, byLayer.get(layer).stated()));
  const path = item.get('contract_path').stated() ?? item.get('path').stated();
  if (path !== undefined || shared.entity !== undefined) return [entryOf(item.get('layer').text(), path)];
  if (item.isMapping || !item.exists) item.report('missing-key', 'This entry has neither contract_path nor entity.');
  return [];
}

/** A placeholder, an anchor, an alias or an escape may stand for any word. */
const INDIRECT = /\{\w+\}|[&*\\]/;

/**
 * The text without the entries that cannot hold a word, since parsing a thousand takes longer than `resolve` may.
 * Lines keep their numbers. Only the items of a block list at the top level are taken out.
 */
export function abridgeRegistry(text: string, mentions: (text: string) => boolean): string {
  const matters = (part: string): boolean => mentions(part) || INDIRECT.test(part);
  if (!matters(text) && /^(entries|contracts):/m.test(text)) return NO_ENTRIES;
  const indent = /^(?:entries|contracts):[ \t]*(?:#.*)?\r?\n(?:[ \t]*(?:#.*)?\r?\n)*( *)- /m.exec(text);
  if (indent === null) return text;
  const start = indent.index + indent[0].length - `${indent[1]}- `.length;
  const end = start + (/^(?!- )[^\s#]/m.exec(text.slice(start))?.index ?? text.length);
  const items = text.slice(start, end).split(new RegExp(`^(?=${indent[1]}- )`, 'm'));
  const kept = items.map((item) => (matters(item) ? item : item.replace(/.+/g, '')));
  return text.slice(0, start) + kept.join('') + text.slice(end);
}
