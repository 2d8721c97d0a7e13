// All that is deployed for one build, before it is put into any tool's words.
import { FluidError } from '../../diagnostics/errors.js';
import { isLoopback } from '../../model/address.js';
import { parseImage } from '../../model/image.js';
import { type Connect, connectOf, type KafkaNeeds } from './connect.js';
import { type Managed, mappingAt, readManaged, refuseKey } from './managed.js';
import { type Release, releaseOf } from './release.js';

/** Alpine with nftables. */
const FIREWALL_IMAGE = 'docker.io/rancher/klipper-lb:v0.4.13';
const K3S_IMAGE = 'docker.io/rancher/k3s:v1.34.4-k3s1';
const HEALTH: Readonly<Record<string, string>> = {
  airbyte: '/api/v1/health',
  'kafka-connect': '/connectors',
  debezium: '/connectors',
};

export interface Stack extends Managed {
  /** Of the Compose project or the namespace. */
  readonly name: string;
  readonly engine: Connect | Release;
  /** The images that only Compose needs. */
  readonly firewall: string | undefined;
  readonly k3s: string | undefined;
  /** The contract's `server_url`. */
  readonly serverUrl: string | undefined;
  /** Where this machine reaches the server, if the contract names no address. */
  readonly localPort: number;
  /** The path that answers once the server is ready. */
  readonly health: string;
}

export interface Subject extends KafkaNeeds {
  readonly product: string;
  readonly build: string;
  readonly environment: string | undefined;
  readonly engine: string;
  /** The block that bears the engine's name. */
  readonly options: unknown;
  locate(path: string): string;
  sha256(text: string): string;
}

function serverUrlOf(options: unknown): URL | undefined {
  const { server_url: written } = mappingAt(options, 'deployment');
  if (written === undefined) return undefined;
  const url = URL.canParse(String(written)) ? new URL(String(written)) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new FluidError('invalid-contract', 'deployment.server_url must be an HTTP address, without a login.');
  return url;
}

export function stackOf(subject: Subject): Stack {
  const { product, build, environment, engine, options } = subject;
  const managed = readManaged(options);
  const hash = subject.sha256(JSON.stringify([product, environment ?? '', build]));
  const words = ['fluid', product, environment ?? '', build].join('-').toLowerCase();
  const name = `${words.replace(/[^a-z\d]+/g, '-').slice(0, 40)}-${hash.slice(0, 8)}`.replace('--', '-');
  // Below the ports that a system hands out by itself.
  const usualPort = 20_000 + 2 * (Number.parseInt(hash.slice(8, 16), 16) % 5000);
  const address = serverUrlOf(options);
  const serverUrl = address?.href.replace(/\/+$/, '');
  const localPort = (address && isLoopback(address.hostname) && Number(address.port)) || usualPort;
  const isDocker = managed.target === 'docker';
  const isConnect = ['kafka-connect', 'debezium'].includes(engine) && (isDocker || !managed.chart);
  if (!isConnect && engine !== 'airbyte' && (isDocker || !managed.chart))
    refuseKey('chart', `and a target other than docker are needed, since ${engine} has no server of its own.`);
  const imageOf = (part: string, usual: string): string => String(mappingAt(managed.overlay, part).image ?? usual);
  const stack: Stack = {
    ...managed,
    name,
    engine: isConnect
      ? connectOf(name, managed, usualPort + 1, subject)
      : releaseOf({ ...subject, name, url: serverUrl ?? `http://127.0.0.1:${localPort}` }, managed),
    firewall: isDocker && managed.egress ? imageOf('firewall', FIREWALL_IMAGE) : undefined,
    k3s: isDocker && !isConnect ? imageOf('k3s', K3S_IMAGE) : undefined,
    serverUrl,
    localPort,
    health: HEALTH[engine] ?? '/',
  };
  if (stack.k3s && stack.engine.is === 'release' && stack.engine.version === undefined)
    refuseKey('chart', 'must be in a repository for the target docker.');
  for (const image of imagesOf(stack)) parseImage(image);
  return stack;
}

/** Those that our own files name. A chart of others names its own. */
export function imagesOf({ engine, firewall, k3s }: Stack): string[] {
  const ofEngine = engine.is === 'connect' ? [engine.worker.image, engine.broker?.image] : [];
  return [...new Set([...ofEngine, firewall, k3s].filter((image) => image !== undefined))];
}

export function withImages(stack: Stack, pinned: ReadonlyMap<string, string>): Stack {
  const { engine, firewall, k3s } = stack;
  const pin = (image: string): string => pinned.get(image) ?? image;
  const within = <Part extends { image: string }>(part: Part): Part => ({ ...part, image: pin(part.image) });
  return {
    ...stack,
    engine:
      engine.is === 'connect'
        ? { ...engine, worker: within(engine.worker), broker: engine.broker && within(engine.broker) }
        : engine,
    firewall: firewall && pin(firewall),
    k3s: k3s && pin(k3s),
  };
}
