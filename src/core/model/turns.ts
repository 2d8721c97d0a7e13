/** Runs `width` pieces of work at a time, in the order in which they came. */
export function createTurns(width = 1): <T>(work: () => Promise<T>) => Promise<T> {
  const waiting: (() => void)[] = [];
  let free = width;
  return async (work) => {
    await (free-- > 0 ? undefined : new Promise<void>((start) => waiting.push(start)));
    try {
      return await work();
    } finally {
      free++;
      waiting.shift()?.();
    }
  };
}
