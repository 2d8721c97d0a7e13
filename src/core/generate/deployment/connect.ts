// A worker of Kafka Connect, and the broker that it keeps its topics on.
import { isMapping } from '../../model/document.js';
import { type Managed, type Mapping, mappingAt, refuseKey } from './managed.js';

/** Kafka Connect with Debezium's connectors. */
const CONNECT_IMAGE = 'quay.io/debezium/connect:3.7.1.Final';
const KAFKA_IMAGE = 'docker.io/apache/kafka:4.3.1';
const SIZES = {
  small: { cpus: 1, memory: '1536Mi', storage: '10Gi' },
  medium: { cpus: 2, memory: '4Gi', storage: '50Gi' },
  large: { cpus: 4, memory: '8Gi', storage: '200Gi' },
};

export const CONNECT_PORT = 8083;
export const BROKER_PORT = 9092;
/** The broker's second listener, for clients that come through a port of their own machine. */
export const OUTSIDE_PORT = 9094;

export interface Container {
  readonly image: string;
  readonly cpus: number;
  readonly mebibytes: number;
  readonly env: Readonly<Record<string, string>>;
}

export interface Connect {
  readonly is: 'connect';
  readonly worker: Container;
  /** Undefined where the contract names brokers of its own. */
  readonly broker:
    | (Container & { readonly storage: string; readonly host: string; readonly localPort: number })
    | undefined;
}

function mebibytesOf(written: unknown, key: string): number {
  const [, amount, unit] = /^([1-9]\d{0,6})(Mi|Gi)$/.exec(String(written)) ?? [];
  if (amount === undefined) refuseKey(`values_overlay.${key}`, 'is not a size such as 512Mi or 4Gi.');
  return Number(amount) * (unit === 'Gi' ? 1024 : 1);
}

function containerOf(part: string, image: string, { overlay, profile = 'small' }: Managed): Container {
  const stated: Mapping = { image, env: {}, ...SIZES[profile], ...mappingAt(overlay, part) };
  const cpus = Number(stated.cpus);
  if (!(cpus >= 0.01 && cpus <= 1024)) refuseKey(`values_overlay.${part}.cpus`, 'is not a number of cores.');
  if (!isMapping(stated.env)) refuseKey(`values_overlay.${part}.env`, 'must map names to values.');
  const env = Object.entries(stated.env).map(([name, value]) => {
    if (!/^[A-Za-z_][\w.-]*$/.test(name) || typeof value === 'object')
      refuseKey(`values_overlay.${part}.env`, `must map names to single values, and ${JSON.stringify(name)} does not.`);
    return [name, String(value)];
  });
  const mebibytes = mebibytesOf(stated.memory, `${part}.memory`);
  return { image: String(stated.image), cpus, mebibytes, env: Object.fromEntries(env) };
}

const heapOf = ({ mebibytes }: Container): string => `-Xmx${Math.ceil(mebibytes * 0.6)}m`;

function brokerOf(managed: Managed, host: string, port: number): Connect['broker'] {
  const container = containerOf('kafka', KAFKA_IMAGE, managed);
  const { storage = SIZES[managed.profile ?? 'small'].storage, port: stated = port } = mappingAt(
    managed.overlay,
    'kafka',
  );
  const localPort = Number(stated);
  if (!Number.isInteger(localPort) || localPort < 1 || localPort > 65_535)
    refuseKey('values_overlay.kafka.port', 'is not a port.');
  const env = {
    KAFKA_NODE_ID: '1',
    KAFKA_PROCESS_ROLES: 'broker,controller',
    KAFKA_CONTROLLER_QUORUM_VOTERS: '1@localhost:9093',
    KAFKA_CONTROLLER_LISTENER_NAMES: 'CONTROLLER',
    KAFKA_LISTENERS: `INSIDE://:${BROKER_PORT},CONTROLLER://localhost:9093,OUTSIDE://:${OUTSIDE_PORT}`,
    KAFKA_ADVERTISED_LISTENERS: `INSIDE://${host}:${BROKER_PORT},OUTSIDE://127.0.0.1:${localPort}`,
    KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: 'INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,OUTSIDE:PLAINTEXT',
    KAFKA_INTER_BROKER_LISTENER_NAME: 'INSIDE',
    // Below the volume's top, where Kafka would take lost+found for a partition.
    KAFKA_LOG_DIRS: '/var/lib/kafka/data/topics',
    KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: '1',
    KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: '1',
    KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: '1',
    KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: '0',
    KAFKA_HEAP_OPTS: heapOf(container),
    ...container.env,
  };
  return { ...container, env, host, localPort, storage: `${mebibytesOf(storage, 'kafka.storage')}Mi` };
}

export interface KafkaNeeds {
  /** The brokers that the contract names. */
  readonly brokers: string | undefined;
  readonly isExactlyOnce: boolean;
}

/** `port` is where this machine reaches the broker. */
export function connectOf(
  name: string,
  managed: Managed,
  port: number,
  { brokers, isExactlyOnce }: KafkaNeeds,
): Connect {
  // Behind Compose's firewall all containers have one network stack.
  const host = managed.target === 'docker' && managed.egress ? 'localhost' : 'kafka';
  const worker = containerOf('connect', CONNECT_IMAGE, managed);
  const secrets = managed.secrets.map((secret) => secret.name);
  const env = {
    BOOTSTRAP_SERVERS: brokers ?? `${host}:${BROKER_PORT}`,
    GROUP_ID: name,
    ADVERTISED_HOST_NAME: 'localhost',
    OFFSET_FLUSH_INTERVAL_MS: '1000',
    HEAP_OPTS: heapOf(worker),
    // The only worker need not wait for the one that it replaces.
    CONNECT_SCHEDULED_REBALANCE_MAX_DELAY_MS: '0',
    ...(isExactlyOnce && { CONNECT_EXACTLY_ONCE_SOURCE_SUPPORT: 'enabled' }),
    ...Object.fromEntries(
      ['CONFIG', 'OFFSET', 'STATUS'].flatMap((kind) => [
        [`${kind}_STORAGE_TOPIC`, `${name}-${kind.toLowerCase()}`],
        // The brokers' own default.
        [`CONNECT_${kind}_STORAGE_REPLICATION_FACTOR`, '-1'],
      ]),
    ),
    ...(secrets.length > 0 && {
      CONNECT_CONFIG_PROVIDERS: 'env',
      CONNECT_CONFIG_PROVIDERS_ENV_CLASS: 'org.apache.kafka.common.config.provider.EnvVarConfigProvider',
      CONNECT_CONFIG_PROVIDERS_ENV_PARAM_ALLOWLIST_PATTERN: secrets.join('|').replaceAll('.', '[.]'),
      // The image logs each setting that is not listed here.
      SENSITIVE_PROPERTIES: secrets.join(','),
    }),
    ...worker.env,
  };
  return {
    is: 'connect',
    worker: { ...worker, env: Object.fromEntries(Object.entries(env).filter(([key]) => !secrets.includes(key))) },
    broker: brokers === undefined ? brokerOf(managed, host, port) : undefined,
  };
}
