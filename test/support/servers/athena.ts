// Athena's API before a real Trino, which runs the statements. Glue's calls go on to moto.
import { randomUUID } from 'node:crypto';
import { forward, serveForTest } from './loopback.js';

/** Such as `StartQueryExecution`. */
export const actionOf = ({ headers }) => headers['x-amz-target']?.split('.')[1];

export const awsError = (name, message, status = 400, more = {}) => [
  status,
  { __type: name, Message: message, ...more },
];

/** A row as Athena sends it: every value is text, and a null has none. */
export const athenaRow = (values) => ({
  Data: values.map((value) => (value === null ? {} : { VarCharValue: String(value) })),
});

function columnInfo({ name, type }) {
  const [, precision = 0, scale = 0] = /^decimal\((\d+), ?(\d+)\)/.exec(type) ?? [];
  const bare = type.replace(/\(\d+\)/, '').replace(/\(.*/, '');
  return { Name: name, Type: bare === 'real' ? 'float' : bare, Precision: Number(precision), Scale: Number(scale) };
}

/** Trino sends a BIGINT as a bare number of any length. */
const keepDigits = (json) =>
  json.replace(/"(?:[^"\\]|\\.)*"|[-\d][-+.\dE]*/g, (token) => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token));

async function execute(trinoUrl, { QueryString, QueryExecutionContext: { Catalog, Database } }, query) {
  const headers = {
    'X-Trino-User': 'athena',
    'X-Trino-Time-Zone': 'UTC',
    'X-Trino-Client-Capabilities': 'PARAMETRIC_DATETIME',
    'X-Trino-Catalog': Catalog.toLowerCase(),
    'X-Trino-Schema': Database ?? 'default',
  };
  let reply = await fetch(`${trinoUrl}/v1/statement`, { method: 'POST', headers, body: QueryString });
  for (;;) {
    const { error, columns, data = [], nextUri } = JSON.parse(keepDigits(await reply.text()));
    if (error) {
      const ErrorMessage = `${error.errorName}: ${error.message}`;
      const [ErrorCategory, ErrorType] = error.errorType === 'USER_ERROR' ? [2, 1000] : [1, 200];
      return {
        State: 'FAILED',
        StateChangeReason: ErrorMessage,
        AthenaError: { ErrorCategory, ErrorType, ErrorMessage },
      };
    }
    query.columns ??= columns?.map(columnInfo);
    query.rows.push(...data);
    if (!nextUri) return { State: 'SUCCEEDED' };
    reply = await fetch(nextUri, { headers });
  }
}

/** A server for one test. Its pages hold three rows, so that most results have several. */
export function athenaOnTrino(trinoUrl, motoUrl) {
  const queries = new Map();
  return serveForTest(async (request) => {
    const input = JSON.parse(request.body);
    const query = queries.get(input.QueryExecutionId);
    switch (actionOf(request)) {
      case 'StartQueryExecution': {
        const [id, started] = [randomUUID(), { rows: [] }];
        queries.set(id, started);
        started.status = execute(trinoUrl, input, started);
        return [200, { QueryExecutionId: id }];
      }
      // It answers once the query has ended, which spares the client's pauses between polls.
      case 'GetQueryExecution':
        return [200, { QueryExecution: { Status: await query.status } }];
      case 'GetQueryResults': {
        const all = [query.columns.map(({ Name }) => Name), ...query.rows];
        const start = Number(input.NextToken ?? 0);
        const ResultSet = {
          Rows: all.slice(start, start + 3).map(athenaRow),
          ResultSetMetadata: { ColumnInfo: query.columns },
        };
        return [200, { ResultSet, ...(start + 3 < all.length && { NextToken: String(start + 3) }) }];
      }
      default:
        return forward(request, motoUrl);
    }
  });
}
