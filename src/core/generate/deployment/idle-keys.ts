// The keys of `deployment` that are not acted on, or not in full. Each is named from the engine's block.
import { isMapping } from '../../model/document.js';
import type { Unenforced } from '../../model/recipe.js';
import { mappingAt } from './managed.js';
import type { Stack } from './stack.js';

const OF_CONTAINER = ['image', 'cpus', 'memory', 'env'];

export function idleOfMode(mode: string, options: unknown): Unenforced[] {
  const deployment = mappingAt(options, 'deployment');
  const idle = { embedded: ['server_url', 'auth', 'managed'], 'bring-your-own': ['managed'] }[mode] ?? [];
  const ofAuth = mode === 'embedded' ? [] : Object.keys(mappingAt(deployment, 'auth'));
  return [
    ...idle
      .filter((key) => deployment[key] !== undefined)
      .map((key) => ({ key: `deployment.${key}`, reason: `The mode is ${mode}.` })),
    ...ofAuth
      .filter((key) => key !== 'secretRef')
      .map((key) => ({ key: `deployment.auth.${key}`, reason: 'The server is entered by auth.secretRef alone.' })),
  ];
}

/** The parts of `values_overlay` that are ours to read, with their keys. */
function partsOf({ engine, firewall, k3s, target }: Stack): Map<string, readonly string[]> {
  const parts = new Map<string, readonly string[]>();
  if (engine.is === 'connect') parts.set('connect', OF_CONTAINER);
  if (engine.is === 'connect' && engine.broker)
    parts.set('kafka', [...OF_CONTAINER, 'port', ...(target === 'docker' ? [] : ['storage'])]);
  if (firewall) parts.set('firewall', ['image']);
  if (k3s) parts.set('k3s', ['image']);
  return parts;
}

function* idleOfOverlay(stack: Stack): Iterable<Unenforced> {
  const parts = partsOf(stack);
  const known = [...parts].flatMap(([part, keys]) => keys.map((key) => `${part}.${key}`));
  const reason = `This deployment takes ${known.join(', ')}.`;
  for (const [part, value] of Object.entries(stack.overlay)) {
    const isOfChart = stack.engine.is === 'release' && !(stack.k3s && ['firewall', 'k3s'].includes(part));
    if (isOfChart) continue;
    const keys = parts.has(part) && isMapping(value) ? Object.keys(value).map((key) => `${part}.${key}`) : [part];
    for (const key of keys) if (!known.includes(key)) yield { key: `values_overlay.${key}`, reason };
  }
}

function* idleOfManaged(stack: Stack): Iterable<Unenforced> {
  const { engine, chart, profile, target, egress = [] } = stack;
  if (chart && engine.is === 'connect') yield { key: 'chart', reason: 'Compose runs Kafka Connect without a chart.' };
  for (const key of Object.keys(engine.is === 'release' ? (chart ?? {}) : {}))
    if (!['repo', 'name', 'version'].includes(key))
      yield { key: `chart.${key}`, reason: 'A chart is found by its repo, name and version.' };
  if (profile && engine.is === 'release' && engine.name !== 'airbyte')
    yield { key: 'profile', reason: "This chart's values are not known. Give its sizes in values_overlay." };
  yield* idleOfOverlay(stack);
  for (const [index, entry] of egress.entries()) {
    const key = `network.egressAllowList[${index}]`;
    if (entry.is === 'wildcard' && target === 'docker')
      yield { key, reason: `A firewall cannot look up ${entry.host}, which stays blocked. List its hosts.` };
    if (entry.is !== 'network' && target !== 'docker')
      yield {
        key,
        reason: `A NetworkPolicy knows no names, so ${entry.host} stays blocked unless the cluster has Cilium. List its network.`,
      };
  }
}

export function idleOfStack(stack: Stack): Unenforced[] {
  return [...idleOfManaged(stack)].map(({ key, reason }) => ({ key: `deployment.managed.${key}`, reason }));
}
