// Links and parents as the rules of one engine see them.
import type { Engine } from '../../api/engine.js';
import { createFrame, type Delivery, type Frame } from '../../core/checks/frame.js';
import { guessTypes } from '../../core/checks/link-types.js';
import { typedTable } from '../../core/checks/own-sql.js';
import { Unrunnable } from '../../core/checks/unrunnable.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { allColumns } from '../../core/model/contract.js';
import type { Link } from '../../core/model/link.js';
import { counted } from '../../core/model/wording.js';
import type { SourceColumn } from '../../core/sql/source.js';
import { join, name, sql } from '../../core/sql/sql.js';
import { wordsOf } from '../../core/sql/words.js';
import { ask, attempt, withoutValues } from './attempt.js';
import type { Parent } from './supporting.js';

/** A dataset's rows under a link's name. `sources` is the SQL that may read it. */
export async function asLinked(
  engine: Engine,
  delivery: Delivery,
  link: Link,
  sources: readonly string[],
): Promise<Delivery | Unrunnable> {
  const dataset = { ...delivery.dataset, name: link.name, physicalName: link.name };
  const linked = { ...delivery, dataset, link };
  if (dataset.columns.length > 0) return linked;
  const words = wordsOf([...sources, link.filter ?? '', link.query ?? ''].join('\n'));
  const question = guessTypes(linked, (column) => words.has(column.toLowerCase()));
  const guessed = question && (await attempt(() => ask(engine, question)));
  if (guessed instanceof FluidError)
    return new Unrunnable('errored', `The link ${link.name} cannot be read. ${guessed.message}`, guessed.fault);
  if (guessed?.malformed)
    return new Unrunnable(
      'errored',
      `${counted(guessed.malformed, 'row')} of the link ${link.name} cannot be split into values.`,
    );
  return { ...linked, dataset: { ...dataset, columns: guessed?.columns ?? [] } };
}

/** The frame that has a parent's columns. A key that no contract declares is taken from the link's rows as SQL sees them. */
export async function withKeys(engine: Engine, frame: Frame, { columns }: Parent): Promise<Frame> {
  const declared = allColumns(frame.dataset.columns);
  if (columns.every((column) => declared.includes(column))) return frame;
  const table = typedTable(frame);
  const cells: SourceColumn[] = [];
  const selected = [];
  for (const [index, { physicalName }] of columns.entries()) {
    const typeOf = (own: string) =>
      attempt(() => engine.describe(sql`SELECT linked.${name(own)} FROM ${table} AS linked`));
    const exact = await typeOf(physicalName);
    const own = exact instanceof FluidError ? physicalName.toLowerCase() : physicalName;
    const types = own === physicalName ? exact : await typeOf(own);
    if (types instanceof FluidError || types[0] === undefined) {
      const why = types instanceof FluidError ? ` ${withoutValues(types, [frame])}` : '';
      throw new Unrunnable('errored', `The link ${frame.dataset.name} gives no ${physicalName}.${why}`);
    }
    const alias = name(`_fluid_key${index}`);
    selected.push(sql`linked.${name(own)} AS ${alias}`);
    cells.push({ name: physicalName, sql: alias, storage: types[0], isPartition: false });
  }
  const relation = sql`(SELECT ${join(selected)} FROM ${table} AS linked)`;
  const source = { ...frame.source, relation, columns: cells, malformed: undefined };
  return createFrame({ dataset: { ...frame.dataset, columns }, source, settings: {}, dialect: frame.dialect });
}
