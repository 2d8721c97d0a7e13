import { createContext, Script } from 'node:vm';
import { BOOLEAN, DuckDBScalarFunction, VARCHAR } from '@duckdb/node-api';
import { systemCode } from '../../../core/diagnostics/system-errors.js';
import { compilePattern } from '../../../core/model/pattern.js';
import { SCRIPT_SEARCH } from '../../../core/sql/duckdb/dialect.js';

/** A pattern may take this long, and this much more for each value, before it counts as runaway. */
const BASE_MILLISECONDS = 3000;
const MILLISECONDS_PER_VALUE = 0.02;

/** Matches patterns that RE2 cannot say, once for each distinct value of a batch and under a time limit. */
export function scriptSearch(): DuckDBScalarFunction {
  // Only a script's time-out can stop a regular expression that backtracks.
  const script = new Script('values.filter((value) => pattern.test(value))');
  const context = createContext();
  const spent = new Map<string, number>();

  function matching(pattern: string, values: readonly string[]): Set<string> | undefined {
    const before = spent.get(pattern) ?? 0;
    if (before >= BASE_MILLISECONDS) return undefined;
    const allowance = values.length * MILLISECONDS_PER_VALUE;
    const start = performance.now();
    try {
      Object.assign(context, { values, pattern: compilePattern(pattern) });
      const found = new Set<string>(
        script.runInContext(context, { timeout: Math.ceil(BASE_MILLISECONDS - before + allowance) }),
      );
      spent.set(pattern, Math.max(0, before + performance.now() - start - allowance));
      return found;
    } catch (error) {
      const isTimeOut = systemCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT' || /timed out/.test(String(error));
      if (!isTimeOut) throw error;
      spent.set(pattern, Infinity);
      return undefined;
    }
  }

  return DuckDBScalarFunction.create({
    name: SCRIPT_SEARCH,
    returnType: BOOLEAN,
    parameterTypes: [VARCHAR, VARCHAR],
    mainFunction(info, input, output) {
      const values = input.getColumnValues(0);
      const pattern = String(input.getColumnVector(1).getItem(0));
      const found = matching(
        pattern,
        [...new Set(values)].filter((value) => typeof value === 'string'),
      );
      if (found === undefined) {
        info.setError(
          `The pattern ran past its time limit of ${BASE_MILLISECONDS / 1000} s. Nested repetition, as in (a+)+, is the usual cause.`,
        );
        return;
      }
      values.forEach((value, index) => {
        output.setItem(index, typeof value === 'string' ? found.has(value) : null);
      });
      output.flush();
    },
  });
}
