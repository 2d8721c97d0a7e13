// Airbyte runs only on Kubernetes, so for Compose it gets a cluster of one container.
import { printYaml } from '../../formats/yaml/print.js';
import { SECRET_NAME } from '../../model/deployment.js';
import { type Egress, parseEgress } from './egress.js';
import type { Release } from './release.js';
import type { Stack } from './stack.js';

/** What k3s applies as it starts. It ends within the Secret, to which the script adds the values. */
export function k3sManifest({ name: namespace }: Stack, { name, chart, repo, version, values }: Release): string {
  const spec = { chart, repo, version, targetNamespace: namespace, timeout: '20m', valuesContent: printYaml(values) };
  const documents = [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { apiVersion: 'helm.cattle.io/v1', kind: 'HelmChart', metadata: { name, namespace: 'kube-system' }, spec },
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: SECRET_NAME, namespace } },
  ];
  return `${documents.map(printYaml).join('---\n')}data:`;
}

export function k3sScript({ secrets }: Stack): string {
  return [
    'set -eu',
    'mkdir -p "$MANIFESTS"',
    '{',
    '  printf \'%s\\n\' "$MANIFEST"',
    ...secrets.map(
      ({ name, variable }) => `  printf '  "${name}": "%s"\\n' "$(printf %s "$${variable}" | base64 | tr -d '\\n')"`,
    ),
    '} > "$MANIFESTS/fluid.yaml"',
    'chmod 600 "$MANIFESTS/fluid.yaml"',
    'exec k3s server --node-name=node --disable=traefik,metrics-server',
    '',
  ].join('\n');
}

/** The chart is fetched by a pod. */
export function chartEgress({ chart, repo = chart }: Release): Egress[] {
  const entry = parseEgress(`https://${repo.split('/')[2]}`);
  return entry ? [entry] : [];
}
