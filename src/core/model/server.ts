import type { Pointer } from '../diagnostics/position.js';
import type { Stated } from './document.js';

/** How to read files whose bytes do not say it themselves. */
export interface ReadSettings {
  /** `csv`, `tsv`, `json`, `jsonl`, `parquet` or `xlsx`. */
  readonly format?: string | undefined;
  readonly encoding?: string | undefined;
  readonly delimiter?: string | undefined;
  readonly decimalSeparator?: string | undefined;
  readonly thousandsSeparator?: string | undefined;
  /** Texts that stand for null, such as `NA`. */
  readonly nullValues?: readonly string[] | undefined;
  /** Whether spaces around a value are padding. */
  readonly trim?: boolean | undefined;
  readonly sheet?: string | undefined;
}

/** Where data lives: an ODCS server or a FLUID binding. */
export interface Server {
  readonly name: string;
  readonly type: string;
  readonly environment?: string | undefined;
  readonly path?: string | undefined;
  /** Its host, database, table and the like, with variables as they were written. */
  readonly address: Readonly<Record<string, string>>;
  /** What it says of a connection, such as its `host` or `secretRef`, with variables resolved. An unset one throws. */
  setting(key: string, how?: 'as-written'): string | undefined;
  /** Whether a path that is not beside the contract is also sought in the working folder. */
  readonly searchesWorkingFolder: boolean;
  /** Whether the path holds several datasets, each in the files that bear its name. */
  readonly isShared: boolean;
  /** Whether the contract names no place, and this is where such a table goes. */
  readonly isUsual?: boolean | undefined;
  readonly settings: ReadSettings;
  /** Variables that it uses and that have no value. Only a server that is used needs them. */
  readonly unsetVariables: readonly string[];
  readonly at: Pointer;
}

const PLACEHOLDER = /\$?\{(model|object)\}/g;

/** Whether a server's path leaves room for a dataset's name, with `{object}` or `{model}`. */
export function hasPlaceholder(path: string): boolean {
  return path.search(PLACEHOLDER) >= 0;
}

/** A server's path with a dataset's name in that room. */
export function pathFor(path: string, name: string): string {
  return path.replace(PLACEHOLDER, () => name);
}

/** ODCS wants a location to be a URI, in which a space, an accent or the braces of `{object}` are escaped. */
export function escapePath(address: string): string {
  return encodeURI(address);
}

/** A location that is not escaped rightly, as with a bare `%`, was never escaped. */
export function unescapePath(location: string): string {
  try {
    return decodeURI(location);
  } catch {
    return location;
  }
}

/** A place where data is kept or worked on. */
export interface Placement {
  /** As a message names it: `orders in prod`. */
  readonly label: string;
  readonly platform: string | undefined;
  readonly regions: readonly Stated[];
  /** Lake Formation's ways of picking columns, of which each grant or filter may use one. */
  readonly columnPickers: readonly (readonly Stated[])[];
  readonly at: Pointer;
}
