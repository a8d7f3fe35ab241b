import { setImmediate as nextTurn } from "node:timers/promises";
import { itemAt } from "../core/collections.js";
import { Stage } from "../run/stage.js";

/** After a failure nothing more is begun, and what is under way ends before the error is thrown. */
export async function forEachAtOnce<Item>(
  items: readonly Item[],
  concurrency: number,
  work: (item: Item, index: number) => Promise<void>,
): Promise<void> {
  const errors: unknown[] = [];
  const stage = new Stage<number>(concurrency, async (index) => {
    if (errors.length === 0) await work(itemAt(items, index), index).catch((error) => errors.push(error));
  });
  for (const index of items.keys()) stage.push(index);
  await stage.drained();
  if (errors.length > 0) throw errors[0];
}

export function slicesOf<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}

/** Gathers the calls that are waiting into batches of at most `size`, which `work` gets one after another. */
export function batched<Input, Output>(
  size: number,
  work: (inputs: Input[]) => Promise<Output[]>,
): (input: Input) => Promise<Output> {
  const waiting: { input: Input; resolve(output: Output): void; reject(error: unknown): void }[] = [];
  let working = false;
  async function workThrough(): Promise<void> {
    working = true;
    while (waiting.length > 0) {
      // The callers of the last batch get to use their results, and to ask again.
      await nextTurn();
      const batch = waiting.splice(0, size);
      try {
        const outputs = await work(batch.map(({ input }) => input));
        for (const [index, { resolve }] of batch.entries()) resolve(itemAt(outputs, index));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    working = false;
  }
  return (input) =>
    new Promise((resolve, reject) => {
      waiting.push({ input, resolve, reject });
      if (!working) void workThrough();
    });
}
