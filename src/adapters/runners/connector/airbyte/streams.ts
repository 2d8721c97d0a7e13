// How each stream of a contract is to be read, given what the source offers.
import { FluidError, type RunContext, type SourceField, type Stream, suggest } from '../../../../api/index.js';
import { findStream, type Offered } from '../streams.js';

export const DELETED_AT = '_ab_cdc_deleted_at';

export interface SourceStream extends Offered {
  readonly fields: readonly SourceField[];
  readonly canIncrement: boolean;
  /** The path of the cursor that the source insists on. It is empty for one that is no column. */
  readonly ownCursor: readonly string[] | undefined;
}

export interface Wanted<Found extends SourceStream = SourceStream> {
  readonly stream: Stream;
  readonly found: Found;
  /** All of it, from a cursor on, or as a log of changes. */
  readonly way: 'whole' | 'cursor' | 'log';
  readonly cursor: readonly string[];
  /** Why an incremental build has to read all of it. */
  readonly why?: string;
}

export const needsLog = ({ mode, source }: RunContext): boolean =>
  mode === 'cdc' || (mode !== 'full_refresh' && source.followsLog);

/** A column of the contract, as the source spells it. A source need not list its columns. */
export function spelledBy({ fields, id }: SourceStream, column: string): string {
  const names = fields.map(({ name }) => name);
  if (names.length === 0 || names.includes(column)) return column;
  const found = names.find((name) => name.toLowerCase() === column.toLowerCase());
  if (found !== undefined) return found;
  throw new FluidError('unknown-name', `The stream ${id} has no column ${column}. ${suggest(column, names)}`);
}

function wayOf(context: RunContext, found: SourceStream): Pick<Wanted, 'way' | 'cursor' | 'why'> {
  const { mode, source } = context;
  const { canIncrement, ownCursor, fields, id } = found;
  if (mode === 'full_refresh') return { way: 'whole', cursor: [] };
  if (canIncrement && fields.some(({ name }) => name === DELETED_AT)) return { way: 'log', cursor: ownCursor ?? [] };
  if (needsLog(context))
    throw new FluidError(
      'unsupported-source',
      `The stream ${id} has no ${DELETED_AT}, so it is no log of changes. Set the connector to read the database's log, or follow a cursor_field in an incremental mode.`,
    );
  if (!canIncrement) return { way: 'whole', cursor: [], why: 'The connector cannot resume it.' };
  const wanted = source.cursorField && spelledBy(found, source.cursorField);
  if (wanted && ownCursor?.length && ownCursor.join('.') !== wanted)
    return {
      way: 'whole',
      cursor: [],
      why: `The connector resumes it only by ${ownCursor.join('.')}, and the cursor_field is ${wanted}.`,
    };
  const cursor = ownCursor ?? (wanted ? [wanted] : undefined);
  if (cursor) return { way: 'cursor', cursor };
  throw new FluidError(
    'invalid-contract',
    `The stream ${id} has no cursor of its own. Give the source a cursor_field.`,
  );
}

export function wantedOf<Found extends SourceStream>(
  context: RunContext,
  offered: readonly Found[],
  connector: string,
): Wanted<Found>[] {
  const wanted = context.streams.map((stream) => {
    const found = findStream(stream, offered, context, connector);
    return { stream, found, ...wayOf(context, found) };
  });
  for (const { stream, found } of wanted) {
    const first = wanted.find((each) => each.found === found)?.stream;
    if (first && first !== stream)
      throw new FluidError('invalid-contract', `${first.name} and ${stream.name} are the same stream of ${connector}.`);
  }
  return wanted;
}

/** The stream that a record, a state or a status speaks of. Connectors in Python leave the namespace out. */
export function streamCalled<Each extends Wanted>(
  wanted: readonly Each[],
  name: unknown,
  namespace: unknown,
): Each | undefined {
  const named = wanted.filter(({ found }) => found.table === name);
  const [only, other] = named;
  const isLoose = other === undefined && (!namespace || only?.found.schema === undefined);
  return named.find(({ found }) => found.schema === (namespace || undefined)) ?? (isLoose ? only : undefined);
}
