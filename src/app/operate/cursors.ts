// A stream's place, which is read from its sink and set by a commit there.

import { FluidError } from '../../core/diagnostics/errors.js';
import type { ApplyResult } from '../../core/model/plan.js';
import type { StreamCursor } from '../../core/model/run.js';
import { listed } from '../../core/model/wording.js';
import { resultOf } from '../apply/apply.js';
import { destinationOf } from '../apply/destination.js';
import { placeKey } from '../apply/job.js';
import { withLandings } from '../apply/landing.js';
import { cursorColumn, cursorValue } from '../apply/places.js';
import { commitNothing } from '../apply/provision.js';
import { runBuild } from '../apply/run-build.js';
import { namesAllRows } from '../apply/shared-append.js';
import type { Services } from '../services.js';
import { feedsOf, type StreamOptions, withApplied } from './open-product.js';

export function showCursors(target: string, options: StreamOptions, services: Services): Promise<StreamCursor[]> {
  return withApplied(target, options, true, services, async (job) => {
    const bench = await services.openWorkbench({ signal: options.signal });
    const cursors: StreamCursor[] = [];
    try {
      for (const { recipe, dataset, stream } of feedsOf(job, options)) {
        const sink = await destinationOf(job, dataset, recipe).connect(bench, options.signal);
        const { commit } = await sink.inspect().finally(() => sink.close());
        const place = commit?.product === job.key.product ? commit.streams[placeKey(recipe, stream)] : undefined;
        const field = cursorColumn({ recipe }, dataset)?.landed.name ?? null;
        const value = place?.cursor?.field === field ? place.cursor.value : null;
        cursors.push({
          build_id: recipe.id,
          stream,
          field,
          value,
          checkpoint: place?.checkpoint ?? null,
          updated_at: (place && commit?.at) ?? null,
        });
      }
      return cursors;
    } finally {
      await bench.close();
    }
  });
}

/** Null clears it. The runner's checkpoint goes too, so that all from there on is read again; what has landed is skipped. */
export function setCursor(
  target: string,
  written: string | null,
  options: StreamOptions,
  services: Services,
): Promise<ApplyResult> {
  return withApplied(target, options, true, services, async (job) => {
    const [feed, ...others] = feedsOf(job, options).filter(
      ({ recipe, dataset }) => written === null || cursorColumn({ recipe }, dataset),
    );
    if (feed === undefined)
      throw new FluidError('usage', `${job.key.product} has no incremental stream with a cursor_field.`);
    if (others.length > 0)
      throw new FluidError(
        'ambiguous-input',
        `Pick one with --stream or --build: ${listed([feed, ...others].map(({ recipe, stream }) => `${stream} of ${recipe.id}`))}.`,
      );
    const { recipe, dataset, stream } = feed;
    const column = cursorColumn({ recipe }, dataset);
    const cursor =
      column && written !== null
        ? { field: column.landed.name, value: cursorValue(written, column, 'The value') }
        : undefined;
    const run = await runBuild(job, {
      recipe,
      intent: { kind: 'cursor_set' },
      work: (attempt) =>
        withLandings(attempt, new Map([[dataset, [stream]]]), async (landings) => {
          for (const landing of landings.values()) {
            const { fields, feeds } = landing.placeOf(stream) ?? { feeds: [] };
            const place = { fields, feeds, cursor, isNamed: namesAllRows(landing, stream) };
            await commitNothing(landing, { ...landing.holding.commit?.streams, [landing.placeKey(stream)]: place });
            for (const each of attempt.journal.streamsOf(dataset.name))
              attempt.journal.setStream({ ...each, cursor_after: cursor?.value ?? null });
          }
        }),
    });
    return resultOf([run]);
  });
}
