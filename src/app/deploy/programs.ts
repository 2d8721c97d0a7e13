// The user's own tools, which apply a deployment.
import type { Program, Tools } from '../../api/tools.js';
import type { Release } from '../../core/generate/deployment/release.js';
import type { Stack } from '../../core/generate/deployment/stack.js';
import type { Services } from '../services.js';

export interface Place {
  readonly stack: Stack;
  /** Where its files are written. */
  readonly folder: string;
  /** How long a server may take to come up. */
  readonly seconds: number;
  readonly tools: Tools;
  readonly services: Services;
}

export interface Deployer {
  /** Makes what runs match the files. `secrets` has the value of each by its name. */
  apply(secrets: ReadonlyMap<string, string>): Promise<void>;
  /** Opens the stack's local ports, for as long as the tools last. */
  reach(): Promise<void>;
  isThere(): Promise<boolean>;
  /** Names what it has removed. */
  remove(withVolumes: boolean): Promise<string[]>;
  /** What may tell why the server does not answer. */
  symptoms(): Promise<string>;
}

type Rest = Omit<Program, 'command' | 'args'>;

const QUIET = { CHECKPOINT_DISABLE: '1', DO_NOT_TRACK: '1', TF_IN_AUTOMATION: '1' };

export function program(command: string, what: string): (args: readonly string[], rest?: Rest) => Program {
  const remedy = `Install ${what}, or run the server yourself with the mode bring-your-own.`;
  return (args, rest) => ({ command, args, remedy, ...rest, env: { ...QUIET, ...rest?.env } });
}

export const helm = program('helm', 'Helm (https://helm.sh/docs/intro/install)');
export const kubectl = program('kubectl', 'kubectl (https://kubernetes.io/docs/tasks/tools)');

export function chartArguments({ name, chart, repo, version }: Release): string[] {
  return [name, chart, ...(repo ? [`--repo=${repo}`] : []), ...(version ? [`--version=${version}`] : [])];
}
