// Random histories of a source, of runs and of failures, played on the product and on a model in memory.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { apply } from '../../src/app/apply/apply.js';
import { FluidError } from '../../src/core/diagnostics/errors.js';
import { cursorSet, cursorShow, dlqList } from '../../src/index.js';
import { createServices } from '../../src/wiring.js';
import { AT, acquisition, ID, KEY, localAt, NOTE, site } from './landing.js';

export const MODES = ['full_refresh', 'incremental_append', 'incremental_dedup', 'incremental_merge'];

const BINDINGS = [localAt('out.parquet'), localAt('out/'), localAt('out.csv', 'csv'), localAt('out/', 'json')];
const LATENESS = 2;
const FAULTS = ['before-publish', 'after-publish', 'before-record', 'source-gone'];

const time = (hour) => new Date(Date.UTC(2026, 0, 1, hour)).toJSON().replace('.000', '');
const spell = ({ id, note, hour }) => `${id},${note},${time(hour)}`;
const isBad = ({ note }) => note === 'bad';

/** Few ids, notes and hours, so that rows collide. `step` is from the source's latest hour, and may be late. */
const change = fc.record({
  id: fc.integer({ min: 1, max: 4 }),
  note: fc.constantFrom('a', 'b', 'bad'),
  step: fc.constantFrom(0, 0, 1, 1, 3, -1, -LATENESS, -LATENESS - 1),
});
const event = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      is: fc.constant('run'),
      added: fc.array(change, { maxLength: 4 }),
      fault: fc.constantFrom(undefined, undefined, ...FAULTS),
    }),
  },
  { weight: 1, arbitrary: fc.record({ is: fc.constant('forget'), rows: fc.nat(3) }) },
  {
    weight: 1,
    arbitrary: fc.record({ is: fc.constant('backfill'), from: fc.nat(12), hours: fc.integer({ min: 1, max: 6 }) }),
  },
  { weight: 1, arbitrary: fc.record({ is: fc.constant('set-cursor'), hour: fc.nat(12) }) },
  { weight: 1, arbitrary: fc.constant({ is: 'refresh' }) },
);
export const history = (length) =>
  fc.record({
    binding: fc.constantFrom(...BINDINGS),
    events: fc.array(event, { minLength: length, maxLength: length }),
  });

/** The rows of `wanted` beyond those of `had`, counting each as often as it comes. */
function beyond(wanted, had) {
  const left = had.map(spell);
  return wanted.filter((row) => !(left.includes(spell(row)) && left.splice(left.indexOf(spell(row)), 1)));
}

/** What a run that commits makes of the model; undefined where it must be refused. */
function modelRun(model, source, mode, { range, isRefresh }) {
  const replaces = mode === 'full_refresh' || isRefresh;
  const start = replaces ? { rows: [], dlq: [], cursor: undefined } : model;
  const [from, to] = range ?? [(start.cursor ?? -Infinity) - LATENESS, Infinity];
  const read = source.filter(({ hour }) => hour >= from && hour < to);
  const good = read.filter((row) => !isBad(row));
  if (replaces && good.length === 0 && (read.length > 0 || model.rows.length > 0)) return undefined;
  const byKey = new Map(start.rows.map((row) => [row.id, row]));
  for (const row of good) if (row.hour >= (byKey.get(row.id)?.hour ?? -Infinity)) byKey.set(row.id, row);
  const hours = [start.cursor ?? [], range || mode === 'full_refresh' ? [] : good.map(({ hour }) => hour)].flat();
  return {
    rows: /dedup|merge/.test(mode) ? [...byKey.values()] : [...start.rows, ...beyond(good, start.rows)],
    dlq: [...start.dlq, ...beyond(read.filter(isBad), start.dlq)],
    cursor: hours.length > 0 ? Math.max(...hours) : undefined,
  };
}

/** The real services, but for one step that fails once. */
function failingAt(fault, cwd) {
  const real = createServices({ cwd, variables: {}, now: () => new Date() });
  const fail = () => Promise.reject(new FluidError('connection-failed', fault));
  let hasPublished = false;
  return {
    ...real,
    async openSink(...request) {
      const sink = await real.openSink(...request);
      const publishing = (draft) => async (commit) => {
        if (fault !== 'before-publish') await draft.publish(commit);
        hasPublished = true;
        if (fault?.endsWith('publish')) await fail();
      };
      return {
        ...sink,
        stage: (staged) => sink.stage(staged).then((draft) => ({ ...draft, publish: publishing(draft) })),
      };
    },
    async openState(...request) {
      const state = await real.openState(...request);
      const saveCommit = (key, commit) =>
        fault === 'before-record' && hasPublished ? fail() : state.saveCommit(key, commit);
      return { ...state, saveCommit };
    },
  };
}

export async function play(mode, { binding, events }) {
  const schema = [/dedup|merge/.test(mode) ? KEY : ID, NOTE, AT];
  const quality = { gates: [{ rule: 'regex', column: 'note', pattern: '^.$', severity: 'error' }] };
  const lateness = mode === 'full_refresh' ? {} : { watermark: { allowedLateness: `PT${LATENESS}H` } };
  const here = site(acquisition({ schema, mode, binding, quality, source: lateness }));
  const files = binding.location.path.replace(/\/$/, `/*.${binding.format}`);
  let source = [{ id: 1, note: 'a', hour: 5 }];
  let model = { rows: [], dlq: [], cursor: undefined };

  async function run(how, fault) {
    here.write('in.csv', `id,note,at\n${source.map((row) => `${spell(row)}\n`).join('')}`);
    if (fault === 'source-gone') rmSync(join(here.cwd, 'in.csv'));
    const options = {
      fullRefresh: how.isRefresh,
      from: how.range && time(how.range[0]),
      to: how.range && time(how.range[1]),
    };
    const result = await apply('c.yaml', options, failingAt(fault, here.cwd));
    const next = modelRun(model, source, mode, how);
    expect(result.state, result.error).toBe(next && fault === undefined ? 'succeeded' : 'failed');
    expect(result.records_read).toBe(result.records_total + result.records_rejected + result.records_skipped);
    if (next && fault !== 'before-publish' && fault !== 'source-gone') model = next;
    const held = await here.rows(files, `id || ',' || note || ',' || strftime("at"::TIMESTAMP, '%Y-%m-%dT%H:%M:%SZ')`);
    // A reader that globs a folder may see more after a failure, until the next commit.
    if (result.state === 'succeeded' || !files.includes('*')) expect(held.flat()).toEqual(model.rows.map(spell).sort());
    return result;
  }

  await run({});
  for (const each of events) {
    if (each.is === 'run') {
      for (const { step, ...row } of each.added)
        source = [...source, { ...row, hour: Math.max(5, ...source.map(({ hour }) => hour)) + step }];
      await run({}, each.fault);
    } else if (each.is === 'forget') source = source.slice(each.rows);
    else if (each.is === 'refresh') await run({ isRefresh: true });
    else if (mode === 'full_refresh') continue;
    else if (each.is === 'backfill') await run({ range: [each.from, each.from + each.hours] });
    else {
      expect((await cursorSet('p', time(each.hour), here.context)).error).toBeNull();
      model = { ...model, cursor: each.hour };
    }
  }
  await run({});
  const rejected = (await dlqList('p', here.context)).map(({ record }) => Object.values(record).join());
  expect(rejected.sort()).toEqual(model.dlq.map(spell).sort());
  expect((await cursorShow('p', here.context))[0].value).toBe(model.cursor === undefined ? null : time(model.cursor));
}
