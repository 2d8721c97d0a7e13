// A stack as a Compose file.
import { printYaml } from '../../formats/yaml/print.js';
import { isMapping } from '../../model/document.js';
import { BROKER_PORT, CONNECT_PORT, type Connect, type Container, OUTSIDE_PORT } from './connect.js';
import { firewallScript } from './firewall.js';
import { chartEgress, k3sManifest, k3sScript } from './k3s.js';
import type { Mapping } from './managed.js';
import { AIRBYTE_PORT, type Release } from './release.js';
import type { Stack } from './stack.js';

type Service = Mapping & { readonly ports: readonly string[]; readonly depends_on?: Mapping };

const HARDENED = { cap_drop: ['ALL'], security_opt: ['no-new-privileges:true'] };
const HEALTHY = { condition: 'service_healthy' };
const K3S_HOME = '/var/lib/rancher/k3s';

/** Compose reads `$` in any value as the start of a variable. */
function literal<T>(value: T): T {
  if (typeof value === 'string') return value.split('$').join('$$') as T;
  if (Array.isArray(value)) return value.map(literal) as T;
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, literal(inner)])) as T;
}

const published = (local: number, inner: number): string[] => [`127.0.0.1:${local}:${inner}`];
const healthcheck = (...test: string[]) => ({ test: ['CMD', ...test], interval: '3s', retries: 100 });

/** The only values that Compose is to fill in. */
function secretsBy({ secrets }: Stack, key: 'name' | 'variable'): Mapping {
  return Object.fromEntries(secrets.map((secret) => [secret[key], `\${${secret.variable}}`]));
}

function serviceOf({ image, cpus, mebibytes, env }: Container, secrets: Mapping = {}) {
  return { image, ...HARDENED, cpus, mem_limit: `${mebibytes}m`, environment: { ...literal(env), ...secrets } };
}

function connectServices(stack: Stack, { worker, broker }: Connect): Record<string, Service> {
  const connect = { ...serviceOf(worker, secretsBy(stack, 'name')), ports: published(stack.localPort, CONNECT_PORT) };
  if (!broker) return { connect };
  return {
    kafka: {
      ...serviceOf(broker),
      ports: published(broker.localPort, OUTSIDE_PORT),
      volumes: ['data:/var/lib/kafka/data'],
      healthcheck: healthcheck('bash', '-c', `: < /dev/tcp/127.0.0.1/${BROKER_PORT}`),
    },
    connect: { ...connect, depends_on: { kafka: HEALTHY } },
  };
}

function clusterService(stack: Stack, release: Release): Service {
  return {
    image: stack.k3s,
    privileged: true,
    tmpfs: ['/run', '/var/run'],
    entrypoint: literal(['/bin/sh', '-c', k3sScript(stack)]),
    environment: {
      MANIFESTS: `${K3S_HOME}/server/manifests`,
      MANIFEST: literal(k3sManifest(stack, release)),
      ...secretsBy(stack, 'variable'),
    },
    ports: published(stack.localPort, AIRBYTE_PORT),
    // A node that comes back without its password is not let in.
    volumes: [`data:${K3S_HOME}`, 'node:/etc/rancher/node'],
  };
}

/** The services join the firewall's network stack, and start only when its rules stand. */
function behindFirewall({ firewall, egress = [], engine }: Stack, services: Record<string, Service>): Mapping {
  const script =
    engine.is === 'connect'
      ? firewallScript(egress, 'output')
      : firewallScript([...egress, ...chartEgress(engine)], 'forward');
  const guarded = Object.entries(services).map(([name, { ports: _, depends_on, ...service }]) => [
    name,
    {
      ...service,
      network_mode: 'service:firewall',
      depends_on: { ...depends_on, firewall: { ...HEALTHY, restart: true } },
    },
  ]);
  return {
    firewall: {
      image: firewall,
      ...HARDENED,
      cap_add: ['NET_ADMIN'],
      init: true,
      tmpfs: ['/run'],
      entrypoint: literal(['/bin/sh', '-c', script]),
      environment: { READY: '/run/ready' },
      healthcheck: healthcheck('test', '-f', '/run/ready'),
      ports: Object.values(services).flatMap(({ ports }) => ports),
    },
    ...Object.fromEntries(guarded),
  };
}

export function composeFile(stack: Stack): string {
  const { name, engine, secrets, firewall } = stack;
  const own = engine.is === 'connect' ? connectServices(stack, engine) : { k3s: clusterService(stack, engine) };
  const services = Object.entries(firewall ? behindFirewall(stack, own) : own);
  return printYaml({
    name,
    'x-secrets': literal(Object.fromEntries(secrets.map(({ variable, ref }) => [variable, ref]))),
    services: Object.fromEntries(
      services.map(([key, service]) => [key, { ...(service as Mapping), restart: 'unless-stopped' }]),
    ),
    volumes: engine.is === 'release' ? { data: {}, node: {} } : engine.broker && { data: {} },
  });
}
