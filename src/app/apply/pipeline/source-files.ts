// A pipeline's files: which of them are new, and their rows in a form that SQL can work on.
import { createFrame } from '../../../core/checks/frame.js';
import { readsWrongType } from '../../../core/checks/measure.js';
import { cellText } from '../../../core/checks/values/value.js';
import { hasCode } from '../../../core/diagnostics/errors.js';
import { isMapping } from '../../../core/model/document.js';
import type { Pipeline } from '../../../core/model/pipeline.js';
import type { Acquiring } from '../../../core/model/recipe.js';
import { copiedInto } from '../../../core/runs/step-reads.js';
import { FALSE, isNull, join, name, type Sql, sql } from '../../../core/sql/sql.js';
import { measureSizes } from '../../check/check-on-engine.js';
import { openPart, type Part } from '../delivery.js';
import { lineageName } from '../destination.js';
import { withGuessedTypes } from '../guessed-types.js';
import type { Landing } from '../landing.js';
import { type FoundSources, findSources } from '../run-context.js';

/** A file that has changed counts as new. */
export async function readFiles(
  landing: Landing,
  stream: string,
  acquiring: Acquiring,
  { skips, whenEmpty }: Pipeline,
): Promise<Part> {
  const { attempt, dataset, replaces } = landing;
  const { bench, services, journal, signal } = attempt;
  const { path = '', settings } = acquiring.source;
  const found: FoundSources = new Map();
  const warn = (message: string): void => journal.warn(message);
  const all = await findSources(attempt, path, { signal, found, warn }).catch((error: unknown) => {
    if (whenEmpty !== 'skip' || !hasCode(error, 'file-not-found')) throw error;
    journal.warn(`${error.message} As empty_behavior is skip, that is no error.`);
    return [];
  });
  journal.inputs.set(stream, lineageName(all.length === 1 ? (all[0]?.path ?? path) : path));
  const stamp = ({ path: own, version }: (typeof all)[number]): string =>
    services.sha256(`${own}\n${version}`).slice(0, 20);
  const earlier = replaces || skips?.is !== 'files' ? undefined : landing.placeOf(stream)?.checkpoint;
  const seen = new Set(isMapping(earlier) && Array.isArray(earlier.files) ? earlier.files : []);
  const files = all.filter((file) => !seen.has(stamp(file)));
  const rows = { files, settings, bytes: files.reduce((sum, { size }) => sum + size, 0), isWhole: true };
  const checkpoint = skips?.is === 'files' && all.length > 0 ? { files: all.map(stamp) } : undefined;
  return openPart(stream, rows, checkpoint, { bench, services, dataset, found });
}

/**
 * A declared column has its type if all its values are of it, and is else the text that a transformation may mend.
 * Any other has the type that its values suggest. Malformed rows are left out.
 */
export async function workableRows(
  { attempt: { bench }, dataset }: Landing,
  { source: whole, settings }: Part,
  { before, after }: Pipeline,
): Promise<Sql> {
  const relation = whole.malformed
    ? sql`(SELECT * FROM ${whole.relation} AS delivered WHERE ${isNull(whole.malformed)})`
    : whole.relation;
  const source = { ...whole, relation };
  const declared = dataset.columns.filter(({ physicalName }) =>
    source.columns.some((cell) => cell.name === physicalName),
  );
  const delivery = { dataset: { ...dataset, columns: declared }, source, settings, dialect: bench.dialect };
  const frame = createFrame(delivery, await measureSizes(bench, [delivery]));
  const select = (values: readonly Sql[]): Sql =>
    sql`SELECT ${join(values)} FROM ${frame.layers.over(relation, values)} AS delivered`;
  const tests = declared.map((column) => sql`bool_or(${readsWrongType(frame, [column])})`);
  const [faults = []] = await bench.rows(select([...tests, sql`bool_or(${FALSE})`]));
  const named = frame.namedColumns();
  const valueOfCell = (cell: (typeof source.columns)[number]): Sql => {
    const isFaulty = faults[declared.findIndex(({ physicalName }) => physicalName === cell.name)] === true;
    return sql`${(isFaulty ? undefined : named.find((each) => each.name === cell.name)?.sql) ?? cellText(cell)} AS ${name(cell.name)}`;
  };
  const isDeclared = (cell: { name: string }): boolean =>
    declared.some(({ physicalName }) => physicalName === cell.name);
  const others = source.columns.filter((cell) => !isDeclared(cell));
  if (others.length === 0) return select(source.columns.map(valueOfCell));
  const guessed = await withGuessedTypes(
    bench,
    { ...source, columns: others },
    sql`(${select(others.map(valueOfCell))})`,
    settings,
    copiedInto(
      dataset.columns.flatMap(({ physicalName, type }) => (type.kind === 'string' ? physicalName : [])),
      [...before, ...after],
    ),
  );
  if (declared.length === 0) return sql`SELECT * FROM ${guessed}`;
  const known = await bench.store(select(source.columns.filter(isDeclared).map(valueOfCell)));
  if (known.count === 0) return select(source.columns.map(valueOfCell));
  const rest = await bench.store(sql`SELECT * FROM ${guessed}`);
  return sql`SELECT ${join(source.columns.map((cell) => name(cell.name)))} FROM ${known.relation} POSITIONAL JOIN ${rest.relation}`;
}
