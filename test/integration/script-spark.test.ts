// What is asked of spark-submit, shown with a stand-in that starts at once. spark-build.test.ts has the real one.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { runnerConformance } from '../../src/conformance/index.js';
import { createServices } from '../../src/wiring.js';
import { coded, IN_PLACE } from '../support/code-builds.js';
import { KEY, localAt, NOTE, site } from '../support/landing.js';
import { QUIET } from '../support/servers/server.js';

const STAND_IN = `#!/bin/sh -e
echo "$@" > submitted
place=$(echo "$FLUID_OUTPUT" | sed 's,^file://,,')
mkdir "$place"
printf 'id,note\\n1,a\\n' > "$place/part-0.csv"
`;

const home = mkdtempSync(join(tmpdir(), 'contracts-spark-'));
mkdirSync(join(home, 'bin'));
writeFileSync(join(home, 'bin', 'spark-submit'), STAND_IN, { mode: 0o755 });
afterAll(() => rmSync(home, { recursive: true }));
const variables = { ...QUIET, SPARK_HOME: home };

const runner = await createServices({ cwd: '.', variables: {} }).openRunner('spark');
const fixture = {
  build: { engine: 'spark', pattern: 'hybrid-reference', properties: { model: 'job' } },
  schema: [KEY, NOTE],
  rows: [{ id: 1, note: 'a' }],
  files: { 'job.py': '' },
  variables,
};
for (const { name, run } of runnerConformance(runner, fixture)) it(name, run);

async function submitted(vars, more = {}) {
  const folder = site(coded('spark', { model: 'job', vars }, more), { 'job.jar': '' }, variables);
  expect((await folder.apply()).error).toBeNull();
  return readFileSync(join(folder.cwd, 'submitted'), 'utf8').replace(folder.cwd, '.');
}

it("submits a jar with its class, libraries and arguments, and the contract's settings over ours", async () => {
  const spark = { class: 'shop.Job', jars: ['a.jar', 'b.jar'], conf: { 'spark.sql.session.timeZone': 'CET' } };
  const line = await submitted({ spark, args: ['--master', 'mine'] });
  expect(line).toMatch(/^--master local\[\*\] --deploy-mode client --jars a.jar,b.jar .*--properties-file /);
  expect(line).toMatch(/ --class shop.Job \.\/job.jar --master mine\n$/);
  expect(line).not.toContain('timeZone');
});

it("leaves the master of a build that writes in place to the installation's defaults", async () => {
  expect(await submitted({}, { build: IN_PLACE, binding: localAt('live/', 'csv') })).not.toContain('--master');
});
