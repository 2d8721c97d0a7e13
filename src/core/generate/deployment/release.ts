// An engine that comes as a Helm chart: Airbyte, or whatever the contract names.
import { isMapping } from '../../model/document.js';
import { holdsSecret } from '../../model/secrets.js';
import { type Managed, type Mapping, refuseKey } from './managed.js';

const AIRBYTE_CHART = { repo: 'https://airbytehq.github.io/charts', name: 'airbyte', version: '2.3.0' };
const AIRBYTE_SIZES = {
  small: { cpu: '1', memory: '2Gi' },
  medium: { cpu: '2', memory: '4Gi' },
  large: { cpu: '4', memory: '8Gi' },
};

export const AIRBYTE_PORT = 8001;

export interface Release {
  readonly is: 'release';
  readonly name: 'airbyte' | 'engine';
  /** A name in `repo`; or, without one, an `oci://` address or an absolute path. */
  readonly chart: string;
  readonly repo: string | undefined;
  readonly version: string | undefined;
  readonly values: Mapping;
}

/** As Helm lays values over one another: mappings merge, and anything else replaces. */
function merged(base: Mapping, over: Mapping): Mapping {
  const laid = Object.entries(over).map(([key, value]) => {
    const under = Object.hasOwn(base, key) ? base[key] : undefined;
    return [key, isMapping(under) && isMapping(value) ? merged(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(laid) };
}

function chartOf(written: Mapping, usual: Mapping, locate: (path: string) => string) {
  const { repo, name, version } = { ...usual, ...written };
  if (typeof name === 'string' && /^\.{0,2}\//.test(name)) {
    if (written.repo !== undefined || written.version !== undefined)
      refuseKey('chart', 'is named by its path, and so takes neither repo nor version.');
    return { chart: locate(name), repo: undefined, version: undefined };
  }
  const [, chart] = /^(?:[\w.-]+\/)?(\w[\w.-]*)$/.exec(String(name ?? '')) ?? [];
  if (chart === undefined) refuseKey('chart.name', "must be a chart's name, or a path that starts with ./.");
  if (typeof repo !== 'string' || !/^(?:https|oci):\/\/[^\s@]+$/.test(repo) || holdsSecret(repo))
    refuseKey('chart.repo', 'must be an https:// or oci:// address, without a login.');
  if (!/^v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/.test(String(version)))
    refuseKey('chart.version', 'must be one exact version, such as 2.3.0.');
  return repo.startsWith('oci:')
    ? { chart: `${repo.replace(/\/+$/, '')}/${chart}`, repo: undefined, version: String(version) }
    : { chart, repo, version: String(version) };
}

function airbyteValues(namespace: string, url: string, { profile = 'small', target }: Managed): Mapping {
  const { cpu, memory } = AIRBYTE_SIZES[profile];
  const resources = { requests: { cpu: '250m', memory: '512Mi' }, limits: { cpu, memory } };
  return {
    global: {
      airbyteUrl: url,
      tracking: { enabled: false, strategy: 'logging' },
      // The jobs run where the allow-list holds.
      workloads: { namespace, resources: { mainContainer: { cpu: { limit: cpu }, memory: { limit: memory } } } },
    },
    server: { resources, ...(target === 'docker' && { service: { type: 'LoadBalancer', port: AIRBYTE_PORT } }) },
    worker: { resources },
    workloadLauncher: { resources },
  };
}

export function releaseOf(
  { engine, name, url, locate }: { engine: string; name: string; url: string; locate(path: string): string },
  managed: Managed,
): Release {
  const { chart = {}, overlay, target } = managed;
  const isAirbyte = engine === 'airbyte';
  const own = Object.entries(overlay).filter(([key]) => target !== 'docker' || !['firewall', 'k3s'].includes(key));
  return {
    is: 'release',
    name: isAirbyte ? 'airbyte' : 'engine',
    ...chartOf(chart, isAirbyte ? AIRBYTE_CHART : {}, locate),
    values: merged(isAirbyte ? airbyteValues(name, url, managed) : {}, Object.fromEntries(own)),
  };
}
