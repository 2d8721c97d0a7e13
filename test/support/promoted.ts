// Products in a Git repository, and their runtime views.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect } from 'vitest';
import { apply, check, promote, view } from '../../src/index.js';
import { commitAll, repository } from './git.js';
import { acquisition, localAt } from './landing.js';

const schema = JSON.parse(readFileSync('schemas/data-product-contract.runtime-view.v0.schema.json', 'utf8'));
const isView = new Ajv({ allowUnionTypes: true }).compile(schema);

export const faultsAsView = (document) => (isView(document) ? [] : isView.errors);

const COLUMNS = [
  { name: 'id', type: 'bigint', required: true },
  { name: 'note', type: 'string' },
];

/** A served product that lands in.csv in ID.csv. */
export function landed(id, { expose = {}, top = {}, ...more } = {}) {
  return acquisition({
    schema: COLUMNS,
    binding: localAt(`${id}.csv`, 'csv'),
    expose: { version: '1.0.0', mcp: {}, ...expose },
    top: { id, name: id, metadata: { owner: { team: 'shop' } }, ...top },
    ...more,
  });
}

export const reading = (productId, more = {}) => ({ top: { consumes: [{ productId, exposeId: 't', ...more }] } });

/** A repository with each contract as NAME.fluid.yaml. Every view is held to the schema. */
export function project(contracts, files = {}) {
  const named = Object.entries(contracts).map(([name, contract]) => [`${name}.fluid.yaml`, JSON.stringify(contract)]);
  const cwd = repository({ 'in.csv': 'id,note\n1,a\n', ...Object.fromEntries(named), ...files });
  const context = { cwd, variables: {} };
  const write = (name, content) =>
    writeFileSync(join(cwd, name), typeof content === 'string' ? content : JSON.stringify(content));
  async function viewOf(id, options = {}) {
    const document = JSON.parse(JSON.stringify(await view(id, { ...context, ...options })));
    expect(faultsAsView(document)).toEqual([]);
    return document;
  }
  return {
    cwd,
    context,
    write,
    commit(name, content) {
      write(name, content);
      commitAll(cwd);
    },
    promote: (options = {}) => promote('.', { ...context, ...options }),
    apply: (name, options = {}) => apply(`${name}.fluid.yaml`, { ...context, ...options }),
    check: (name, options = {}) => check(`${name}.fluid.yaml`, { ...context, record: true, ...options }),
    view: viewOf,
    /** The status, and the code of each cause. */
    async status(id, options) {
      const { current, causes } = (await viewOf(id, options)).status;
      return [current, ...causes.map(({ code }) => code)].join(' ');
    },
  };
}
