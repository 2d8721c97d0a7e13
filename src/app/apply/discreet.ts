// An engine's error may quote a value. Errors go into the state, the lineage and the logs, so some values must not be in them.
import { MASK } from '../../core/checks/samples.js';
import { QueryError } from '../../core/diagnostics/errors.js';
import { type Dataset, holdsSensitive } from '../../core/model/contract.js';
import { substitute, type Variables } from '../../core/model/variable.js';

/** Shorter ones would be found in the message's own words. */
const SHORTEST_SECRET = 6;

/** Beside sensitive columns, only the kind of an error about a value is kept. */
export function withoutSensitiveValues(error: unknown, datasets: readonly Dataset[]): unknown {
  const isSensitive = datasets.some(({ columns }) => columns.some(holdsSensitive));
  return isSensitive && error instanceof QueryError && error.discreetly
    ? new QueryError(`${error.discreetly}: ${MASK}`)
    : error;
}

/** The message, with each variable that some SQL uses back in the place of its value. */
export function withoutVariables(message: string, written: string, variables: Variables): string {
  const used: string[] = [];
  substitute(written, { variables: {}, onUnset: (name) => used.push(name), isSql: false });
  return used.reduce((each, name) => {
    const value = variables[name] ?? '';
    return value.length < SHORTEST_SECRET ? each : each.replaceAll(value, () => `\${${name}}`);
  }, message);
}
