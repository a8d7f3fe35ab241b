import { itemAt } from "../core/collections.js";

/**
 * Works through items in order, several at once. A waiting item costs one array slot, where a promise queue would hold
 * several closures for each of a run's hundred thousand trials.
 */
export class Stage<Item> {
  readonly #items: Item[] = [];
  readonly #workers = new Set<Promise<void>>();
  #active = 0;
  #next = 0;

  /** `work` must not reject. */
  constructor(
    private readonly concurrency: number,
    private readonly work: (item: Item) => Promise<void>,
  ) {}

  push(item: Item): void {
    this.#items.push(item);
    if (this.#active >= this.concurrency) return;
    const worker = this.#workOn().then(() => void this.#workers.delete(worker));
    this.#workers.add(worker);
  }

  async drained(): Promise<void> {
    while (this.#workers.size > 0) await Promise.all(this.#workers);
  }

  async #workOn(): Promise<void> {
    this.#active++;
    while (this.#next < this.#items.length) await this.work(itemAt(this.#items, this.#next++));
    this.#active--;
  }
}
