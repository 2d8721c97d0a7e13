// What the sinks of tables decide alike: whether a stored record counts, and how new rows meet a table's columns.
import { FluidError, hasCode, QueryError } from '../core/diagnostics/errors.js';
import type { Commit } from '../core/model/commit.js';
import { matchNames } from '../core/model/names.js';
import type { Storage } from '../core/model/storage.js';
import { holdsAll } from '../core/model/widening.js';
import type { Change } from './sink.js';
import { readCommit } from './stored-commit.js';

/** The table of commit records, in the schema of the tables that they are about. */
export const COMMITS_TABLE = '_fluid_commits';

/** A record does not count once others have emptied its table, or have filled one that it left empty. */
export function standingCommit(
  [record, hadRows]: readonly unknown[] = [],
  hasRows: boolean,
  label: string,
): Commit | undefined {
  if (record === undefined) return undefined;
  const commit = readCommit(String(record), label);
  return hadRows === hasRows ? commit : undefined;
}

export interface TypedColumn {
  readonly name: string;
  /** As the engine spells it. */
  readonly type: string;
  readonly storage: Storage;
}

/** A column of the new rows, and where it goes. */
export interface Fitting<Column extends TypedColumn = TypedColumn> {
  readonly from: Column;
  readonly to: Column;
  readonly step: 'keep' | 'add' | 'retype';
}

interface Meeting<Column> {
  readonly change: Pick<Change, 'kind' | 'columns'>;
  /** One for each of the change's columns. */
  readonly staged: readonly Column[];
  readonly held: readonly Column[];
  readonly last: Commit | undefined;
  readonly label: string;
  /** Whether each value of a column would still be the same value in the other column's type. */
  survives(side: 'staged' | 'held', column: Column, other: Column): Promise<boolean>;
}

/**
 * A column keeps its type, which its owner may have chosen, until the contract's type outgrows it or a value needs
 * more room. A value that would change is refused.
 */
export async function fitColumns<Column extends TypedColumn>(meeting: Meeting<Column>): Promise<Fitting<Column>[]> {
  const { change, staged, held, last, label, survives } = meeting;
  const namesOf = (columns: readonly Column[]): string[] => columns.map(({ name }) => name);
  const matches = matchNames(namesOf(staged), namesOf(held));

  async function stepFor(from: Column, to: Column, index: number): Promise<Fitting['step']> {
    if (from.type === to.type) return 'keep';
    const now = change.columns[index];
    const before = last?.columns.find(({ name }) => name === now?.name);
    const hasGrown = now && before && !holdsAll(before.storage, now.storage) && !holdsAll(to.storage, from.storage);
    const widens = holdsAll(from.storage, to.storage);
    if (hasGrown && (widens || change.kind === 'replace' || (await survives('held', to, from)))) return 'retype';
    if (await survives('staged', from, to)) return 'keep';
    if (widens) return 'retype';
    throw new FluidError(
      'load-refused',
      `The column "${to.name}" of ${label} is ${to.type}, which cannot hold every new value (${from.type}) as it is. Alter the column, or declare its type in the contract.`,
    );
  }

  const fittings: Fitting<Column>[] = [];
  for (const [index, from] of staged.entries()) {
    const [match, other] = matches[index] ?? [];
    if (other !== undefined)
      throw new FluidError(
        'ambiguous-input',
        `${label} has two columns that could be "${from.name}". Spell its physical name as the table does.`,
      );
    const to = held[match ?? -1];
    const step = to === undefined ? 'add' : await stepFor(from, to, index);
    fittings.push({ from, to: step === 'keep' && to ? to : { ...from, name: to?.name ?? from.name }, step });
  }
  return fittings;
}

/** Whether a value that was sent in one type may be read as another value from a column of the other. */
export function mayReadBackChanged(sent: Storage, held: Storage): boolean {
  if (sent.kind === 'text' || sent.kind === 'binary') return true;
  const isNumber = ['integer', 'decimal', 'float'].includes(sent.kind);
  return (sent.kind === 'float' && held.kind === 'float') || (isNumber && held.kind === 'other');
}

/** A statement that the database refused, as a failure to write. */
export function asWriteFailure(cause: unknown, label: string): unknown {
  if (!hasCode(cause, 'query-failed')) return cause;
  const said = (cause instanceof QueryError ? cause.discreetly : undefined) ?? cause.message;
  return new FluidError('write-failed', `Cannot write to ${label}: ${said.replace(/\.$/, '')}.`, { cause });
}
