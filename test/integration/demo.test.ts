import { execSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, fluidCli } from '../support/command.js';
import { startServer } from '../support/serving.js';
import { workspace } from '../support/workspace.js';

test('the demo serves three healthy products, and the commands that it prints break and mend them', async () => {
  const cwd = workspace();
  const { said, statuses } = await startServer(cwd, ['demo', "a shop's folder"]);
  const env = { ...process.env, NODE: process.execPath, BIN };
  const run = (commands) =>
    execSync(`fluid() { "$NODE" "$BIN" "$@"; }; ${commands.join('; ')}; echo "exit $?"`, {
      cwd: join(cwd, said.folder),
      env,
      encoding: 'utf8',
    });
  const all = async () => Object.values(await statuses());
  expect(await statuses()).toEqual({ 'shop.orders': 'healthy', 'shop.revenue': 'healthy', 'shop.sales': 'healthy' });
  expect(run(said.commands.ask)).toMatch(/coffee +6969\.60.*exit 0/s);
  expect(run(['fluid validate --strict contracts', 'git status --short'])).toBe(
    '3 contracts valid: 0 errors, 0 warnings.\nexit 0\n',
  );
  expect(run(said.commands.break)).toContain('exit 1');
  expect(await all()).toEqual(['blocked', 'degraded', 'degraded']);
  expect(fluidCli(cwd, ['demo', said.folder, '--no-serve', '--json']).json().is_new).toBe(false);
  expect(run(said.commands.mend)).toContain('exit 0');
  expect(await all()).toEqual(['healthy', 'healthy', 'healthy']);
});

test('the demo leaves a folder with other things in it alone', () => {
  const cwd = workspace({ 'notes.txt': 'Mine.' });
  expect(fluidCli(cwd, ['demo', '.', '--no-serve']).status).toBe(2);
  expect(fluidCli(cwd, ['demo', 'notes.txt', '--no-serve']).status).toBe(2);
  expect(readdirSync(cwd)).toEqual(['notes.txt']);
});
