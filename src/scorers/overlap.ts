export interface Overlap {
  precision: number;
  recall: number;
  f1: number;
}

export function withF1(precision: number, recall: number): Overlap {
  return { precision, recall, f1: precision + recall === 0 ? 0 : (2 * precision * recall) / (precision + recall) };
}

export const noOverlap = (): Overlap => withF1(0, 0);

/** An empty side gives 0. */
export const overlapOf = (shared: number, candidateLength: number, referenceLength: number): Overlap =>
  shared === 0 ? noOverlap() : withF1(shared / candidateLength, shared / referenceLength);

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
