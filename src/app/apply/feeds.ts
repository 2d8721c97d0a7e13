// Which of the streams or stages that feed an expose have rows in it, so that a replace does not drop those of one.
import { groupBy } from '../../core/model/group-by.js';
import { listed } from '../../core/model/wording.js';
import { NO_COUNTS } from '../../core/runs/tally.js';
import type { Drafted } from './draft.js';
import { refuseLoad } from './job.js';
import type { Landing } from './landing.js';

/** What one delivery came to. */
export interface Yield {
  readonly stream: string;
  /** The stage of a SQL build, and else the stream. */
  readonly feed: string;
  /** A row that is skipped for its like is a good one too. */
  readonly hasGoodRows: boolean;
}

export function yieldsOf({ batch, verdict }: Drafted): Yield[] {
  return batch.parts.map(({ stream, stage }, index) => {
    const { lands, already_landed, superseded } = verdict.counts[index] ?? NO_COUNTS;
    return { stream, feed: stage ?? stream, hasGoodRows: lands + already_landed + superseded > 0 };
  });
}

export function feedsAfter(landing: Landing, stream: string, yields: readonly Yield[]): string[] | undefined {
  const place = landing.replaces ? undefined : landing.placeOf(stream);
  if (place && place.feeds === undefined) return undefined;
  const fresh = yields.filter((each) => each.stream === stream && each.hasGoodRows).map(({ feed }) => feed);
  return [...new Set([...(place?.feeds ?? []), ...fresh])];
}

/** Where the record does not say who gave the held rows, any feed may have. */
function hadRows(landing: Landing, { stream, feed }: Yield): boolean {
  const place = landing.placeOf(stream);
  return place ? (place.feeds?.includes(feed) ?? true) : landing.holding.commit === undefined;
}

export function guardEachFeed(landing: Landing, yields: readonly Yield[]): void {
  const { attempt, replaces, holding, destination } = landing;
  if (!replaces || !holding.hasRows || attempt.options.allowDataLoss) return;
  const emptied = [...groupBy(yields, ({ feed }) => feed)]
    .filter(([, own]) => own.every((each) => !each.hasGoodRows && hadRows(landing, each)))
    .map(([feed]) => feed);
  if (emptied.length > 0)
    refuseLoad(
      `No good row came from ${listed(emptied)}, whose earlier rows would go from ${destination.label}. If that is meant, add --allow-data-loss.`,
    );
}
