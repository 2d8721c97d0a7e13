// The files of a stack, by their paths within its folder.
import { printYaml } from '../../formats/yaml/print.js';
import { SECRET_NAME } from '../../model/deployment.js';
import { TEMPLATES } from './chart-templates.js';
import { composeFile } from './compose.js';
import type { Container } from './connect.js';
import type { Stack } from './stack.js';
import { tofuModule } from './tofu.js';

export const ENGINE_VALUES = 'engine-values.yaml';

export const HEADING = '# Written by fluid from a contract. Change the contract, and not this file.\n';

function containerValues({ image, cpus, mebibytes, env }: Container) {
  return { image, cpus, memory: `${mebibytes}Mi`, env };
}

function valuesOf({ engine, secrets, egress, serverUrl }: Stack) {
  const isConnect = engine.is === 'connect';
  const broker = isConnect ? engine.broker : undefined;
  return {
    connect: isConnect ? containerValues(engine.worker) : undefined,
    kafka: broker && { ...containerValues(broker), storage: broker.storage },
    secretName: SECRET_NAME,
    secrets: secrets.map(({ name, ref }) => ({ name, ref })),
    secretsVersion: '0',
    // Neither server asks who calls. One with an address of its own must be reached from outside its namespace.
    ingress: { isClosed: !serverUrl || broker !== undefined, pods: serverUrl ? { matchLabels: { app: 'kafka' } } : {} },
    egress: egress && {
      networks: egress.flatMap(({ is: _, ...entry }) => ('cidr' in entry ? [entry] : [])),
      names: egress.flatMap(({ is: _, ...entry }) => ('host' in entry ? [entry] : [])),
      // Airbyte starts a pod for each job.
      allowsApiServer: engine.is === 'release' && engine.name === 'airbyte',
    },
  };
}

/** Our chart holds the network policies, and Kafka Connect unless the engine has a chart of its own. */
function chartFiles(stack: Stack, folder: string): [string, string][] {
  const about = { apiVersion: 'v2', name: 'fluid', version: '1.0.0', description: `The deployment ${stack.name}` };
  return [
    [`${folder}Chart.yaml`, HEADING + printYaml(about)],
    [`${folder}values.yaml`, HEADING + printYaml(valuesOf(stack))],
    ...Object.entries(TEMPLATES).map(([name, text]): [string, string] => [`${folder}templates/${name}`, text]),
  ];
}

export function filesOf(stack: Stack): Map<string, string> {
  const { target, engine } = stack;
  if (target === 'docker') return new Map([['compose.yaml', HEADING + composeFile(stack)]]);
  const files = new Map(chartFiles(stack, target === 'kubernetes' ? '' : 'chart/'));
  if (engine.is === 'release') files.set(ENGINE_VALUES, HEADING + printYaml(engine.values));
  if (target !== 'kubernetes') files.set('main.tf', HEADING + tofuModule(stack));
  return files;
}
