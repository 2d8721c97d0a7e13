/** The path that stands for standard input. */
export const STDIN = '-';

/** The largest contract that is read. */
export const MAX_TEXT_MEGABYTES = 16;

/** What a search for contracts looks at, and where it does not look. */
export const DOCUMENT_NAME = /\.(ya?ml|json)$/i;
export const PASSED_OVER_FOLDER = /^(\..+|node_modules)$/;

export interface DataFile {
  /** Absolute, or `STDIN`. */
  readonly path: string;
  /** As reports name it. */
  readonly label: string;
  /** Whether a path or glob named it, and not just a folder that holds it. */
  readonly isNamed: boolean;
  /** The `key=value` folders on its path. A null is Hive's default partition. */
  readonly partitions: ReadonlyMap<string, string | null>;
  /**
   * Vouches that each line is a valid JSON object with just these keys, and that a number of over 16 characters is an
   * integer. The file is then read in one pass.
   */
  readonly keys?: readonly string[] | undefined;
}

export interface FoundFiles {
  readonly files: readonly DataFile[];
  /** The labels of files in a folder that do not look like data. */
  readonly skipped: readonly string[];
  /** The folders among them that `apply` writes, whose records say which of their files count. */
  readonly recorded?: readonly string[] | undefined;
}

export interface TextChange {
  readonly path: string;
  /** With its byte order mark. */
  readonly before: string;
  readonly after: string;
}

/** The file system. Relative paths start at the working folder. */
export interface Files {
  /** The absolute path of `relative` as seen from the folder that holds `file`. */
  beside(file: string, relative: string): string;
  /** A path as reports name it. */
  label(path: string): string;
  isSame(path: string, other: string): Promise<boolean>;
  /** Without its byte order mark, unless that is asked for. */
  readText(path: string, options?: { readonly keepsBom: boolean }): Promise<string>;
  /** A text that changes whenever the file does. Undefined where there is no file, or it changed too lately to tell. */
  versionOf(path: string): string | undefined;
  /** The absolute path, with links followed. */
  realPath(path: string): Promise<string>;
  kindOf(path: string): Promise<'file' | 'folder' | undefined>;
  /** The labels of the YAML and JSON files under a folder, in name order. Hidden folders and node_modules are passed over. */
  documentsIn(folder: string): Promise<string[]>;
  /** The way from the folder that holds `file` to `path`, with forward slashes. */
  wayFrom(file: string, path: string): string;
  /**
   * The data at a file, folder or glob, in name order; no files where there is none. `besideFile`
   * makes the path relative to that file's folder. In a folder, `format` picks the files.
   */
  find(
    path: string,
    options: { readonly besideFile?: string | undefined; readonly format?: string | undefined },
  ): Promise<FoundFiles>;
  /** Replaces a file only once all of its new text is written. */
  write(path: string, chunks: AsyncIterable<string> | Iterable<string>): Promise<void>;
  /** Replaces all of these files or none. It rejects with `write-conflict` if one no longer has its earlier text. */
  replaceAll(changes: readonly TextChange[]): Promise<void>;
}
