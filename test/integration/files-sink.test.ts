import { join } from 'node:path';
import { describe } from 'vitest';
import { sinkSuite } from '../conformance/sink-suite.js';
import { localAt } from '../support/landing.js';

const READERS = {
  parquet: (path) => `read_parquet('${path}', union_by_name = true)`,
  csv: (path) => `read_csv('${path}', all_varchar = true, allow_quoted_nulls = false, union_by_name = true)`,
};

describe.each([
  ['out.parquet', 'parquet', 'out.parquet'],
  ['out/', 'parquet', 'out/*.parquet'],
  ['out.csv', 'csv', 'out.csv'],
])('%s', (path, format, files) => {
  sinkSuite(() => ({ binding: localAt(path, format), relation: (cwd) => READERS[format](join(cwd, files)) }));
});
