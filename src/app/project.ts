// The repository around a contract: its root and its `fluid.config.yaml`.
import type { Files } from '../api/files.js';
import { readConfig } from '../core/formats/read-config.js';
import { LINT_RULES } from '../core/lint/lint.js';
import { type Config, NO_CONFIG } from '../core/model/config.js';

export const CONFIG_NAME = 'fluid.config.yaml';

export interface Project {
  /** Where `fluid.config.yaml` is or would be. Outside a repository, and without that file, there is no such place. */
  readonly file: string | undefined;
  readonly config: Config;
}

export interface Projects {
  ofFile(file: string): Promise<Project>;
  ofFolder(folder: string): Promise<Project>;
}

/** A file's project is at the nearest `fluid.config.yaml` above it, up to the Git root. `named` overrides that. */
export function createProjects(files: Files, named?: string): Projects {
  const known = new Map<string, Promise<Project>>();
  const ruleIds = LINT_RULES.map(({ id }) => id);
  const read = async (file: string): Promise<Project> => ({
    file,
    config: readConfig(await files.readText(file), files.label(file), ruleIds),
  });

  async function seek(file: string): Promise<Project> {
    if (named !== undefined || (await files.kindOf(file))) return read(file);
    if (await files.kindOf(files.beside(file, '.git'))) return { file, config: NO_CONFIG };
    const above = files.beside(file, `../${CONFIG_NAME}`);
    return above === file ? { file: undefined, config: NO_CONFIG } : at(above);
  }

  function at(file: string): Promise<Project> {
    const project = known.get(file) ?? seek(file);
    known.set(file, project);
    return project;
  }

  const ofFile = (file: string): Promise<Project> => at(named ?? files.beside(file, CONFIG_NAME));
  return { ofFile, ofFolder: (folder) => ofFile(`${folder}/${CONFIG_NAME}`) };
}

export function isExcluded(path: string, { file, config }: Project, files: Files): boolean {
  if (file === undefined || config.exclude.length === 0) return false;
  const way = `${files.wayFrom(file, path)}/`;
  return config.exclude.some((each) => way.startsWith(`${files.wayFrom(file, files.beside(file, each))}/`));
}
