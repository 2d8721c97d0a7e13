// A repository of many contracts: `resolve`, `registry check` and `template apply`.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CACHE } from './setup.mjs';

const LAYERS = [
  ['Bronze', 'SDP'],
  ['Silver', 'ADP'],
  ['Gold', 'CDP'],
];

const TEMPLATE = fileURLToPath(new URL('template.yaml', import.meta.url));

const tableOf = (index) => `${LAYERS[index % 3][0].toLowerCase()}_erp_orders${Math.floor(index / 3)}`;

/**
 * A new folder of `count` contracts, domain first, with `perDomain` of them in each domain's `_registry.yaml`.
 * Each silver table consumes its bronze one, and each gold table its silver one and the first silver one of all.
 */
function repositoryTree(count, { perDomain = 51, name = `repository-${count}-${perDomain}` } = {}) {
  const folder = join(CACHE, name);
  rmSync(folder, { recursive: true, force: true });
  const text = readFileSync(new URL('validate.fluid.yaml', import.meta.url), 'utf8');
  const registries = new Map();
  const write = (path, content) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  };
  for (let index = 0; index < count; index++) {
    const [layer, type] = LAYERS[index % 3];
    const [table, domain] = [tableOf(index), `domain${Math.floor(index / perDomain)}`];
    const path = `erp/${layer.toLowerCase()}/${table}_v1.yml`;
    const inputs = [[], [index - 1], [...new Set([index - 1, 1])]][index % 3];
    const consumes = inputs.map((each) => `- productId: ${tableOf(each)}\n  exposeId: orders\n`).join('');
    const contract = text
      .replace(/^id: .*/m, `id: ${table}`)
      .replaceAll('out/', `out/${table}/`)
      .replace(/^domain: .*/m, `domain: ${domain}`)
      .replace(/layer: .*/, `layer: ${layer}\n  classification: internal`)
      .replace(/productType: .*/, `productType: ${type}`);
    write(`${domain}/${path}`, `${contract}lifecycle:\n  state: active\n${consumes && `consumes:\n${consumes}`}`);
    const entry = `  - entity: orders${Math.floor(index / 3)}\n    layer: ${layer.toLowerCase()}\n    active_version: v1\n    contract_path: ${path}\n`;
    registries.set(domain, (registries.get(domain) ?? 'entries:\n') + entry);
  }
  for (const [domain, entries] of registries) write(`${domain}/_registry.yaml`, entries);
  write('fluid.config.yaml', '');
  return folder;
}

export function timeRepository({ runs, isLarge, node, program, measure, report }) {
  const jobsFor = (count, options) => {
    const cwd = repositoryTree(count, options);
    const table = tableOf(count - 3);
    return {
      resolve: { cwd, command: [...program, 'resolve', table], prints: `${table}_v1.yml` },
      check: { cwd, command: [...program, 'registry', 'check'], prints: '0 errors, 0 warnings' },
      template: {
        cwd,
        command: [...program, 'template', 'apply', '--base-template', TEMPLATE, '.'],
        prints: `Updated ${count} of`,
        before: () => repositoryTree(count, options),
      },
    };
  };
  const [some, single] = [jobsFor(1000), jobsFor(1000, { perDomain: 1000 })];
  const many = isLarge ? jobsFor(10_000) : {};
  const resolved = measure({ node, some: some.resolve, single: single.resolve, many: many.resolve }, 2 * runs + 1);
  report('Resolve a table among 1,000', resolved.some, '`node -e 0`', resolved.node, 3);
  report('The same, all in one registry', resolved.single, '`node -e 0`', resolved.node, 3);
  if (isLarge) report('Resolve a table among 10,000', resolved.many, '1,000', resolved.some, 10);
  const checked = measure({ node, some: some.check, many: many.check }, runs);
  report('`registry check` of 1,000 contracts', checked.some, '`node -e 0`', checked.node, 40);
  if (isLarge) report('`registry check` of 10,000 contracts', checked.many, '1,000', checked.some, 10);
  const templated = measure({ node, some: some.template, many: many.template }, runs);
  report('A template over 1,000 contracts', templated.some, '`node -e 0`', templated.node, 40);
  if (isLarge) report('A template over 10,000 contracts', templated.many, '1,000', templated.some, 10);
}
