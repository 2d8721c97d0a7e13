import { check } from '../../src/index.js';
import { workspace, writeParquet } from './workspace.js';

/** Checks files against a contract through the library. Without `data`, all of the files are the data. */
export function checkFiles(contract, files, options = {}) {
  return check('c.yaml', {
    cwd: workspace({ 'c.yaml': contract, ...files }),
    data: Object.keys(files),
    variables: {},
    ...options,
  });
}

export const checkCsv = (contract, text, options) => checkFiles(contract, { 'd.csv': text }, options);
export const checkJsonLines = (contract, text, options) => checkFiles(contract, { 'd.jsonl': text }, options);

export async function checkParquet(contract, query, options = {}) {
  const cwd = workspace({ 'c.yaml': contract });
  await writeParquet(cwd, 'd.parquet', query);
  return check('c.yaml', { cwd, data: ['d.parquet'], ...options });
}

/** Each rule that did not pass: its violations if it failed, else its status. */
export function outcomes(result) {
  const others = result.rules.filter(({ status }) => status !== 'passed');
  return Object.fromEntries(
    others.map(({ id, status, violations }) => [id, status === 'failed' ? violations : status]),
  );
}

export const ruleOf = (result, id) => result.rules.find((rule) => rule.id === id);
export const sampleRows = (result, id) => ruleOf(result, id).samples.map(({ row }) => row);
