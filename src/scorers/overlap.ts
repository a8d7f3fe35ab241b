export interface Overlap {
  precision: number;
  recall: number;
  f1: number;
}

/** An empty side gives 0. */
export function overlapOf(shared: number, candidateLength: number, referenceLength: number): Overlap {
  if (shared === 0) return { precision: 0, recall: 0, f1: 0 };
  const precision = shared / candidateLength;
  const recall = shared / referenceLength;
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall) };
}

/** The size of the intersection of two multisets. */
export function sharedCount<Item>(some: readonly Item[], others: readonly Item[]): number {
  const unused = new Map<Item, number>();
  for (const item of some) unused.set(item, (unused.get(item) ?? 0) + 1);
  let shared = 0;
  for (const item of others) {
    const count = unused.get(item);
    if (!count) continue;
    unused.set(item, count - 1);
    shared++;
  }
  return shared;
}

export const bagOverlap = (candidate: readonly string[], reference: readonly string[]): Overlap =>
  overlapOf(sharedCount(candidate, reference), candidate.length, reference.length);
