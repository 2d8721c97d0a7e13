// Contracts whose engine is managed, and the files that are generated for them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { generateDeployment } from '../../src/index.js';
import { acquisition, KEY } from './landing.js';
import { workspace } from './workspace.js';

/** `block` has further keys of the engine's block, and `deployment` those of its deployment. */
export function managedContract(engine, managed, { block = {}, deployment = {}, ...rest } = {}) {
  return acquisition({
    schema: [KEY, { name: 'seen', type: 'string' }],
    mode: engine === 'kafka-connect' ? 'streaming' : engine === 'debezium' ? 'cdc' : 'full_refresh',
    source: { kind: 'postgres', connection: { host: 'db.shop.test' } },
    build: { engine },
    top: { environments: { prod: {} } },
    [engine]: { ...block, deployment: { mode: 'managed', managed, ...deployment } },
    ...rest,
  });
}

export async function generated(contract, { files = {}, ...options } = {}) {
  const cwd = workspace({ 'c.yaml': contract, ...files });
  const { deployments } = await generateDeployment('c.yaml', { cwd, output: 'out', variables: {}, ...options });
  const folder = join(cwd, 'out');
  const text = (name) => readFileSync(join(folder, name), 'utf8');
  const idle = deployments[0].unenforced.map(({ key }) => key.replace(/^.*?\.(deployment\.managed\.|(?=image_))/, ''));
  return { ...deployments[0], deployments, cwd, folder, idle, text, yaml: (name) => load(text(name)) };
}
