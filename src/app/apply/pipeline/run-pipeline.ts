// Takes a source through its transformations and the rules between them, and hands what is left to the write path.

import { sqlOf } from '../../../core/checks/own-sql.js';
import { cellText } from '../../../core/checks/values/value.js';
import {
  columnsWrittenBy,
  needsSteps,
  type Pipeline,
  type Transformation,
  type Versioning,
} from '../../../core/model/pipeline.js';
import type { Acquiring } from '../../../core/model/recipe.js';
import { isConstraint, type Rule } from '../../../core/model/rule.js';
import { sum } from '../../../core/model/sum.js';
import { counted, listed } from '../../../core/model/wording.js';
import { columnOf } from '../../../core/runs/operations.js';
import type { Controls } from '../../../core/runs/staging.js';
import { mayMend, namesReadBy } from '../../../core/runs/step-reads.js';
import { asMoment, controlColumns, versionsOf } from '../../../core/runs/versions.js';
import { and, isIn, isNotNull, isNull, isTrue, join, name, sql, text } from '../../../core/sql/sql.js';
import { wordsOf } from '../../../core/sql/words.js';
import { type Part, partOfSource, type Screened } from '../delivery.js';
import { type Attempt, refuseLoad } from '../job.js';
import { type Landing, withLandings } from '../landing.js';
import { stored } from '../links.js';
import { streamsOf } from '../preflight.js';
import { softDeleteOf } from '../soft-delete.js';
import { orderChanges } from './changes.js';
import { Passage } from './passage.js';
import { heldRows, openReferences, type References } from './references.js';
import { asDeclared, predicate, screenPart } from './screen.js';
import { readFiles, workableRows } from './source-files.js';
import { pastWatermark } from './watermark.js';

const controlsIn =
  ({ changes }: Pipeline) =>
  ({ source }: Part): Controls => {
    const cell = changes && source.columns.find((each) => each.name === changes.column);
    return changes && cell ? { isDelete: isTrue(isIn(cellText(cell), changes.deletes.map(text))) } : {};
  };

/** Those of a row's own values. One that does not reject is left to the end, so that it counts once. */
function columnRules({ dataset }: Landing, passage: Passage): Rule[] {
  return dataset.rules.filter(
    ({ demand, severity, columns }) =>
      severity === 'blocking' &&
      (isConstraint(demand) || demand.is === 'type' || demand.is === 'required') &&
      columns.every((column) => dataset.columns.includes(column) && passage.has(column)),
  );
}

function undeclaredIn({ dataset }: Landing, { changes }: Pipeline, names: readonly string[]): string[] {
  const known = [...dataset.columns.map(({ physicalName }) => physicalName), changes?.column, changes?.order];
  return names.filter((each) => !known.some((own) => own?.toLowerCase() === each.toLowerCase()));
}

/** A row that is rejected must not close the version before it, so all is judged first. */
async function toVersions(landing: Landing, passage: Passage, versioning: Versioning): Promise<void> {
  const { attempt, dataset } = landing;
  const controls = controlColumns(versioning);
  await passage.addAsNull(dataset.columns);
  const { changedAt } = versioning;
  const needed = [
    ...versioning.key.map((key) => name(key)),
    ...(changedAt === undefined ? [] : [asMoment(name(changedAt))]),
  ];
  await passage.screen({
    columns: dataset.columns,
    rules: [
      ...columnRules(landing, passage).filter(
        ({ columns }) => !columns.some((column) => controls.includes(column.name)),
      ),
      predicate(landing, 'scd2_key_and_time', and(...needed.map(isNotNull))),
    ],
  });
  const held = await stored(attempt, sql`SELECT * FROM ${await heldRows(landing)}`);
  const { query, late } = versionsOf(versioning, passage.rows, held.relation, attempt.services.now());
  const count = Number((await attempt.bench.rows(late))[0]?.[0]);
  if (count > 0)
    attempt.journal.warn(`${counted(count, 'change')} from before the current version of their key did not land.`);
  await passage.become(query);
}

/** Whether a rule names a column that only a later step makes. */
function awaitsColumn(rule: Rule, { dataset }: Landing, passage: Passage, later: readonly Transformation[]): boolean {
  const named = wordsOf(sqlOf(rule) ?? '');
  return later
    .flatMap((step) => columnsWrittenBy(step) ?? dataset.columns.map(({ physicalName }) => physicalName))
    .filter((made) => !columnOf(passage.rows, made))
    .some((made) => named.has(made.toLowerCase()) || rule.columns.some(({ physicalName }) => physicalName === made));
}

async function pass(landing: Landing, pipeline: Pipeline, passage: Passage): Promise<void> {
  const { dataset } = landing;
  const { before, after, rulesBefore, rulesAfter, changes, versioning } = pipeline;
  for (const [at, step] of before.entries()) {
    const isFinal = (column: string): boolean => !before.slice(at).some((later) => mayMend(later, column));
    // SQL over a table was written for that table's types.
    const isOwnSql = pipeline.table !== undefined && ['filter', 'set'].includes(step.operation.is);
    if (!isOwnSql) await passage.typeColumns(namesReadBy(step.operation).filter(isFinal));
    await passage.transform(step);
  }
  const controls = versioning ? controlColumns(versioning) : [];
  const screenColumns = (others: readonly Rule[]): Promise<void> => {
    const present = dataset.columns.filter((column) => passage.has(column) && !controls.includes(column.name));
    const own = columnRules(landing, passage).filter(({ columns }) =>
      columns.every((column) => present.includes(column)),
    );
    return passage.screen({ columns: present, rules: [...own, ...others] });
  };
  const waiting = rulesBefore.filter((rule) => awaitsColumn(rule, landing, passage, after));
  await screenColumns(rulesBefore.filter((rule) => !waiting.includes(rule)));
  for (const step of after) await passage.transform(step);

  const names = passage.rows.columns.map((column) => column.name);
  const unknown = pipeline.undeclared === 'reject' ? undeclaredIn(landing, pipeline, names) : [];
  const ofUnknown =
    unknown.length > 0 ? [predicate(landing, 'unknown_fields', and(...unknown.map((each) => isNull(name(each)))))] : [];
  await passage.screen({ columns: [], rules: [...waiting, ...rulesAfter, ...ofUnknown] });
  // What the write path would reject must neither move the watermark nor be compared with the table.
  if (after.length > 0 && (changes || pipeline.skips?.is === 'rows')) await screenColumns([]);
  await orderChanges(landing, passage, pipeline);
  if (versioning) {
    const kept = passage.rows.columns.filter((column) => undeclaredIn(landing, pipeline, [column.name]).length === 0);
    if (kept.length < names.length)
      await passage.become(sql`SELECT ${join(kept.map((column) => name(column.name)))} FROM ${passage.rows.relation}`);
    await toVersions(landing, passage, versioning);
  }
}

async function transformed(
  landing: Landing,
  pipeline: Pipeline,
  { links, rowsOf }: References,
  files: Part | undefined,
): Promise<Part> {
  const { attempt, dataset } = landing;
  const { bench } = attempt;
  const malformed: Screened[] = [];
  if (files?.source.malformed) {
    const [[count] = []] = await bench.rows(
      sql`SELECT count(${files.source.malformed}) FROM ${files.source.relation} AS delivered`,
    );
    if (Number(count) > 0) malformed.push(await screenPart(landing, files, { columns: [], rules: [] }));
  }
  const query = files
    ? await workableRows(landing, files, pipeline)
    : pipeline.table && sql`SELECT * FROM ${await rowsOf(pipeline.table)}`;
  if (query === undefined) throw new TypeError('The pipeline has no source.');
  const passage = new Passage(landing, pipeline, links, await stored(attempt, query), controlsIn(pipeline));
  const watermark = pipeline.skips?.is === 'rows' && (await pastWatermark(landing, passage, pipeline.skips.column));
  const turnedAway = [...malformed, ...passage.screened].map(({ counts }) => counts.rejected + counts.already_landed);
  const read = passage.rows.count + sum(turnedAway);
  await pass(landing, pipeline, passage);
  const checkpoint = watermark ? await watermark.checkpoint() : files?.checkpoint;

  const result = sql`(SELECT ${asDeclared(passage.rows, dataset.columns)} FROM ${passage.rows.relation} AS source)`;
  const part = partOfSource(
    dataset.name,
    await bench.sourceOf(
      result,
      dataset.name,
      dataset.columns.map(({ physicalName }) => physicalName),
    ),
  );
  const judged = [...pipeline.rulesBefore, ...pipeline.rulesAfter].map(({ id }) => id);
  for (const { message } of files?.source.warnings() ?? []) attempt.journal.warn(message);
  const journey = { read, screened: [...malformed, ...passage.screened], judged };
  return { ...part, checkpoint, bytes: files?.bytes, journey, controls: controlsIn(pipeline)(part) };
}

function withDeclaredColumns(landing: Landing, pipeline: Pipeline, part: Part): Part {
  const { attempt, dataset } = landing;
  const names = part.fields.map((field) => field.name);
  const { flag, time, reason } = softDeleteOf(attempt.recipe, dataset) ?? {};
  const lacking = dataset.columns
    .filter(({ physicalName }) => ![...names, flag, time, reason].includes(physicalName))
    .map((column) => column.name);
  if (pipeline.needsAllColumns && names.length > 0 && lacking.length > 0)
    refuseLoad(`The rows of ${dataset.name} lack ${listed(lacking)}, and its schema_policy has evolution: strict.`);
  const undeclared = dataset.columns.length === 0 ? [] : undeclaredIn(landing, pipeline, names);
  if (pipeline.undeclared === 'warn' && undeclared.length > 0)
    attempt.journal.warn(
      `The model lacks ${listed(undeclared)}, so that did not land. To keep it, say unknown_fields: allow.`,
    );
  const { column, order } = pipeline.changes ?? {};
  const ofChanges = [column, order].filter(
    (each) => !dataset.columns.some(({ physicalName }) => physicalName === each),
  );
  const isKept = ({ name: own }: { name: string }): boolean =>
    !ofChanges.includes(own) && (pipeline.undeclared === 'keep' || !undeclared.includes(own));
  return {
    ...part,
    fields: part.fields.filter(isKept),
    source: { ...part.source, columns: part.source.columns.filter(isKept) },
  };
}

/** Without these, files go to the write path as they are, in one pass. */
function needsPassage(landing: Landing, pipeline: Pipeline, files: Part): boolean {
  const { undeclared, rulesBefore, rulesAfter } = pipeline;
  const judged = [...rulesBefore, ...rulesAfter];
  const hasOthers =
    undeclaredIn(
      landing,
      pipeline,
      files.fields.map((field) => field.name),
    ).length > 0;
  const areOfTable = judged.every((rule) =>
    landing.dataset.rules.some(({ id, demand }) => id === rule.id && demand.is === 'expression'),
  );
  return needsSteps(pipeline) || !areOfTable || (hasOthers && (undeclared === 'reject' || judged.length > 0));
}

export async function runPipeline(attempt: Attempt, acquiring: Acquiring, pipeline: Pipeline): Promise<void> {
  await withLandings(attempt, streamsOf(attempt.recipe), async (landings) => {
    for (const [dataset, landing] of landings) {
      const references = await openReferences(landing);
      const files = pipeline.table
        ? undefined
        : await readFiles(landing, dataset.id ?? dataset.name, acquiring, pipeline);
      const isEmpty = files?.source.columns.length === 0;
      if (isEmpty && pipeline.whenEmpty === 'fail')
        refuseLoad(`The source of ${dataset.name} has nothing new, and empty_behavior is fail.`);
      if (isEmpty && pipeline.whenEmpty === 'skip') continue;
      const part =
        files && (isEmpty || !needsPassage(landing, pipeline, files))
          ? files
          : await transformed(landing, pipeline, references, files);
      await landing.add(withDeclaredColumns(landing, pipeline, part));
      await landing.finish();
    }
  });
}
