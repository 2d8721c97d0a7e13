import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { apply, validate } from '../../src/index.js';
import { needsShared, SHARED } from '../support/shared.js';
import { workspace } from '../support/workspace.js';

needsShared();

const CORPUS = join(SHARED, 'corpus/lakelogic');
const cases = existsSync(CORPUS) ? readdirSync(join(CORPUS, 'cases')) : ['missing'];
const rowsIn = (file) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((line) => (line ? JSON.parse(line) : []));
const inAnyOrder = (rows) => rows.map((row) => JSON.stringify(Object.entries(row).sort())).sort();

test.each(cases)('the case %s gives its rows', async (name) => {
  const cwd = workspace();
  cpSync(join(CORPUS, 'cases', name), cwd, { recursive: true });
  const at = (path) => join(cwd, path);
  const { input, expected, assertions = {}, materialization } = load(readFileSync(at('case.yaml'), 'utf8'));
  const run = (source, contract) => apply(contract, { cwd, source, outputGood: 'good.jsonl', outputBad: 'bad.jsonl' });
  const written = readFileSync(at('contract.olc.yaml'), 'utf8');
  if (materialization) expect((await run(input, 'contract.olc.yaml')).error).toContain('delta');
  writeFileSync(at('c.yaml'), written.replace('format: delta', 'format: parquet'));
  if (materialization) await run(materialization.seed, 'c.yaml');
  const result = await run(input, 'c.yaml');

  expect([result.error, result.exitCode, result.unenforced]).toEqual([null, 0, []]);
  expect(inAnyOrder(rowsIn(at('good.jsonl')))).toEqual(inAnyOrder(rowsIn(at(expected.accepted ?? expected.target))));
  const [bad, quarantined] = [rowsIn(at('bad.jsonl')), expected.quarantined ? rowsIn(at(expected.quarantined)) : []];
  expect(bad).toMatchObject(quarantined);
  const { rows_input, rows_accepted, rows_quarantined = 0, failed_rules = {}, dataset_rules_failed = [] } = assertions;
  if (rows_input !== undefined)
    expect([result.records_read, result.records_total, result.records_rejected]).toEqual([
      rows_input,
      rows_accepted,
      rows_quarantined,
    ]);
  expect(bad.flatMap(({ _rules }) => _rules)).toEqual(Object.keys(failed_rules));
  expect(result.rules.filter(({ status }) => status !== 'passed').map(({ id, status }) => [id, status])).toEqual(
    [...Object.keys(failed_rules), ...dataset_rules_failed].map((id) => [id, 'failed']),
  );
});

test('every contract of the domains is valid, and is known by its table with its placeholders filled', async () => {
  const { contracts, findings } = await validate(['domains'], { cwd: CORPUS });
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(contracts).toHaveLength(37);
  for (const { file, id, format } of contracts)
    expect([format, file]).toEqual(['lakelogic', expect.stringContaining(`/${id}_v1.0.yaml`)]);
});
