// The tools that read data: `sample`, `query` and `query_sql`.
import { readsTable } from '../../core/checks/own-sql.js';
import { FluidError, hasCode } from '../../core/diagnostics/errors.js';
import type { Column } from '../../core/model/contract.js';
import type { Mapping } from '../../core/model/document.js';
import type { View } from '../../core/model/offer.js';
import { listed, shortened } from '../../core/model/wording.js';
import { wholeView } from '../../core/policy/sight.js';
import { compile } from '../../core/semantics/compile.js';
import { metricsNamed } from '../../core/semantics/metrics.js';
import { answer, locateTables, toObjects } from '../query/answer.js';
import { masking } from '../query/masks.js';
import { isVolatile, type Reader } from '../query/reader.js';
import type { Arguments } from './arguments.js';
import type { GatewayOptions } from './gateway-types.js';
import { enterNamed, Refusal, type Visit } from './visit.js';

const SAMPLE_ROWS = { usual: 10, most: 100 };
const ANSWER_ROWS = { usual: 100, most: 10_000 };
const ANSWER_BYTES = 2 ** 20;
const KEPT_ANSWERS = 200;

/** An error of the agent's own SQL. It may quote governed values, so it costs tokens as an answer does. */
export class SqlRefusal extends Refusal {}

export interface Workplace {
  readonly reader: Reader;
  readonly options: GatewayOptions;
  /** By caller, request, policy and files. */
  readonly answers: Map<string, Mapping>;
  /** Runs work when its turn has come, under the time limit. */
  inTurn<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T>;
  readonly signal: AbortSignal;
}

const servedColumns = ({ sights }: View): Column[] =>
  [...sights].flatMap(([column, { is }]) => (is === 'denied' ? [] : [column]));

const limitOf = ({ limit = ANSWER_ROWS.usual }: Arguments, { maxRows = ANSWER_ROWS.most }: GatewayOptions): number =>
  Math.min(limit, maxRows);

function withinBytes(rows: readonly unknown[], cutBy: string | undefined): Mapping {
  let bytes = 0;
  const kept = rows.filter((row) => {
    bytes += Buffer.byteLength(JSON.stringify(row));
    return bytes <= ANSWER_BYTES;
  });
  const truncatedBy = kept.length < rows.length ? 'bytes' : cutBy;
  return { rows: kept, rowCount: kept.length, truncated: truncatedBy !== undefined, truncatedBy };
}

export async function sample(args: Arguments, visit: Visit, { reader, options, inTurn }: Workplace): Promise<Mapping> {
  const view = enterNamed(visit, args.expose);
  const { dataset, access } = view.offer;
  const requestedLimit = args.limit ?? SAMPLE_ROWS.usual;
  const caps = [access.sampleRows ?? [], options.maxSampleRows ?? []].flat();
  const effectiveLimit = Math.min(requestedLimit, ...(caps.length > 0 ? caps : [SAMPLE_ROWS.most]));
  const wanted = servedColumns(view);
  return inTurn(async (signal) => {
    const table = await reader.locate(view, dataset.name, wanted, signal);
    const { types, rows } = await reader.firstRows(table, effectiveLimit + 1, signal);
    const { columns, apply } = masking(view, wanted, types, await reader.keyring());
    const shown = toObjects(rows.slice(0, effectiveLimit).map(apply), columns.slice(0, wanted.length));
    return {
      exposeId: dataset.name,
      columns: wanted.map((column) => column.name),
      ...withinBytes(shown, rows.length > effectiveLimit ? 'rows' : undefined),
      requestedLimit,
      effectiveLimit,
    };
  });
}

export async function queryMetrics(args: Arguments, visit: Visit, workplace: Workplace): Promise<Mapping> {
  const { reader, options, answers, inTurn } = workplace;
  const named = visit.find(args.expose);
  const home = named && visit.enter(named);
  // So a refusal is audited for the metric's expose, and a metric that only a closed one has is refused for its reason.
  for (const metric of args.metrics.slice(0, 100)) {
    const open = metricsNamed(metric, visit.views);
    const holders = open.length > 0 ? open : metricsNamed(metric, visit.offers.map(wholeView));
    if (open.length <= 1) for (const { view } of holders) visit.enter(view.offer);
  }
  const compiled = compile(args, visit.views, home);
  for (const { view } of compiled.tables) visit.enter(view.offer);
  const tables = await locateTables(compiled, reader, workplace.signal);
  const files = reader.keyOf(tables);
  const key = files && JSON.stringify([visit.caller, args, files]);
  return (
    answers.get(key ?? '') ??
    inTurn(async (signal) => {
      const known = answers.get(key ?? '');
      if (known) return known;
      const result = await answer(compiled, tables, limitOf(args, options), reader, signal);
      const exposeId = compiled.tables[0]?.view.offer.dataset.name;
      const body = { exposeId, ...result, ...withinBytes(result.rows, result.truncated ? 'rows' : undefined) };
      if (key && !isVolatile(result.compiled.sql)) answers.set(key, body);
      for (const oldest of answers.keys()) if (answers.size > KEPT_ANSWERS) answers.delete(oldest);
      return body;
    })
  );
}

export async function querySql(
  args: Arguments,
  visit: Visit,
  { reader, options, inTurn }: Workplace,
): Promise<Mapping> {
  const { sql: statement } = args;
  const named = visit.find(args.expose);
  if (named) visit.enter(named);
  if (!statement?.trim()) throw new FluidError('usage', 'query_sql needs "sql", one SELECT.');
  const read = visit.offers.filter(({ dataset }) => readsTable(statement, dataset));
  const rivals = (offer: (typeof read)[number]) =>
    read.filter(({ dataset }) => dataset.name.toLowerCase() === offer.dataset.name.toLowerCase());
  const chosen = read.filter((offer) => rivals(offer).length === 1 || offer.contract === named?.contract);
  if (read.some((offer) => !rivals(offer).some((each) => chosen.includes(each))))
    throw new FluidError(
      'ambiguous-input',
      'Several exposes have the name of a table. Name one in the argument "expose".',
    );
  const views = chosen.map(visit.enter);
  const taken = chosen.flatMap(({ dataset }) => [dataset.name, dataset.physicalName].map((each) => each.toLowerCase()));
  return inTurn(async (signal) => {
    const tables = await Promise.all(
      views.map(async (view) => {
        const { name: own, physicalName } = view.offer.dataset;
        const aliases = taken.filter((each) => each === physicalName.toLowerCase()).length === 1 ? [physicalName] : [];
        return { ...(await reader.locate(view, own, servedColumns(view), signal)), aliases };
      }),
    );
    const request = { signal, advice: 'Use the tool "query", which runs where the data lies.', needsAll: false };
    const { columns, rows, cutBy } = await reader.inCopy(tables, request, (sandbox) =>
      sandbox
        .query(statement, { rows: limitOf(args, options), bytes: ANSWER_BYTES }, signal)
        .catch((error: unknown) => {
          if (!hasCode(error, 'query-failed', 'out-of-resources')) throw error;
          const hint =
            views.length > 0
              ? ''
              : ` The tables are: ${listed([...new Set(visit.views.map(({ offer }) => offer.dataset.name))], 30)}.`;
          throw new SqlRefusal('QueryValidationError', error.code, shortened(error.message, 600) + hint);
        }),
    );
    return {
      exposeId: (named ?? chosen[0])?.dataset.name ?? null,
      columns: columns.map((column) => column.name),
      ...withinBytes(toObjects(rows, columns), cutBy),
      compiled: { sql: statement, parameters: [] },
    };
  });
}
