// Valid contracts to vary, and short forms of what the library says of them.
import { diff, validate } from '../../src/index.js';
import { fluid, workspace } from './workspace.js';

export const COLUMNS = [
  { name: 'id', type: 'bigint' },
  { name: 'total', type: 'decimal(12,2)' },
];

/** A valid FLUID product with one expose, `t`. */
export function product({ schema = COLUMNS, contract = {}, expose = {}, ...top } = {}) {
  return fluid(schema, contract, expose, { metadata: { owner: { team: 'shop' } }, ...top });
}

export const validateFiles = (files, options = {}) => validate('.', { cwd: workspace(files), ...options });

/** `code path`, with the severity where that is not error, and the suggestion. */
export function brief({ findings }) {
  return findings.map(({ code, severity, path, suggestion }) =>
    [severity !== 'error' && severity, code, path, suggestion && `-> ${suggestion}`].filter(Boolean).join(' '),
  );
}

export const findingsIn = async (contract, others = {}, options = {}) =>
  brief(await validateFiles({ 'c.fluid.yaml': contract, ...others }, options));

export function diffOf(before, after, { files = {}, ...options } = {}) {
  const cwd = workspace({ 'old.txt': before, 'new.yaml': after, ...files });
  return diff('new.yaml', { cwd, baseline: 'old.txt', now: new Date('2027-03-10T12:00:00Z'), ...options });
}

/** `id parties` of each change, with the severity where that is not breaking. */
export function changesOf(result) {
  return [...result.breaking, ...result.waived, ...result.non_breaking, ...result.info].map(
    ({ id, severity, breaks }) => [severity !== 'breaking' && severity, id, ...breaks].filter(Boolean).join(' '),
  );
}
