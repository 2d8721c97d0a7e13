const IDLE_MILLISECONDS = 300_000;

interface Pooled {
  readonly isOpen: boolean;
  close(): Promise<void>;
}

/** Things that are slow to open, kept for the next one who needs their like. Each has one user at a time. */
export class Pool<Item extends Pooled> {
  readonly #room: number;
  readonly #idle = new Map<Item, { readonly key: string; readonly timer: ReturnType<typeof setTimeout> }>();
  #isClosed = false;

  constructor(room: number) {
    this.#room = room;
  }

  /** Without a key, the item is opened for this work alone. */
  async use<T>(key: string | undefined, open: () => Promise<Item>, work: (item: Item) => Promise<T>): Promise<T> {
    const [kept] = [...this.#idle].find(([each, idle]) => idle.key === key && each.isOpen) ?? [];
    if (kept) this.#take(kept);
    const item = kept ?? (await open());
    try {
      return await work(item);
    } finally {
      if (key === undefined || !item.isOpen || this.#isClosed) await item.close();
      else this.#idle.set(item, { key, timer: setTimeout(() => this.#take(item).close(), IDLE_MILLISECONDS).unref() });
      const [oldest] = this.#idle.keys();
      if (oldest && this.#idle.size > this.#room) await this.#take(oldest).close();
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#idle.keys()].map((item) => this.#take(item).close()));
  }

  #take(item: Item): Item {
    clearTimeout(this.#idle.get(item)?.timer);
    this.#idle.delete(item);
    return item;
  }
}
