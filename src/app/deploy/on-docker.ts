// Deploys with Docker Compose.
import { hasCode } from '../../core/diagnostics/errors.js';
import { type Deployer, type Place, program } from './programs.js';

const WHAT = 'Docker with Compose (https://docs.docker.com/compose/install)';

export function onDocker({ stack, folder, seconds, tools }: Place): Deployer {
  const asking = async (): Promise<boolean> =>
    tools.runToEnd(program('docker', WHAT)(['compose', 'version'])).then(
      () => true,
      (error: unknown) => (hasCode(error, 'missing-program', 'runner-failed') ? false : Promise.reject(error)),
    );
  let isPlugin: Promise<boolean> | undefined;
  /** Without a file, Compose finds a project by the labels of what it has made. */
  async function compose(args: string[], env?: Record<string, string>) {
    isPlugin ??= asking();
    const [command, ...first] = (await isPlugin) ? (['docker', 'compose'] as const) : (['docker-compose'] as const);
    return tools.runToEnd(
      program(command, WHAT)([...first, `--project-name=${stack.name}`, ...args], {
        label: 'Compose',
        env: { COMPOSE_FILE: undefined, ...env },
        silenceMilliseconds: (seconds + 60) * 1000,
      }),
    );
  }
  return {
    async apply(secrets) {
      const env = Object.fromEntries(stack.secrets.map(({ name, variable }) => [variable, secrets.get(name) ?? '']));
      const up = ['up', '--detach', '--remove-orphans', '--wait', `--wait-timeout=${seconds}`];
      await compose([`--file=${folder}/compose.yaml`, ...up], env);
    },
    reach: async () => {},
    isThere: async () => (await compose(['ps', '--all', '--quiet'])).output.trim() !== '',
    async remove(withVolumes) {
      await compose(['down', '--remove-orphans', ...(withVolumes ? ['--volumes'] : [])]);
      return [`the Compose project ${stack.name}${withVolumes ? ', with its volumes' : ''}`];
    },
    symptoms: async () => (await compose(['logs', '--no-color', '--tail=10'])).output,
  };
}
