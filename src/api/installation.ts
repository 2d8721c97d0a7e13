/** What is installed around the product. Looking contacts nothing. */
export interface Installation {
  /** Whether the product is among npm's global packages, where its optional ones then have to be too. */
  readonly isGlobal: boolean;
  hasPackage(name: string): boolean;
  /** Undefined if the program is not on the PATH, or does not run. */
  programVersion(name: string): Promise<string | undefined>;
  /** The pyiceberg of the Python that would be run, if it has one with pyarrow, and the command that installs them. */
  pyiceberg(): Promise<{ readonly version: string | undefined; readonly command: string }>;
  /** The command that installs a program on this system. */
  programCommand(name: string): string;
}
