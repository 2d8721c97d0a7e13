// A stack as a module of OpenTofu or Terraform, which installs its charts.
import type { Release } from './release.js';
import type { Stack } from './stack.js';

const ESCAPES: Readonly<Record<string, string>> = { '"': '\\"', '\\': '\\\\' };

/** `$` and `%` go by their numbers, since with a brace they would start a template. */
function quoted(text: string): string {
  const escaped = text.replace(
    /["\\$%\p{Cc}]/gu,
    (each) => ESCAPES[each] ?? `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return `"${escaped}"`;
}

function release(label: string, attributes: Readonly<Record<string, string | undefined>>): string {
  const all = { ...attributes, create_namespace: 'true', upgrade_install: 'true', timeout: 'var.timeout_seconds' };
  const lines = Object.entries(all).flatMap(([key, value]) => (value ? [`  ${key.padEnd(16)} = ${value}\n`] : []));
  return `resource "helm_release" "${label}" {\n${lines.join('')}}\n`;
}

const HEAD = `terraform {
  required_providers {
    helm = {
      source  = "hashicorp/helm"
      version = "~> 3.1"
    }
  }
}

variable "kubeconfig" {
  description = "The files whose current context is deployed to."
  type        = list(string)
  default     = ["~/.kube/config"]
}

variable "secrets_version" {
  description = "Change it to restart Kafka Connect once its Secret has changed."
  type        = string
  default     = "0"
}

variable "timeout_seconds" {
  type    = number
  default = 900
}

provider "helm" {
  kubernetes = {
    config_paths = var.kubeconfig
  }
}

locals {
  chart = "\${path.module}/chart"
  # The provider does not see that a local chart's templates have changed.
  templates = sha256(join("", [for name in fileset(local.chart, "templates/*") : file("\${local.chart}/\${name}")]))
}
`;

function engineRelease({ name, chart, repo, version }: Release): string {
  return release('engine', {
    name: quoted(name),
    namespace: 'helm_release.fluid.namespace',
    chart: quoted(chart),
    repository: repo && quoted(repo),
    version: version && quoted(version),
    values: `[file("\${path.module}/engine-values.yaml")]`,
  });
}

export function tofuModule({ name, engine }: Stack): string {
  const own = release('fluid', {
    name: '"fluid"',
    namespace: quoted(name),
    chart: 'local.chart',
    values: `[file("\${local.chart}/values.yaml"), yamlencode({ secretsVersion = var.secrets_version, templates = local.templates })]`,
  });
  return [HEAD, own, ...(engine.is === 'release' ? [engineRelease(engine)] : [])].join('\n');
}
