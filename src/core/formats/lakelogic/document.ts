// A LakeLogic contract together with what it inherits.
import type { ContractSource } from '../../model/document.js';
import type { Entry } from '../entry.js';
import { readTableName } from '../read-links.js';
import { readSettings, type Settings } from './settings.js';

export interface Inheriting {
  readonly root: Entry;
  readonly settings: Settings;
  readonly env: string | undefined;
  /** The table's name, which is the contract's id. */
  readonly id: string;
  readonly version: string | undefined;
  readonly layer: string | undefined;
  /** The contract's own entry, else its layer's in the settings, else theirs for all layers. */
  inherited(block: string, ...keys: readonly string[]): Entry;
  /** With placeholders filled in, and then variables. */
  filled(entry: Entry): string | undefined;
}

/** `table:` + "`catalog`.schema.orders" is `orders`. */
export function tableNameIn(reference: string): string {
  return readTableName(reference).table;
}

export function inheriting(root: Entry, source: ContractSource, env: string | undefined): Inheriting {
  const info = root.asWritten().get('info');
  const own = { domain: info.get('domain').text(), system: info.get('system').text() };
  const settings = readSettings(source.settings ?? [], env, own);
  const stem = source.file.replace(/^.*[\\/]/, '').replace(/(_v\d[\d._]*|_active)?(\.olc)?\.\w+$/, '');
  const named = info.get('table_name').text() ?? root.asWritten().get('dataset').text();
  const id = named === undefined ? stem : tableNameIn(settings.fill(named));
  const stated = info.get('target_layer').text() ?? root.asWritten().get('tier').text();
  const layer = (stated && settings.fill(stated)) ?? /^(bronze|silver|gold)_/.exec(id)?.[1];
  return {
    ...{ root, settings, env, id, layer },
    version: info.get('version').text() ?? root.asWritten().get('version').text(),
    inherited(block, ...keys) {
      const above = settings.files.flatMap(({ root: file }) => [file.dig(block, layer ?? ''), file.get(block)]);
      const places = [root.get(block), ...above].map((entry) => entry.dig(...keys));
      return places.find(({ exists }) => exists) ?? root.dig(block, ...keys);
    },
    filled(entry) {
      const written = entry.asWritten().text();
      return written && root.holding(settings.fill(written), entry.at).text();
    },
  };
}
