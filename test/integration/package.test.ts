import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import ExcelJS from 'exceljs';
import { expect, test } from 'vitest';
import { column, odcs, workspace } from '../support/workspace.js';

test('the packed package works outside the checkout, as a command and as a typed library', async () => {
  const program =
    "import { type CheckResult, check } from 'fluid-contracts';\nconst result: CheckResult = await check('c.yaml', { data: ['d.xlsx'] });\nconsole.log(result.status);";
  const cwd = workspace({
    'package.json': { type: 'module' },
    'c.yaml': odcs([column('id', 'integer')]),
    'use.ts': program,
  });
  const book = new ExcelJS.Workbook();
  book.addWorksheet('t').addRows([['id'], [1]]);
  await book.xlsx.writeFile(join(cwd, 'd.xlsx'));
  const run = (command, args, folder = cwd) => execFileSync(command, args, { cwd: folder, encoding: 'utf8' }).trim();

  // Packing the checkout itself would rebuild dist/ under the other tests.
  const staged = workspace();
  for (const entry of ['dist', 'LICENSE', 'README.md']) cpSync(entry, join(staged, entry), { recursive: true });
  const { scripts: _, ...manifest } = JSON.parse(readFileSync('package.json', 'utf8'));
  writeFileSync(join(staged, 'package.json'), JSON.stringify(manifest));
  const [{ filename, files }] = JSON.parse(run('npm', ['pack', '--json', '--pack-destination', cwd], staged));
  expect(files.filter(({ path }) => path.startsWith('dist/cache'))).toEqual([]);
  run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', `./${filename}`]);

  expect(run(join(cwd, 'node_modules/.bin/fluid'), ['check', 'c.yaml', '*.xlsx'])).toMatch(
    /^c v1.0.0: 1 rows, 0 violations/,
  );
  expect(run(join(cwd, 'node_modules/.bin/fluid'), ['validate', 'c.yaml'])).toMatch(/^1 contract valid/);
  const types = ['--typeRoots', resolve('node_modules/@types'), '--types', 'node'];
  run(process.execPath, [
    resolve('node_modules/typescript/bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    ...types,
    'use.ts',
  ]);
  expect(run(process.execPath, ['use.js'])).toBe('passed');
});
