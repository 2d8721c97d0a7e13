// Deploys to the current context of Kubernetes, with Helm or through OpenTofu or Terraform.
import { FluidError } from '../../core/diagnostics/errors.js';
import { CONNECT_PORT, OUTSIDE_PORT } from '../../core/generate/deployment/connect.js';
import { ENGINE_VALUES } from '../../core/generate/deployment/files.js';
import { AIRBYTE_PORT } from '../../core/generate/deployment/release.js';
import { SECRET_NAME } from '../../core/model/deployment.js';
import { chartArguments, type Deployer, helm, kubectl, type Place, program } from './programs.js';

/** What installs the charts. */
interface Installer {
  install(secretsVersion: string): Promise<void>;
  uninstall(): Promise<void>;
}

function byHelm({ stack: { name, engine }, folder, seconds, tools }: Place): Installer {
  const flags = [`--namespace=${name}`, '--wait', `--timeout=${seconds}s`];
  const run = (args: string[], rest = {}) => tools.runToEnd(helm([...args, ...flags], rest), { logsOutput: true });
  return {
    // The policies stand before the engine's first pod does.
    async install(version) {
      await run(['upgrade', '--install', 'fluid', folder, `--set-string=secretsVersion=${version}`], { folder });
      if (engine.is === 'release')
        await run(['upgrade', '--install', ...chartArguments(engine), `--values=${ENGINE_VALUES}`], { folder });
    },
    async uninstall() {
      for (const release of [...(engine.is === 'release' ? [engine.name] : []), 'fluid'])
        await run(['uninstall', release, '--ignore-not-found']);
    },
  };
}

function byTofu({ stack, folder, seconds, tools, services }: Place): Installer {
  const tofu =
    stack.target === 'terraform'
      ? program('terraform', 'Terraform (https://developer.hashicorp.com/terraform/install)')
      : program('tofu', 'OpenTofu (https://opentofu.org/docs/intro/install)');
  // It must be the cluster that kubectl talks to.
  const configs = tools.variable('KUBECONFIG')?.split(/;|:(?!\\)/);
  const env = { TF_VAR_timeout_seconds: String(seconds), TF_VAR_kubeconfig: configs && JSON.stringify(configs) };
  async function run(command: string, ...args: string[]): Promise<void> {
    for (const each of [['init'], [command, '-auto-approve', ...args]])
      await tools.runToEnd(tofu([...each, '-input=false', '-no-color'], { folder, env }), { logsOutput: true });
  }
  return {
    install: (version) => run('apply', `-var=secrets_version=${version}`),
    async uninstall() {
      if (await services.files.kindOf(`${folder}/main.tf`)) await run('destroy');
    },
  };
}

export function onCluster(place: Place): Deployer {
  const { stack, seconds, tools } = place;
  const { name, engine } = stack;
  const installer = stack.target === 'kubernetes' ? byHelm(place) : byTofu(place);
  const within = (args: string[], input?: string) =>
    kubectl([`--namespace=${name}`, ...args], { input, silenceMilliseconds: (seconds + 60) * 1000 });
  const ask = async (...args: string[]): Promise<string> => (await tools.runToEnd(within(args))).output.trim();
  const hasRelease = async (): Promise<boolean> =>
    (await ask('get', 'secrets', '--selector=owner=helm', '--output=name')) !== '';

  /** Applied on the server, an object is not copied into an annotation. Gives its version. */
  async function put(kind: string, metadata: object, rest = {}): Promise<string> {
    const args = ['apply', '--server-side', '--filename=-', '--output=jsonpath={.metadata.resourceVersion}'];
    const { output } = await tools.runToEnd(
      within(args, JSON.stringify({ apiVersion: 'v1', kind, metadata, ...rest })),
    );
    return output.replace(/\W/g, '');
  }

  function forward(service: string, local: number, inner: number): Promise<void> {
    const args = [`--namespace=${name}`, 'port-forward', '--address=127.0.0.1', service, `${local}:${inner}`];
    return new Promise((resolve, reject) => {
      const running = tools.runProgram(kubectl(args), async ({ output, failure }) => {
        for await (const lines of output) if (lines.includes('Forwarding from')) resolve();
        throw failure(`did not forward a port to ${service}.`);
      });
      running.catch(reject);
    });
  }

  return {
    async apply(secrets) {
      const data = [...secrets].map(([key, value]) => [key, Buffer.from(value).toString('base64')] as const);
      for (const [, encoded] of data) tools.conceal(encoded);
      await put('Namespace', { name, labels: { 'app.kubernetes.io/managed-by': 'fluid' } });
      await installer.install(await put('Secret', { name: SECRET_NAME }, { data: Object.fromEntries(data) }));
    },
    async reach() {
      if (stack.serverUrl === undefined)
        await (engine.is === 'connect'
          ? forward('service/connect', stack.localPort, CONNECT_PORT)
          : forward('service/airbyte-airbyte-server-svc', stack.localPort, AIRBYTE_PORT));
      if (engine.is === 'connect' && engine.broker) await forward('pod/kafka-0', engine.broker.localPort, OUTSIDE_PORT);
    },
    isThere: hasRelease,
    async remove(withVolumes) {
      await installer.uninstall();
      if (await hasRelease())
        throw new FluidError(
          'runner-failed',
          `The namespace ${name} still has a release of Helm, which ${place.folder} does not know of. Tear it down where it was applied.`,
        );
      if (withVolumes) await ask('delete', 'namespace', name, '--ignore-not-found');
      else {
        // Helm leaves what a chart's hooks have made, such as Airbyte's database.
        await ask('delete', 'statefulsets,deployments,jobs,pods', '--all');
        await ask('delete', 'secret', SECRET_NAME, '--ignore-not-found');
      }
      return [withVolumes ? `the namespace ${name}, with its volumes` : `the deployment in the namespace ${name}`];
    },
    symptoms: () => ask('get', 'pods'),
  };
}
