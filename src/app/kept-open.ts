// A store that a server keeps open between calls.
interface Closable {
  close(): Promise<void>;
}

export interface KeptOpen<Store> {
  /** The work gets no store while there is none to open. */
  use<T>(work: (store: Store | undefined) => Promise<T>): Promise<T>;
  /** Never rejects. */
  close(): Promise<void>;
}

/** A store that fails is opened again, once, since its file may have been replaced or its server restarted. */
export function keepOpen<Store extends Closable>(open: () => Promise<Store | undefined>): KeptOpen<Store> {
  let kept: Promise<Store | undefined> | undefined;
  const running = new Map<Promise<unknown>, unknown>();

  async function drop(opening: typeof kept): Promise<void> {
    if (opening === undefined || opening !== kept) return;
    kept = undefined;
    await Promise.allSettled([...running].flatMap(([work, on]) => (on === opening ? [work] : [])));
    await (await opening.catch(() => undefined))?.close();
  }

  async function use<T>(work: (store: Store | undefined) => Promise<T>, mayRetry: boolean): Promise<T> {
    const wasOpen = kept !== undefined;
    kept ??= open();
    const opening = kept;
    const working = opening.then((store) => {
      if (store === undefined && kept === opening) kept = undefined;
      return work(store);
    });
    running.set(working, opening);
    try {
      return await working.finally(() => running.delete(working));
    } catch (error) {
      await drop(opening);
      if (wasOpen && mayRetry) return use(work, false);
      throw error;
    }
  }

  return { use: (work) => use(work, true), close: () => drop(kept) };
}
