// What `deployment.managed` asks for.
import { FluidError } from '../../diagnostics/errors.js';
import { type GeneratedDeployment, TARGETS, type Target } from '../../model/deployment.js';
import { isMapping } from '../../model/document.js';
import { readReference } from '../../model/secret.js';
import { holdsSecret, isSecretKey, isSecretValue } from '../../model/secrets.js';
import { type Egress, parseEgress } from './egress.js';

export type Mapping = Readonly<Record<string, unknown>>;

const PROFILES = ['small', 'medium', 'large'] as const;

export interface Managed {
  readonly target: Target;
  readonly profile: (typeof PROFILES)[number] | undefined;
  readonly chart: Mapping | undefined;
  readonly overlay: Mapping;
  readonly secrets: GeneratedDeployment['secrets'];
  /** Undefined leaves all open, and an empty one allows nothing. */
  readonly egress: readonly Egress[] | undefined;
}

export const mappingAt = (holder: unknown, key: string): Mapping =>
  isMapping(holder) && isMapping(holder[key]) ? holder[key] : {};

/** `key` is under `deployment.managed`. */
export function refuseKey(key: string, problem: string): never {
  throw new FluidError('invalid-contract', `deployment.managed.${key} ${problem}`);
}

function readSecrets(written: unknown): Managed['secrets'] {
  const variables = new Set<string>();
  return (Array.isArray(written) ? written : []).map((entry, index) => {
    const { name, ref } = isMapping(entry) ? entry : ({} as Mapping);
    if (typeof name !== 'string' || !/^[A-Za-z_][\w.-]{0,200}$/.test(name) || typeof ref !== 'string')
      refuseKey(`secrets[${index}]`, 'needs a name of letters, digits, "_", "." or "-", and a ref such as env://NAME.');
    readReference(ref);
    const variable = `FLUID_SECRET_${name.toUpperCase().replace(/\W/g, '_')}`;
    if (variables.has(variable)) refuseKey(`secrets[${index}]`, `has the name of an earlier one: ${name}.`);
    variables.add(variable);
    return { name, ref, variable };
  });
}

/** The overlay is written to files and kept by Helm, and a variable in it has been resolved by now. */
function requireNoSecret(value: unknown, path: string, key: string): void {
  if (Array.isArray(value)) for (const [index, item] of value.entries()) requireNoSecret(item, `${path}[${index}]`, '');
  else if (isMapping(value))
    for (const [name, inner] of Object.entries(value))
      requireNoSecret(inner, `${path}.${name}`, name === 'value' && typeof value.name === 'string' ? value.name : name);
  else if (typeof value === 'string' || typeof value === 'number') {
    const text = String(value);
    // Charts call the name of a Secret, or of a key in one, `existingSecret` or `passwordSecretKey`.
    const isNamedSo = isSecretKey(key, false) && !/(?:existing\w*|Pull|[a-z]Ref)Secret$|[a-z]SecretKey$/.test(key);
    const isReference = key === 'secretRef' && text.includes('://');
    if (isReference || holdsSecret(text) || (isNamedSo && isSecretValue(text)))
      refuseKey(path, 'would write a secret into a file. List it under managed.secrets, by its reference.');
  }
}

function readEgress(written: unknown): Managed['egress'] {
  if (!Array.isArray(written)) return undefined;
  return written.map(
    (entry, index) =>
      parseEgress(String(entry)) ??
      refuseKey(
        `network.egressAllowList[${index}]`,
        'is not a host, an address or a network, with or without a port, such as db.shop.example:5432 or 10.2.0.0/16.',
      ),
  );
}

export function readManaged(options: unknown): Managed {
  const managed = mappingAt(mappingAt(options, 'deployment'), 'managed');
  const overlay = mappingAt(managed, 'values_overlay');
  requireNoSecret(overlay, 'values_overlay', '');
  return {
    target:
      TARGETS.find((each) => each === managed.target) ??
      refuseKey('target', `must say where to deploy: ${TARGETS.join(', ')}.`),
    profile: PROFILES.find((each) => each === managed.profile),
    chart: isMapping(managed.chart) ? managed.chart : undefined,
    overlay,
    secrets: readSecrets(managed.secrets),
    egress: readEgress(mappingAt(managed, 'network').egressAllowList),
  };
}
