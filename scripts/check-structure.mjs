// Runs dependency-cruiser, and fails unless it saw every source file: with a compiler that it cannot use, it sees none and passes.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

const ROOTS = ['src', 'web'];
const command = ['node_modules/dependency-cruiser/bin/dependency-cruise.mjs', ...ROOTS, '--output-type', 'json'];
const { modules, summary } = JSON.parse(
  execFileSync(process.execPath, command, { encoding: 'utf8', maxBuffer: 2 ** 28 }),
);

const seen = new Set(modules.map(({ source }) => source));
const sources = ROOTS.flatMap((root) => readdirSync(root, { recursive: true }).map((path) => `${root}/${path}`))
  .map((path) => path.replaceAll('\\', '/'))
  .filter((path) => /\.tsx?$/.test(path) && !path.endsWith('.test.ts'));
const problems = [
  ...summary.violations.map(({ rule, from, to }) => `${rule.name}: ${from} -> ${to}`),
  ...sources.filter((path) => !seen.has(path)).map((path) => `not seen by dependency-cruiser: ${path}`),
  ...(seen.size === 0 ? ['dependency-cruiser saw no module'] : []),
];
console.log(problems.length > 0 ? problems.join('\n') : `${sources.length} modules keep the import rules.`);
process.exitCode = problems.length > 0 ? 1 : 0;
