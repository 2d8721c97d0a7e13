// What a LakeLogic contract inherits from the `_system.yaml` and `_domain.yaml` above it.
import type { SettingsFile } from '../../model/document.js';
import { remember } from '../../model/remember.js';
import { Entry } from '../entry.js';
import { parseSource } from '../yaml/parse.js';

export const SETTINGS_NAMES = ['_system.yaml', '_system.yml', '_domain.yaml', '_domain.yml'];

/** `${NAME}` is a variable, and `{{…}}` a template's. */
const PLACEHOLDER = /(?<![${])\{([a-z_][a-z\d_]*)\}/g;
const USUAL = { bronze_layer: 'bronze', silver_layer: 'silver', gold_layer: 'gold' };
const MOST_FILLINGS = 8;
const LONGEST_FILLED = 4096;

export interface Settings {
  /** The nearest first. */
  readonly files: readonly { readonly name: string; readonly root: Entry }[];
  /** The way from the contract's folder to that of the nearest, or `.`. */
  readonly home: string;
  readonly environments: readonly string[];
  /** A placeholder that has no value stays as it is. */
  fill(text: string): string;
}

const rootOf = remember(({ text, file }: SettingsFile) => new Entry(parseSource(text, file).document, []));

/** A system's tables have one root, however deep their contracts lie. */
const isBesideItsFile = (name: string, value: string): boolean =>
  /^\.\.?\//.test(value) || (name === 'data_root' && /^\w[^:]*$/.test(value));

export const placeholdersIn = (text: string): string[] => [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);

/** An environment's values win over `storage`, and that over the file's own. `own` are the contract's, which count last. */
export function readSettings(
  given: readonly SettingsFile[],
  env: string | undefined,
  own: Readonly<Record<string, string | undefined>> = {},
): Settings {
  const files = given.map((each) => ({ name: each.file.replace(/^.*[\\/]/, ''), way: each.way, root: rootOf(each) }));
  const holders = [
    ...files.flatMap(({ root, way }) => (env === undefined ? [] : [{ way, entry: root.dig('environments', env) }])),
    ...files.flatMap(({ root, way }) => [root.get('storage'), root].map((entry) => ({ way, entry }))),
  ];
  const last: Readonly<Record<string, string | undefined>> = { ...USUAL, env, ...own };
  function settingOf(name: string): string | undefined {
    for (const { way, entry } of holders) {
      const value = entry.get(name).text();
      if (value !== undefined)
        return isBesideItsFile(name, value) && way !== '.' ? `${way}/${value.replace(/^\.\//, '')}` : value;
    }
    return Object.hasOwn(last, name) ? last[name] : undefined;
  }
  function fill(text: string): string {
    let filled = text;
    for (let round = 0; round < MOST_FILLINGS && filled.includes('{') && filled.length < LONGEST_FILLED; round++)
      filled = filled.replace(PLACEHOLDER, (written, name: string) => settingOf(name) ?? written);
    return filled;
  }
  const environments = [...new Set(files.flatMap(({ root }) => root.get('environments').keys()))];
  return { files, home: files[0]?.way ?? '.', environments, fill };
}
