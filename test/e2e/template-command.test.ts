import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { printYaml } from '../../src/core/formats/yaml/print.js';
import { fluidCli } from '../support/command.js';
import { product } from '../support/contracts.js';
import { workspace } from '../support/workspace.js';

test('an invalid result is exit 1, and what a dry run prints is a patch that does what the command would', () => {
  const before = printYaml(product({ tags: ['own'] })).replaceAll('\n', '\r\n');
  const cwd = workspace({
    'c.yml': before,
    '_registry.yaml': 'entries: [{ entity: c, layer: silver, contract_path: c.yml }]',
    'good.yaml': 'tags: [shared]',
    'bad.yaml': 'domain: [5]',
  });
  const flags = [
    '--registry',
    '_registry.yaml',
    '--stage',
    'silver',
    '--list-merge-keys',
    'tags',
    '--list-mode',
    'prepend',
  ];
  const run = (template, ...more) =>
    fluidCli(cwd, ['template', 'apply', '--base-template', template, ...flags, ...more]);
  const text = () => readFileSync(join(cwd, 'c.yml'), 'utf8');

  expect(run('bad.yaml')).toMatchObject({ status: 1, stdout: expect.stringContaining('invalid-value') });
  const { stdout } = run('good.yaml', '--dry-run');
  expect(text()).toBe(before);
  execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd, input: stdout });
  expect(text()).toBe(before.replace('  - own', '  - shared\r\n  - own'));
  expect(run('good.yaml', '--json').json()).toMatchObject({ exitCode: 0, written: 0, contracts: [{ changed: false }] });
});
