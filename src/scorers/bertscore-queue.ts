import { setImmediate as nextTurn } from "node:timers/promises";
import { fault } from "../core/errors.js";

export interface Pair {
  candidate: string;
  references: readonly string[];
  signal?: AbortSignal;
}

interface Waiting<Result> extends Pair {
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** A group's vectors are in memory together, and its scores come together. A token is three or four bytes. */
const GROUP_BYTES = 30_000;

const bytesOf = ({ candidate, references }: Pair) =>
  [candidate, ...references].reduce((total, text) => total + Buffer.byteLength(text) + 8, 0);

/** Its pairs share one signal, which may then stop all its work. */
function takeGroup<Item extends Pair>(queue: Set<Item>): Item[] {
  const group: Item[] = [];
  let bytes = 0;
  for (const pair of queue) {
    bytes += bytesOf(pair);
    if (group[0] && (bytes > GROUP_BYTES || pair.signal !== group[0].signal)) break;
    group.push(pair);
    queue.delete(pair);
  }
  return group;
}

/**
 * Gathers the pairs in flight into groups of bounded size, and scores one group at a time. A candidate that was just
 * scored and comes again, with another reference, goes first, while its vectors are still in memory.
 */
export function gatherPairs<Result>(scoreGroup: (pairs: readonly Pair[]) => Promise<Result[]>) {
  const [again, firstTime] = [new Set<Waiting<Result>>(), new Set<Waiting<Result>>()];
  let recent = new Set<string>();
  let working: Promise<void> | undefined;
  let closed = false;

  async function work(): Promise<void> {
    await nextTurn();
    while (again.size + firstTime.size > 0) {
      const isNew = again.size === 0;
      const group = takeGroup(isNew ? firstTime : again);
      try {
        const results = await scoreGroup(group);
        if (isNew) recent = new Set(group.map(({ candidate }) => candidate));
        for (const [index, { resolve }] of group.entries()) resolve(results[index] as Result);
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
      await nextTurn();
    }
    working = undefined;
  }

  const closedError = () => fault("BERTScore was closed before it scored this pair.");
  return {
    score: (pair: Pair) =>
      new Promise<Result>((resolve, reject) => {
        if (closed) throw closedError();
        (recent.has(pair.candidate) ? again : firstTime).add({ ...pair, resolve, reject });
        working ??= work();
      }),
    /** Refuses the pairs that wait, and ends with the group in hand. */
    async close(): Promise<void> {
      closed = true;
      for (const queue of [again, firstTime]) {
        for (const { reject } of queue) reject(closedError());
        queue.clear();
      }
      await working;
    },
  };
}
