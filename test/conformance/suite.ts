// One meaning on every engine: the same tables, the same contracts, and the same counts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { outcomes, ruleOf } from '../support/checking.js';
import { odcs, workspace } from '../support/workspace.js';
import { DATASET_CASES } from './dataset-cases.js';
import { measuresHistory } from './history-case.js';
import { NESTED_CASES } from './nested-cases.js';
import { VALUE_CASES } from './value-cases.js';

const CASES = { ...VALUE_CASES, ...NESTED_CASES, ...DATASET_CASES };

/** The rules that count a dataset once, and so have no rows to match their count. */
const isAboutRows = ({ reason }) => /^\d+ rows? of|is not in the data/.test(reason);

/**
 * Declares the suite's tests for one engine.
 * - `load(tables, folder)` stores the tables of `tables.ts`, and gives the ODCS `server` that holds them, with any
 *   `options` of the check. Each table's name is used by one case alone.
 * - `cannot` lists the ids of the rules that this engine cannot say. They must be `not_run`, with a reason.
 * - `only` picks cases by the name of their first table.
 */
export function conformance({ load, cannot = [], only }) {
  if (only === undefined) test('the figures of history', () => measuresHistory(load));
  const picked = Object.entries(CASES).filter(([, { tables }]) => only?.includes(tables[0].name) ?? true);
  test.each(picked)('%s', async (_, { tables, schema, top, options, expected, actual = {}, ...rest }) => {
    expect(new Date(0).getTimezoneOffset()).toBe(-540);
    const cwd = workspace();
    const { server, options: own } = await load(tables, cwd);
    const contract = join(
      workspace({ 'c.yaml': odcs([], {}, { schema, servers: [{ server: 'db', ...server }], ...top }) }),
      'c.yaml',
    );
    const rejects = rest.badRows === undefined ? undefined : 'bad.jsonl';
    const result = await check(contract, { cwd, variables: {}, rejects, ...options, ...own });

    const beyond = result.rules.filter(({ id }) => cannot.includes(id));
    const errors = result.rules
      .filter(({ status }) => status === 'errored')
      .map(({ id, reason }) => `${id}: ${reason}`);
    expect(outcomes(result), errors.join('\n')).toEqual({
      ...expected,
      ...Object.fromEntries(beyond.map(({ id }) => [id, 'not_run'])),
    });
    for (const { reason } of beyond) expect(reason).toMatch(/\w/);
    expect(result.rows).toBe(rest.rows ?? tables.reduce((sum, { rows }) => sum + rows.length, 0));
    expect(result.exitCode).toBe(1);
    for (const [id, figure] of Object.entries(actual)) expect(ruleOf(result, id).actual, id).toBe(figure);
    if (rest.warnings)
      expect(result.warnings.map(({ code }) => code).filter((code) => code !== 'renamed-column')).toEqual(
        rest.warnings,
      );

    for (const rule of result.rules.filter((each) => each.status === 'failed' && isAboutRows(each)))
      expect(rule.samples.length, `${rule.id}: ${rule.reason}`).toBe(Math.min(rule.violations, 5, result.rows));
    if (rejects === undefined) return;
    const lines = readFileSync(join(cwd, rejects), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines).toHaveLength(rest.badRows);
    for (const rule of result.rules.filter((each) => each.status === 'failed' && isAboutRows(each))) {
      const blamed = lines.filter(({ reasons }) => reasons.some((reason) => reason.rule === rule.id));
      expect(blamed.length, rule.id).toBe(rule.violations);
    }
  });
}
