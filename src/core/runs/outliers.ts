// Whether a figure stands out from those before it.

export type Algorithm = 'ewma' | 'iqr' | 'exact';

/** What is usual. A figure outside it is an outlier. */
export interface Band {
  readonly low: number;
  readonly high: number;
}

/** How many earlier figures each algorithm needs. */
export const HISTORY_NEEDED: Readonly<Record<Algorithm, number>> = { ewma: 3, iqr: 4, exact: 1 };

/** How many earlier figures are looked at. */
export const HISTORY_LENGTH = 30;

const WEIGHT_OF_NEWEST = 0.3;

/** After a steady history, the slightest change would otherwise stand out. */
const LEAST_SPREAD = 0.05;

function quantile(sorted: readonly number[], share: number): number {
  const place = (sorted.length - 1) * share;
  const [below = 0, above = below] = sorted.slice(Math.floor(place));
  return below + (above - below) * (place % 1);
}

/**
 * `history` is oldest first. `sensitivity` is, for EWMA, standard deviations (3); for IQR, interquartile ranges (1.5);
 * for exact, the share by which a figure may differ from the last (0). `noise` is the least spread that the figure is
 * taken to have. Undefined while there is too little history.
 */
export function usualBand(
  history: readonly number[],
  algorithm: Algorithm,
  sensitivity: number | undefined,
  noise = 0,
): Band | undefined {
  if (history.length < HISTORY_NEEDED[algorithm]) return undefined;
  const around = (low: number, high: number, spread: number, times: number): Band => {
    const margin = times * Math.max(spread, noise, (LEAST_SPREAD * Math.abs(low + high)) / 2);
    return { low: low - margin, high: high + margin };
  };
  switch (algorithm) {
    case 'exact': {
      const last = history.at(-1) ?? 0;
      const margin = Math.abs(last) * (sensitivity ?? 0);
      return { low: last - margin, high: last + margin };
    }
    case 'iqr': {
      const sorted = history.toSorted((a, b) => a - b);
      const [low, high] = [quantile(sorted, 0.25), quantile(sorted, 0.75)];
      return around(low, high, high - low, sensitivity ?? 1.5);
    }
    case 'ewma': {
      const weights = history.map((_, index) => (1 - WEIGHT_OF_NEWEST) ** (history.length - 1 - index));
      const total = weights.reduce((sum, weight) => sum + weight);
      const average = (of: (figure: number) => number): number =>
        history.reduce((sum, figure, index) => sum + of(figure) * (weights[index] ?? 0), 0) / total;
      const mean = average((figure) => figure);
      return around(mean, mean, Math.sqrt(average((figure) => (figure - mean) ** 2)), sensitivity ?? 3);
    }
  }
}
