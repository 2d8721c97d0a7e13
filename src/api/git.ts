export interface CommittedFile {
  /** Where it would lie in the working tree. */
  readonly path: string;
  /** Undefined for what is too large to be a contract. */
  readonly text: string | undefined;
}

/** A repository, which is only ever read. */
export interface Git {
  readonly root: string;
  /** The commit that is checked out, if there is one yet, and the address of `origin` or the first remote, without credentials. */
  head(): Promise<{ readonly commit: string | undefined; readonly repository: string | null }>;
  /** The address or name that commits would bear. */
  user(): Promise<string | undefined>;
  /** The YAML and JSON files at or under a path of the working tree, as they were at a revision. With `names`, only those so called, in any folder. */
  documentsAt(revision: string, path: string, names?: readonly string[]): Promise<CommittedFile[]>;
}
