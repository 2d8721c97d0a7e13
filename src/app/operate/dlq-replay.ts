// Lands rejected rows once they are mended.

import { allRows } from '../../api/engine.js';
import type { Workbench } from '../../api/workbench.js';
import { cellJson } from '../../core/checks/values/value.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { primaryKeyOf } from '../../core/model/contract.js';
import { type DlqEntry, parseDlqJson } from '../../core/model/dlq.js';
import { groupBy } from '../../core/model/group-by.js';
import { needsSteps } from '../../core/model/pipeline.js';
import type { ApplyResult } from '../../core/model/plan.js';
import type { MalformedRow } from '../../core/model/results.js';
import type { Run } from '../../core/model/run.js';
import { counted } from '../../core/model/wording.js';
import { isBeyondJudging, type Mended, matchMended, sealedIn, textOf } from '../../core/runs/mending.js';
import { NO_COUNTS, withCounts } from '../../core/runs/tally.js';
import { call, join, NULL, sql } from '../../core/sql/sql.js';
import { resultOf } from '../apply/apply.js';
import { CONTROL_KEYS, emptyPart, openFiles, openLines, type Part } from '../apply/delivery.js';
import { type Attempt, acquiringOf, refuseLoad, type StatefulJob } from '../apply/job.js';
import { type Landing, withLandings } from '../apply/landing.js';
import { runBuild } from '../apply/run-build.js';
import { noDataAt } from '../check/find-files.js';
import type { Services } from '../services.js';
import { entriesByFeed, entriesOf, withBench } from './dlq.js';
import { type Feed, type StreamOptions, withApplied } from './open-product.js';

export interface DlqReplayOptions extends StreamOptions {
  readonly runId?: string | undefined;
  /** A file of mended entries or records. Without one, the pending rows are tried again as they are. */
  readonly from?: string | undefined;
}

/** The rows of a file, each value as JSON has it. A CSV file's header is found by the first stream's columns. */
async function readMended(
  job: StatefulJob & { readonly bench: Workbench },
  path: string,
  { dataset }: Feed,
): Promise<DlqEntry['record'][]> {
  const { bench, services } = job;
  const { files, skipped } = await services.files.find(path, {});
  if (files.length === 0) throw noDataAt(services.files.label(path), skipped);
  const source = await openFiles(files, {}, { bench, services, dataset });
  const cells = [source.malformed ?? NULL, ...source.columns.map(cellJson)];
  const rows = await allRows(bench.stream(sql`SELECT ${join(cells)} FROM ${source.relation}`));
  return rows.map(([malformed, ...values], index) => {
    if (malformed !== null) {
      const { line, cause }: MalformedRow = JSON.parse(String(malformed));
      const where = line === null ? `Row ${index + 1}` : `Line ${line}`;
      throw new FluidError(
        'unreadable-file',
        `${where} of ${services.files.label(path)} ${cause}. Nothing was replayed.`,
      );
    }
    // An entry's own `id` must not pass for a column that is spelled otherwise.
    const names = source.columns.map(({ name }) =>
      source.columns.some((each) => each.name === 'record') && name.toLowerCase() === 'id' ? 'id' : name,
    );
    return Object.fromEntries(names.map((name, at) => [name, parseDlqJson(String(values[at]))]));
  });
}

/** Whether a later run has landed rows, among which the source may have sent these again, mended. */
async function hasLoadedSince({ state, key, recipe }: Attempt, rows: readonly Mended[]): Promise<boolean> {
  const runs = await state.runs(key, { build: recipe.id });
  const lastLoad = runs.findIndex(({ kind, records_total }) => kind !== 'dlq_replay' && records_total > 0);
  const since = new Set(runs.slice(0, lastLoad < 0 ? undefined : lastLoad + 1).map(({ run_id }) => run_id));
  return rows.some(({ entry }) => !since.has(entry.run_id));
}

/** Each value is read as text that was typed, so that the source's own spellings hold as they did. */
async function partOf({ attempt, dataset }: Landing, stream: string, rows: readonly Mended[]): Promise<Part> {
  const { bench, services, recipe } = attempt;
  const lines = rows.map((mended) => {
    const values = Object.entries(mended.record)
      .filter(([name]) => !name.startsWith('_fluid_'))
      .map(([name, value]) => [name, textOf(value)]);
    const controls = {
      [CONTROL_KEYS.replayed]: mended.entry.id,
      [CONTROL_KEYS.sealed]: sealedIn(mended),
      [CONTROL_KEYS.op]: mended.entry.op ?? undefined,
    };
    return `${JSON.stringify({ ...Object.fromEntries(values), ...controls })}\n`;
  });
  const { source, controls } = await openLines(lines, 'the DLQ', { bench, services, dataset });
  const columns = source.columns.map((column) => ({
    ...column,
    sql: call('jsonText', column.sql),
    storage: { kind: 'text', origin: 'delimited' } as const,
  }));
  const fields = columns.map(({ name }) => ({ name, type: null }));
  return {
    ...emptyPart(stream),
    source: { ...source, columns },
    controls,
    fields,
    settings: acquiringOf(recipe)?.source.settings ?? {},
    bytes: undefined,
    areNew: !(await hasLoadedSince(attempt, rows)),
  };
}

async function land(
  attempt: Attempt,
  feeds: readonly Feed[],
  chosen: ReadonlyMap<string, Mended>,
  options: DlqReplayOptions,
): Promise<void> {
  const { journal } = attempt;
  const pipeline = acquiringOf(attempt.recipe)?.pipeline;
  if (
    pipeline &&
    (pipeline.undeclared !== 'keep' ||
      needsSteps(pipeline) ||
      pipeline.rulesBefore.length + pipeline.rulesAfter.length > 0)
  )
    throw new FluidError(
      'unsupported-source',
      `The rows of ${attempt.contract.id} may have been rejected at any of its steps, so none is replayed. Mend the source, and run it again.`,
    );
  const streams = new Map(
    [...groupBy(feeds, ({ dataset }) => dataset)].map(([dataset, own]) => [dataset, own.map(({ stream }) => stream)]),
  );
  await withLandings(attempt, streams, async (landings) => {
    for (const feed of feeds) {
      const landing = landings.get(feed.dataset);
      // Under the lock, and after the sink has had its say on what an earlier replay landed.
      const now = new Map(
        (
          await entriesOf(attempt, feed, {
            ...options,
            all: true,
            onWarning: (message) => journal.warn(message, 'dlq'),
          })
        ).map((entry) => [entry.id, entry.status]),
      );
      const own = [...chosen.values()].filter(({ entry }) => now.has(entry.id));
      const pending = own.filter(({ entry }) => now.get(entry.id) === 'pending');
      const rows = pending.filter((mended) => !isBeyondJudging(mended));
      const counts = {
        ...NO_COUNTS,
        already_landed: own.length - pending.length,
        rejected: pending.length - rows.length,
      };
      for (const each of journal.streamsOf(feed.dataset.name))
        if (each.name === feed.stream && each.records_read === 0) journal.setStream(withCounts(each, counts));
      if (counts.rejected > 0)
        journal.warn(
          `In ${counted(counts.rejected, 'row')}, what was at fault is still a token, or an unsplit line. Write its values in clear.`,
          'dlq',
        );
      if (landing && rows.length > 0) await landing.add(await partOf(landing, feed.stream, rows));
    }
  });
  const { records_total, records_rejected } = journal.run;
  if (records_total === 0 && records_rejected > 0)
    refuseLoad(
      `No row landed, and ${counted(records_rejected, 'row')} still ${records_rejected === 1 ? 'breaks' : 'break'} the rules.`,
    );
}

/** Each row lands once, however often it is replayed. One that is still at fault stays in the DLQ. No cursor moves. */
export function replayDlq(target: string, options: DlqReplayOptions, services: Services): Promise<ApplyResult> {
  return withApplied(target, options, true, services, async (job) => {
    const { from } = options;
    const { byFeed, mended } = await withBench(job, async (open) => {
      const found = await entriesByFeed(open, { ...options, all: from !== undefined });
      const [first] = found.keys();
      if (first === undefined) throw new FluidError('usage', `${job.key.product} has no acquisition, and so no DLQ.`);
      const entries = [...found.values()].flat();
      if (from === undefined)
        return {
          byFeed: found,
          mended: entries
            .filter(({ status }) => status === 'pending')
            .map((entry) => ({ entry, record: entry.record })),
        };
      const keyOf = ({ stream }: DlqEntry): string[] => {
        const { dataset } = [...found.keys()].find((feed) => feed.stream === stream) ?? first;
        return primaryKeyOf(dataset).map(({ physicalName }) => physicalName);
      };
      return {
        byFeed: found,
        mended: matchMended(await readMended(open, from, first), entries, keyOf, services.files.label(from)),
      };
    });
    const chosen = new Map(mended.map((each) => [each.entry.id, each]));
    const needed = [...byFeed].filter(([, entries]) => entries.some(({ id }) => chosen.has(id))).map(([feed]) => feed);
    const runs: Run[] = [];
    for (const [recipe, feeds] of groupBy(
      needed.length > 0 ? needed : [...byFeed.keys()].slice(0, 1),
      (feed) => feed.recipe,
    ))
      runs.push(
        await runBuild(job, {
          recipe,
          intent: { kind: 'dlq_replay' },
          work: (attempt) => land(attempt, feeds, chosen, options),
        }),
      );
    return resultOf(runs);
  });
}
